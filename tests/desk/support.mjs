import { readdirSync, readFileSync } from "node:fs";
import { chromiumPath, ISOLATING_FLAGS } from "../support/browser.mjs";
import { connectTools } from "../support/client.mjs";
import { binary, temporaryDirectory } from "../support/processes.mjs";

/** The environment in which sctl launches the tests' Chromium, headless and reaching only the tests' servers. */
export const managedEnv = (more = {}) => ({
  SCTL_CHROME: chromiumPath(),
  SCTL_CHROME_ARGS: ISOLATING_FLAGS.join(" "),
  SCTL_HEADED: "0",
  ...more,
});

/** Starts `sctl mcp --standalone`, as a client with `call` and `fails`. */
export async function startStandalone({ dataDir = temporaryDirectory("data"), args = [], env, ...options } = {}) {
  const command = ["mcp", "--standalone", "--data-dir", dataDir, ...args];
  return { ...(await connectTools(binary("sctl"), command, { ...options, env: managedEnv(env) })), dataDir };
}

/** The pids of the live processes whose command line holds `text`. */
export function processesWith(text) {
  return readdirSync("/proc").filter((pid) => /^\d+$/.test(pid) && commandLine(pid).includes(text));
}

/** Empty for a process that has ended. */
function commandLine(pid) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ");
  } catch {
    return "";
  }
}

export const profileOf = (chromePid) => /--user-data-dir=(\S+)/.exec(commandLine(chromePid))[1];

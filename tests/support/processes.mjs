// Child processes and temporary directories that never outlive the test run.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

if (process.platform !== "linux") {
  throw new Error("The end-to-end tests run on Linux only: elsewhere they could not keep out of your keychain.");
}

export const repository = fileURLToPath(new URL("../..", import.meta.url));

/** The path of one of our programs. */
export const binary = (name) => resolve(process.env.SCTL_BIN_DIR ?? join(repository, "target/debug"), name);

const scratch = mkdtempSync(join(tmpdir(), "sctl-test-"));
const running = new Set();

process.on("exit", () => {
  for (const child of running) signalGroup(child, "SIGKILL");
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(1));

export const temporaryDirectory = (name) => mkdtempSync(join(scratch, `${name}-`));

const home = temporaryDirectory("home");

/** An environment with nothing of the developer's desktop: no home, display, keychain or sctl settings. */
export function isolatedEnvironment(overrides = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => /^(PATH|LANG|LC_\w+|TZ|RUST_\w+)$/.test(name));
  return {
    ...Object.fromEntries(inherited),
    PERL_BADLANG: "0",
    HOME: home,
    TMPDIR: scratch,
    // With the variable unset, D-Bus clients would look for the user's bus in /run/user.
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(home, "no-bus")}`,
    ...overrides,
  };
}

/** The command line that runs a program until this process ends, however it ends. */
export const tethered = (command, args) => ["setpriv", ["--pdeathsig", "KILL", "--", command, ...args]];

/** Starts a program in a process group of its own. `env` is laid over the isolated environment. */
export function launch(command, args, { env, stdio = ["ignore", "pipe", "pipe"], cwd } = {}) {
  // Node's own `detached` would start a session too, which Linux schedules apart from the run and its priority.
  const grouped = ["-e", 'setpgrp; exec { $ARGV[0] } @ARGV or die "$ARGV[0]: $!\\n"', command, ...args];
  const child = spawn(...tethered("perl", grouped), { env: isolatedEnvironment(env), stdio, cwd });
  running.add(child);
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream]?.setEncoding("utf8").on("data", (text) => {
      output[stream] += text;
    });
  }
  child.once("exit", () => {
    signalGroup(child, "SIGKILL");
    running.delete(child);
  });
  const exited = once(child, "close").then(([status, signal]) => ({ status, signal, ...output }));
  return {
    child,
    output,
    exited,
    running: () => running.has(child),
    async stop(signal = "SIGTERM") {
      child.kill(signal);
      const force = setTimeout(() => child.kill("SIGKILL"), 10_000);
      await exited;
      clearTimeout(force);
    },
  };
}

/** Runs a program to its end, with `input` on its standard input. Gives `{ status, stdout, stderr }`. */
export function run(command, args, { input = "", ...options } = {}) {
  const { child, exited } = launch(command, args, { ...options, stdio: "pipe" });
  // A program may exit without reading its input.
  child.stdin.on("error", () => {}).end(input);
  return exited;
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

function signalGroup(child, signal) {
  try {
    process.kill(-child.pid, signal);
  } catch {
    // Nothing is left of the group.
  }
}

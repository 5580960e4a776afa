import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import { Cdp } from "./cdp.mjs";
import { startDisplay } from "./display.mjs";
import { launch, temporaryDirectory } from "./processes.mjs";

/** Branded Chrome ignores --load-extension, so this is Chromium or Chrome for Testing. */
export function chromiumPath() {
  const onPath = process.env.PATH.split(delimiter).flatMap((dir) => [
    join(dir, "chromium"),
    join(dir, "chromium-browser"),
  ]);
  const found = process.env.SCTL_TEST_CHROMIUM ?? onPath.find(isExecutable);
  if (!found) throw new Error("No Chromium on PATH: run scripts/test, or set SCTL_TEST_CHROMIUM.");
  return found;
}

/** With these, a browser reaches only the test's servers. */
export const ISOLATING_FLAGS = [
  "--disable-quic",
  "--disable-gpu",
  "--no-proxy-server",
  "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
];

// Nothing here turns off background throttling: the person's browser has it on.
const flags = [
  "--remote-debugging-pipe",
  "--no-first-run",
  "--no-default-browser-check",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--password-store=basic",
  ...ISOLATING_FLAGS,
  "--window-position=0,0",
  "--window-size=1280,900",
  ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
];

/**
 * Starts Chromium with unpacked `extensions`. `display` is a DISPLAY value or what `startDisplay` gave; without one,
 * a headed browser gets its own. Pass an earlier browser's `profile` to restart it.
 */
export async function startBrowser({
  extensions = [],
  headless = false,
  chromiumArgs = [],
  display,
  profile = temporaryDirectory("profile"),
  env,
} = {}) {
  const ownDisplay = headless || display ? undefined : await startDisplay();
  const displayName = ownDisplay?.name ?? display?.name ?? display;
  const args = [
    ...flags,
    `--user-data-dir=${profile}`,
    ...(extensions.length > 0 ? [`--load-extension=${extensions.join(",")}`] : []),
    ...(headless ? ["--headless"] : ["--ozone-platform=x11"]),
    ...chromiumArgs,
    "about:blank",
  ];
  const chromium = launch(chromiumPath(), args, {
    env: { DISPLAY: displayName, ...env },
    stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
  });
  const cdp = new Cdp(chromium.child.stdio[3], chromium.child.stdio[4]);
  const { product } = await cdp.send("Browser.getVersion").catch(async () => {
    await ownDisplay?.stop();
    throw new Error(`Chromium did not start: ${chromium.output.stderr}`);
  });
  return {
    cdp,
    product,
    profile,
    display: displayName,
    pid: chromium.child.pid,
    /** SIGTERM lets Chromium save its profile; SIGKILL is a crash. */
    async stop(signal) {
      await chromium.stop(signal);
      await ownDisplay?.stop();
    },
  };
}

function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

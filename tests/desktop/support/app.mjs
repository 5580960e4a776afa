import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { binary, freePort, launch, prepareDaemon, until } from "../../support/stack.mjs";
import { Webview } from "./webview.mjs";

export const WINDOW = "sctl";

// WebKitWebDriver does not always collect the app's exit status, which leaves a zombie.
const hasEnded = (pid) => !existsSync(`/proc/${pid}`) || /\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));

/** A data directory in the desktop's home, a free address, and the command line for them. */
export const prepareApp = (desktop) => prepareDaemon({ dataDir: join(desktop.home, "sctl data"), env: desktop.env });

/** Starts the app as a launcher would, and waits for its daemon. */
export async function startApp(desktop, place, { args = [], env, flags = place.flags } = {}) {
  const app = launch(binary("sctl-app"), [...flags, ...args], { env: { ...desktop.env, ...env } });
  await until(async () => !app.running() || (await place.json("status")).daemonVersion, { what: "the app" });
  if (!app.running()) throw new Error(`The app did not start: ${(await app.exited).stderr}`);
  return app;
}

/** Starts the app under WebKitWebDriver, with its window open. */
export async function driveApp(desktop, place, { env } = {}) {
  const port = await freePort();
  const driver = launch("WebKitWebDriver", [`--port=${port}`], {
    env: { ...desktop.env, TAURI_WEBVIEW_AUTOMATION: "true", ...env },
  });
  const window = await Webview.start(`http://127.0.0.1:${port}`, binary("sctl-app"), place.flags);
  const pid = Number(await desktop.xdotool("getwindowpid", await desktop.window(WINDOW)));
  return {
    window,
    pid,
    log: () => driver.output.stderr,
    async stop() {
      process.kill(pid, "SIGTERM");
      await until(() => hasEnded(pid), { what: "the app to stop" });
      await driver.stop();
    },
  };
}

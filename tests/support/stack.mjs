import { startBrowser } from "./browser.mjs";
import { startClient } from "./client.mjs";
import { startDaemon } from "./daemon.mjs";
import { startSite } from "./site.mjs";

export { prepareDaemon } from "./daemon.mjs";
export { startDisplay } from "./display.mjs";
export { binary, freePort, isolatedEnvironment, launch, repository, run, temporaryDirectory } from "./processes.mjs";
export { until } from "./until.mjs";
export { startBrowser, startClient, startDaemon, startSite };

/** Starts Chromium with the daemon's extension and pairs it. `info` is the browser's row of `browsers_list`. */
export async function startPairedBrowser(daemon, { extensions = [], ...options } = {}) {
  const browser = await startBrowser({ ...options, extensions: [await daemon.install(), ...extensions] });
  try {
    return { ...browser, info: await daemon.json("connect", "--accept") };
  } catch (error) {
    await browser.stop();
    throw error;
  }
}

/**
 * Starts `sctl serve`, a paired Chromium, an MCP client and a web server. `env` is the daemon's; other options go to
 * `startBrowser`. A test that restarts a part assigns the new one to `daemon`, `browser` or `client`.
 */
export async function startStack({ policy, tools, name, env, ...browserOptions } = {}) {
  const stack = {
    call: (...args) => stack.client.call(...args),
    fails: (...args) => stack.client.fails(...args),
    cli: (...args) => stack.daemon.cli(...args),
    /** Loads HTML in a new background tab, which becomes the client's default tab. */
    async open(html, pageOptions) {
      const { tabId } = await stack.call("tabs_open", { url: "about:blank", background: true });
      await stack.call("page_navigate", { tabId, action: "goto", url: stack.site.page(html, pageOptions) });
      return tabId;
    },
    async stop() {
      await Promise.all([stack.client, stack.browser, stack.daemon, stack.site].map((part) => part?.stop()));
    },
  };
  try {
    stack.site = await startSite();
    stack.daemon = await startDaemon({ policy, env });
    stack.browser = await startPairedBrowser(stack.daemon, browserOptions);
    stack.client = await startClient({ daemon: stack.daemon, tools, name });
  } catch (error) {
    await stack.stop();
    throw error;
  }
  return stack;
}

import { startBrowser, startClient, startSite } from "../../support/stack.mjs";
import { prepareApp } from "./app.mjs";
import { startDesktop } from "./desktop.mjs";
import { findTray } from "./tray.mjs";

/**
 * A desktop, a place for the app and a web server. A test adds the `app`, a `browser` and clients. The browser gets a
 * display of its own, where it cannot take the keyboard from a dialog.
 */
export async function startScene(options) {
  const desktop = await startDesktop(options);
  const clients = [];
  const scene = {
    desktop,
    tray: findTray(desktop),
    place: await prepareApp(desktop),
    site: await startSite(),
    async startBrowser(folder = `${scene.place.dataDir}/browser-extension`) {
      scene.browser = await startBrowser({ extensions: [folder] });
    },
    /** Loads the extension and pairs it with a click in the window's first page. */
    async pair() {
      await scene.startBrowser();
      const [, name] = await scene.app.window.sees(/^(.+)\n/, ".found");
      await scene.app.window.click(`Pair ${name}`);
      await scene.app.window.sees("Paired");
      return name;
    },
    /** Pairs, and goes through the rest of the first-start guide. */
    async finishSetup() {
      const name = await scene.pair();
      await scene.app.window.click("Continue");
      await scene.app.window.click("Finish");
      return name;
    },
    async client(name) {
      clients.push(await startClient({ daemon: scene.place, name }));
      return clients.at(-1);
    },
    /** The arguments of `tabs_open` for a small page on a host. */
    pageOn: (host, html = "<h1>Inside</h1>") => ({ url: scene.site.page(html, { host }), background: true }),
    async stop() {
      await Promise.all([...clients, scene.browser, scene.site].map((part) => part?.stop()));
      await scene.app?.stop();
      await desktop.stop();
    },
  };
  return scene;
}

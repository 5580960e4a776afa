// Playwright and Puppeteer as npm has them, each in a background tab.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { chromium } from "playwright-core";
import puppeteer from "puppeteer-core";
import { startStack, temporaryDirectory, until } from "../support/stack.mjs";
import { attachment, personOpens, tidy, untilFree } from "./support.mjs";

let s;
before(async () => {
  s = await startStack();
  s.site.route("/worker.js", (_, response) =>
    response.writeHead(200, { "content-type": "text/javascript" }).end("self.answer = 42"),
  );
});
after(() => s?.stop());

const next = (emitter, event) => new Promise((resolve) => emitter.once(event, resolve));

/** What the two spell differently. */
const LIBRARIES = {
  Playwright: {
    connect: ({ httpUrl }) => chromium.connectOverCDP(httpUrl),
    profile: (browser) => browser.contexts()[0],
    fill: (page, selector, text) => page.fill(selector, text),
    route: (page, path, body) => page.route(`**${path}`, (route) => route.fulfill({ body })),
    upload: (page, selector, file) => page.setInputFiles(selector, file),
    session: (page) => page.context().newCDPSession(page),
    workerEvent: "worker",
    async download(page, start) {
      const [download] = await Promise.all([next(page, "download"), start()]);
      return { name: download.suggestedFilename(), path: await download.path() };
    },
  },
  Puppeteer: {
    connect: ({ wsUrl }) => puppeteer.connect({ browserWSEndpoint: wsUrl, defaultViewport: null }),
    profile: (browser) => browser.defaultBrowserContext(),
    fill: (page, selector, text) => page.locator(selector).fill(text),
    async route(page, path, body) {
      await page.setRequestInterception(true);
      page.on("request", (request) => (request.url().endsWith(path) ? request.respond({ body }) : request.continue()));
    },
    upload: async (page, selector, file) => (await page.$(selector)).uploadFile(file),
    session: (page) => page.createCDPSession(),
    workerEvent: "workercreated",
    async download(page, start) {
      const [session, downloadPath] = [await page.createCDPSession(), temporaryDirectory("downloads")];
      await session.send("Browser.setDownloadBehavior", { behavior: "allow", downloadPath, eventsEnabled: true });
      const ended = new Promise((resolve) =>
        session.on("Browser.downloadProgress", ({ state }) => state === "completed" && resolve()),
      );
      const [{ suggestedFilename }] = await Promise.all([next(session, "Browser.downloadWillBegin"), start(), ended]);
      return { name: suggestedFilename, path: join(downloadPath, suggestedFilename) };
    },
  },
};

for (const [name, library] of Object.entries(LIBRARIES)) {
  describe(name, { timeout: 240_000 }, () => {
    let browser;
    let profile;
    let front;
    before(async () => {
      front = await personOpens(s, s.site.page("<title>The person's</title>"), true);
      browser = await library.connect(await s.call("cdp_endpoint"));
      profile = library.profile(browser);
    });
    after(async () => {
      await s.call("cdp_close");
      await tidy(s);
    });

    async function open(t, html) {
      const page = await profile.newPage();
      t.after(() => page.close());
      await s.call("tabs_activate", { tabId: front });
      await page.goto(s.site.page(html));
      return page;
    }

    test("lists the person's pages, and those that they open later", async () => {
      const titles = async () => Promise.all((await profile.pages()).map((page) => page.title()));
      assert.deepEqual((await titles()).sort(), ["", "The person's"]);
      await personOpens(s, s.site.page("<title>Later</title>"));
      await until(async () => (await titles()).includes("Later"));
      assert.match(await browser.version(), new RegExp(`${s.browser.product.split("/")[1]}$`));
    });

    test("navigates, goes back and evaluates", async (t) => {
      const page = await open(t, "<title>First</title>");
      assert.equal((await page.goto(s.site.page("<title>Second</title>", { host: "b.test" }))).status(), 200);
      assert.equal(await page.title(), "Second");
      await page.goBack({ waitUntil: name === "Playwright" ? "commit" : "load" });
      assert.equal(await page.evaluate(() => document.title), "First");
      const given = { z: null, a: [null, { b: 0.1 + 0.2 }] };
      assert.equal(await page.evaluate((value) => JSON.stringify(value), given), JSON.stringify(given));
      assert.equal(await page.evaluate((value) => value === null, null), true);
      await page.goto("about:blank");
      assert.equal(page.url(), "about:blank");
    });

    test("fills, clicks and takes a picture", async (t) => {
      const page = await open(t, `<input><button onclick="document.title = previousSibling.value">Go</button>`);
      await library.fill(page, "input", "typed");
      await page.click("button");
      assert.equal(await page.title(), "typed");
      const picture = Buffer.from(await page.screenshot({ clip: { x: 0, y: 0, width: 120, height: 50 } }));
      assert.deepEqual([picture.readUInt32BE(16), picture.readUInt32BE(20)], [120, 50]);
    });

    test("works in a cross-origin frame", async (t) => {
      const inner = s.site.page(`<button onclick="textContent = 'Done'">Go</button>`, { host: "frame.test" });
      const page = await open(t, `<iframe src="${inner}"></iframe>`);
      const frame = await until(() => page.frames().find((frame) => frame.url() === inner));
      // Chrome may not yet know where a new frame of another process is, and then gives the click to its parent.
      await until(async () => {
        await frame.click("button");
        return (await frame.evaluate(() => document.body.textContent)) === "Done";
      });
    });

    test("hears whole console lines and requests, and answers a request", async (t) => {
      const page = await open(t, `<link rel="icon" href="data:,">`);
      const long = "x".repeat(30_000);
      const [line] = await Promise.all([next(page, "console"), page.evaluate((text) => console.log(text), long)]);
      assert.equal(line.text(), long);

      await library.route(page, "/made-up", "from the script");
      const post = () => fetch("/made-up", { method: "POST", body: "sent" }).then((response) => response.text());
      const [request, answer] = await Promise.all([next(page, "request"), page.evaluate(post)]);
      assert.deepEqual([request.postData(), answer], ["sent", "from the script"]);
    });

    test("answers a dialog", async (t) => {
      const page = await open(t, "");
      page.once("dialog", (dialog) => dialog.accept(`${dialog.message()} Yes`));
      assert.equal(await page.evaluate(() => prompt("Sure?")), "Sure? Yes");
    });

    test("gets a popup, and closes it", async (t) => {
      const page = await open(
        t,
        `<a target="_blank" rel="opener" href="${s.site.page("<title>Popup</title>")}">Go</a>`,
      );
      const [popup] = await Promise.all([next(page, "popup"), page.click("a")]);
      await until(async () => (await popup.title()) === "Popup");
      await popup.close();
      await until(async () => !(await s.call("tabs_list")).tabs.some(({ title }) => title === "Popup"));
    });

    test("downloads a file, also through a new tab, and the browser keeps its own", async (t) => {
      const [direct, viaTab] = [`${name}-direct.txt`, `${name}-tab.txt`];
      const page = await open(
        t,
        `<a id="direct" href="${attachment(s, direct, "one")}">Save</a>
         <a id="tab" target="_blank" href="${attachment(s, viaTab, "two")}">Save</a>`,
      );
      for (const [link, file, body] of [
        ["#direct", direct, "one"],
        ["#tab", viaTab, "two"],
      ]) {
        const download = await library.download(page, () => page.click(link));
        assert.deepEqual([download.name, readFileSync(download.path, "utf8")], [file, body]);
        const [kept] = (await s.call("downloads", { action: "list", query: file })).items;
        assert.ok(kept.filename !== download.path && existsSync(kept.filename));
      }
    });

    test("uploads a file", async (t) => {
      const page = await open(t, `<input type="file">`);
      const file = join(temporaryDirectory("upload"), "note.txt");
      writeFileSync(file, "attached");
      await library.upload(page, "input", file);
      assert.equal(await page.evaluate(() => document.querySelector("input").files[0].text()), "attached");
    });

    test("evaluates in a worker", async (t) => {
      const page = await open(t, "");
      const start = () => void Object.assign(window, { worker: new Worker("/worker.js") });
      const [worker] = await Promise.all([next(page, library.workerEvent), page.evaluate(start)]);
      await until(async () => (await worker.evaluate(() => self.answer)) === 42);
    });

    test("moves its window through a session of its own, whose end leaves the page working", async (t) => {
      const page = await open(t, "<title>Here</title>");
      const session = await library.session(page);
      const { windowId, bounds } = await session.send("Browser.getWindowForTarget");
      const width = bounds.width - 40;
      await session.send("Browser.setWindowBounds", { windowId, bounds: { width } });
      await until(async () => (await session.send("Browser.getWindowBounds", { windowId })).bounds.width === width);
      await session.send("Runtime.disable");
      await session.detach();
      await page.reload();
      assert.equal(await page.title(), "Here");
    });

    test("reads the profile's cookies", async (t) => {
      await open(t, `<script>document.cookie = "${name}=yes"</script>`);
      assert.equal((await profile.cookies()).find((cookie) => cookie.name === name).value, "yes");
    });

    test("browser.close() leaves the browser and the script's tabs, for sctl's tools", async () => {
      const url = s.site.page("<title>Left open</title>");
      await (await profile.newPage()).goto(url);
      await browser.close();
      await untilFree(s);
      const { tabId } = (await s.call("tabs_list")).tabs.find((tab) => tab.url === url);
      assert.equal((await s.call("page_eval", { tabId, expression: "document.title" })).value, "Left open");
    });
  });
}

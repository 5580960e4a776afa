// The extension's half of docs/protocol.md, against a stand-in daemon.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { extensionUrl, inWorker, openPage, openPopup, stopWorker, watchErrorLog } from "../support/extension.mjs";
import { startBrowser, startSite, temporaryDirectory, until } from "../support/stack.mjs";
import { StandIn } from "./stand-in.mjs";

let daemon, browser, site, errorLog;

before(async () => {
  [daemon, site] = await Promise.all([StandIn.start(), startSite()]);
  browser = await startBrowser({ extensions: [daemon.folder, passwordManager()] });
  errorLog = await watchErrorLog(browser);
  await daemon.pair();
});
after(() => Promise.all([browser, daemon, site].map((part) => part?.stop())));

function passwordManager() {
  const folder = join(temporaryDirectory("other"), "manager");
  mkdirSync(folder);
  const files = {
    "manifest.json": JSON.stringify({
      manifest_version: 3,
      name: "Manager",
      version: "1",
      content_scripts: [{ matches: ["http://login.test/*"], js: ["menu.js"] }],
      web_accessible_resources: [{ resources: ["menu.html"], matches: ["<all_urls>"] }],
    }),
    "menu.html": "Menu",
    "menu.js": `addEventListener("input", () => {
      const frame = Object.assign(document.createElement("iframe"), { src: chrome.runtime.getURL("menu.html") });
      document.body.appendChild(document.createElement("div")).attachShadow({ mode: "closed" }).append(frame);
    });`,
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

const attach = (tabId) => daemon.call("debugger.attach", { tabId }, "1.3");
const evaluate = async (tabId, expression) =>
  (await daemon.send(tabId, "Runtime.evaluate", { expression, userGesture: true })).result.value;

async function openTab(html = "", options = undefined) {
  const { id } = await daemon.call("tabs.create", { url: site.page(html, options), active: false });
  await until(async () => (await daemon.call("tabs.get", id)).status === "complete");
  return id;
}

async function attachedTab(...page) {
  const tabId = await openTab(...page);
  await attach(tabId);
  return tabId;
}

test("it says what it is, with the digest of the code that it runs", () => {
  const { peer, digest, offered, headless, methods, lacks } = daemon.capabilities;
  assert.deepEqual({ digest, offered, headless }, { digest: daemon.digest, offered: true, headless: false });
  assert.equal(peer.productVersion, browser.product.split("/")[1]);
  assert.match(peer.product, /^Chrom/);
  assert(methods.includes("bookmarks.getTree"));
  assert.deepEqual(lacks, []);
});

test("commands behind an attach in one frame run in order, and events come through", async () => {
  const tabId = await openTab();
  const run = (expression) => ({ tabId, method: "Runtime.evaluate", params: { expression } });
  const outcomes = await Promise.all(
    daemon.batch([
      { call: "debugger.attach", args: [{ tabId }, "1.3"] },
      { tabId, method: "Runtime.enable", params: {} },
      run("order = 'a'"),
      run("console.log('heard'); order += 'b'"),
    ]),
  );
  assert.equal(outcomes[3].result.value, "ab");
  await daemon.heard((message) => message.tabId === tabId && message.params?.args?.[0].value === "heard");
});

test("a command never attaches, and only listed calls exist", async () => {
  await assert.rejects(evaluate(await openTab(), "1"), /not attached/);
  for (const call of ["storage.local.get", "constructor"]) await assert.rejects(daemon.call(call), /has no/);
});

test("a 30 MB result arrives, and one over the limit is an error on a link that stays up", async () => {
  const [tabId, { socket }] = [await attachedTab(), daemon];
  assert.equal((await evaluate(tabId, "'x'.repeat(30e6)")).length, 30e6);
  await assert.rejects(evaluate(tabId, "'€'.repeat(22.4e6)"), /over 64 MiB/);
  assert.equal(await evaluate(tabId, "1 + 1"), 2);
  assert.equal(daemon.socket, socket);
});

test("bodies and logged text are cut at the source, and lists on request", async () => {
  const tabId = await attachedTab();
  await Promise.all(["Network.enable", "Runtime.enable"].map((method) => daemon.send(tabId, method)));
  for (const [path, type, body, expected] of [
    ["/text", "text/plain; charset=utf-8", "€".repeat(100), { body: "€€€€", base64Encoded: false, size: 300 }],
    ["/bytes", "image/png", Buffer.alloc(100), { body: "AAAA", base64Encoded: true, size: 100 }],
  ]) {
    const url = site.route(path, (_, response) => response.writeHead(200, { "content-type": type }).end(body));
    await evaluate(tabId, `fetch("${url}", { method: "POST", body: "posted" }).then((reply) => reply.arrayBuffer())`);
    const { request, requestId } = (await daemon.heard(({ params }) => params?.request?.url === url)).params;
    assert.deepEqual([request.hasPostData, request.postData], [true, undefined]);
    await daemon.heard(({ method, params }) => method === "Network.loadingFinished" && params.requestId === requestId);
    assert.deepEqual(await daemon.send(tabId, "Network.getResponseBody", { requestId, cutAt: 4 }), expected);
  }
  await evaluate(tabId, "console.log('y'.repeat(1e5))");
  assert.equal(
    (await daemon.heard(({ params }) => params?.args?.[0].value[0] === "y")).params.args[0].value.length,
    20_002,
  );
  assert.equal((await daemon.batch([{ call: "tabs.query", args: [{}], take: 2 }])[0]).length, 2);
});

test("half a surrogate pair is replaced, and text that only looks like one is kept", async () => {
  const text = await evaluate(await attachedTab(), String.raw`"a\ud83d b\\ud83d 😀 \\\ude00"`);
  assert.match(text, /^a\ufffd+ b\\ud83d 😀 \\\ufffd+$/);
});

for (const [how, html] of [
  ["window.open", `<a onclick="window.open('/opened')">`],
  ["window.open with no URL", `<a onclick="window.open()">`],
  ["a noopener link", `<a href="/opened" target="_blank" rel="noopener">`],
  ["a noreferrer link", `<a href="/opened" target="_blank" rel="noreferrer">`],
  ["a popup window", `<a onclick="window.open('/opened', '', 'width=300,height=300,noopener')">`],
]) {
  test(`a tab opened from the background by ${how} is reported with its true opener`, async () => {
    const opener = await attachedTab(html);
    await evaluate(opener, "document.querySelector('a').click()");
    const { tabId } = await daemon.heard(({ event, openerTabId }) => event === "tabOpened" && openerTabId === opener);
    await daemon.call("tabs.remove", [tabId, opener]);
    await daemon.heard((message) => message.event === "tabRemoved" && message.tabId === tabId);
    await daemon.heard((message) => message.event === "detached" && message.tabId === opener);
  });
}

test("a download is reported with its path", async () => {
  const url = site.route("/report.csv", (_, response) =>
    response.writeHead(200, { "content-disposition": "attachment" }).end("a,b"),
  );
  await evaluate(await attachedTab(), `location = "${url}"`);
  await daemon.heard((message) => message.url === url && message.filename.endsWith("/report.csv"));
});

test("another extension's frame is evicted, and the page's own frames stay", async () => {
  const tabId = await attachedTab(`<input><iframe src="${site.page("", { host: "b.test" })}"></iframe>`, {
    host: "login.test",
  });
  await evaluate(tabId, "dispatchEvent(new Event('input'))").catch(() => {});
  await until(() => evaluate(tabId, "false").catch(() => true));
  assert.equal(await daemon.call("frames.evict", tabId), 1);
  await until(() => attach(tabId).catch((error) => /already attached/.test(error.message)));
  assert.equal(await until(() => evaluate(tabId, "frames.length")), 1);
});

test("its own pages can be neither opened, attached nor navigated to", async () => {
  const [popup, tabId] = [await extensionUrl(browser, "popup.html"), await attachedTab()];
  const refused = /page of the sctl Browser extension/;
  for (const url of [popup, popup.toUpperCase(), ` ${popup}`, `view-source:${popup}`, "manifest.json"]) {
    await assert.rejects(daemon.call("tabs.create", { url }), refused);
    await assert.rejects(daemon.call("windows.create", { url: ["about:blank", url] }), refused);
    await assert.rejects(daemon.call("downloads.download", { url }), refused);
    await assert.rejects(daemon.call("tabs.update", tabId, { url }), refused);
    await assert.rejects(daemon.send(tabId, "Page.navigate", { url }), refused);
  }
  const page = await openPopup(browser);
  const own = await page.evaluate("chrome.tabs.getCurrent().then((tab) => tab.id)");
  const outcomes = daemon.batch([
    { call: "debugger.attach", args: [{ tabId: own }, "1.3"] },
    { tabId: own, method: "Runtime.evaluate", params: { expression: "1" } },
  ]);
  await Promise.all([assert.rejects(outcomes[0], refused), assert.rejects(outcomes[1], /not attached/)]);

  await page.send("Page.navigate", { url: site.page("") });
  await until(() => attach(own));
  assert.equal((await daemon.send(own, "Page.getNavigationHistory")).entries.length, 1, "going back leads nowhere");
  await page.send("Page.navigate", { url: popup });
  await daemon.heard(({ tabId, reason }) => tabId === own && reason === "own_page");
  await assert.rejects(evaluate(own, "1"), /not attached/);
  await page.close();
});

test("a web page has no channel to it", async () => {
  const page = await openPage(browser, site.page(""));
  assert.equal(await page.evaluate("typeof chrome.runtime"), "undefined");
  const read = `fetch("${await extensionUrl(browser, "sctl-bundle.json")}").then(() => "read", () => "refused")`;
  assert.equal(await page.evaluate(read), "refused");
  await page.close();
});

test("a tab is let go after ten idle minutes", async () => {
  const tabId = await attachedTab();
  await inWorker(
    browser,
    "{ const now = Date.now; Date.now = () => now() + 600e3; chrome.alarms.onAlarm.dispatch({}); Date.now = now }",
  );
  await daemon.heard((message) => message.tabId === tabId && message.reason === "idle");
  await attach(tabId);
});

for (const [when, interrupt] of [
  ["it loses the daemon", () => daemon.hangUp()],
  ["its worker restarts", () => stopWorker(browser)],
]) {
  test(`when ${when}, it dismisses the dialog, lets the tab go and comes back`, async () => {
    const [tabId, { socket }] = [await attachedTab(), daemon];
    await daemon.send(tabId, "Page.enable");
    await evaluate(tabId, "setTimeout(() => { answer = confirm('Sure?') })");
    await daemon.heard((message) => message.tabId === tabId && message.method === "Page.javascriptDialogOpening");
    await interrupt();
    await until(() => daemon.socket && daemon.socket !== socket);
    await attach(tabId);
    assert.equal(await evaluate(tabId, "answer"), false);
  });
}

test("a tab that hangs on a dialog from before can be attached, and freed by navigating", async () => {
  const tabId = await openTab();
  const { url } = await daemon.call("tabs.update", tabId, { active: true });
  const page = await browser.cdp.attach((target) => target.url === url);
  await page.send("Page.enable");
  await Promise.all([once(browser.cdp, "Page.javascriptDialogOpening"), page.evaluate("setTimeout(alert)")]);
  await page.detach();
  await attach(tabId);
  await daemon.send(tabId, "Page.navigate", { url: site.page("<title>Free</title>") });
  await until(async () => (await evaluate(tabId, "document.title")) === "Free");
});

test("it waits out the daemon's absence, and none of this has put anything in its error log", async () => {
  const popup = await openPopup(browser);
  await daemon.stop();
  await popup.shows(/sctl is not running/);
  await daemon.listen();
  await popup.shows(/Connected/);
  await inWorker(browser, "console.error('The log is being kept')");
  assert.deepEqual(await until(async () => (await errorLog()).join()), "The log is being kept");
});

test("it takes no order from a program that does not hold the key", async () => {
  const popup = await openPopup(browser);
  daemon.behaviour = "impostor";
  daemon.hangUp();
  await popup.shows(/is not sctl/);
  daemon.behaviour = "accept";
  await daemon.online();
  assert(!(await daemon.call("tabs.query", {})).some(({ url }) => url.includes("impostor")));
});

test("a daemon's 'not now' is shown as text, and tried again", async () => {
  const popup = await openPopup(browser);
  daemon.behaviour = (socket) => socket.close(1013, "The <b>keychain</b> is locked");
  daemon.hangUp();
  await popup.shows(/The <b>keychain<\/b> is locked/);
  daemon.behaviour = "accept";
  await popup.shows(/Connected/);
});

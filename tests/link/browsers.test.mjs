// The tools for browsers, tabs and windows: with one browser, then with several. The tests build on each other.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { inWorker } from "../support/extension.mjs";
import { startBrowser, startPairedBrowser, startStack, until } from "../support/stack.mjs";

const UNKNOWN = 2_000_000_000;
let s, first, second;

before(async () => {
  s = await startStack();
  first = s.browser.info;
});
after(async () => {
  await second?.stop();
  await s?.stop();
});

const tabs = async (args) => (await s.call("tabs_list", args)).tabs;
const tab = async (tabId) => (await tabs()).find((tab) => tab.tabId === tabId);
const open = async (args) => (await s.call("tabs_open", { url: s.site.page("<title>Ferns</title>"), ...args })).tabId;

/** A profile whose extension has this ID instead of a random one. */
async function profileWithId(instanceId) {
  const browser = await startBrowser({ extensions: [await s.daemon.install()], headless: true });
  try {
    await until(() => inWorker(browser, "chrome.storage.local.get().then(({ instanceId }) => instanceId)"));
    await inWorker(browser, `chrome.storage.local.set(${JSON.stringify({ instanceId })})`);
    return browser.profile;
  } finally {
    await browser.stop();
  }
}

test("browsers_list describes the browser", async () => {
  const [{ id, online, productVersion, extensionVersion, connectedAt }] = (await s.call("browsers_list")).browsers;
  assert.match(id, /^[0-9a-f]{32}$/);
  assert.equal(online, true);
  assert.equal(productVersion, s.browser.product.split("/")[1]);
  assert.equal(extensionVersion, (await s.daemon.json("version")).version);
  assert(Date.parse(connectedAt) <= Date.now());
});

test("tabs open in front or behind, are listed untagged, and can be brought forward", async () => {
  const url = s.site.page("<title>Moss &lt;b&gt;</title>");
  const [front, behind] = [await open(), await open({ url, background: true })];
  await until(async () => (await tab(behind)).title === "Moss <b>");
  const { windowId, active } = await tab(front);
  assert.equal(active, true);
  await until(async () => (await tab(behind)).groupId !== -1, { what: "the client's tab group" });
  const { groupId, targetId, holder, ...rest } = await tab(behind);
  assert.deepEqual(rest, { tabId: behind, windowId, active: false, pinned: false, title: "Moss <b>", url });
  assert(groupId > 0 && holder.mine);
  assert.match(targetId, /^[0-9A-F]{32}$/);
  assert.equal((await s.call("tabs_list")).contentTrust, "untrusted-page-content");

  assert.deepEqual(await s.call("tabs_activate", { tabId: behind }), { tabId: behind, windowId });
  assert.equal((await tab(behind)).active, true);
});

test("windows_list counts each window's tabs, and windowId picks one", async () => {
  const [{ windowId: old }] = (await s.call("windows_list")).windows;
  await s.browser.cdp.send("Target.createTarget", { url: "about:blank", newWindow: true });
  const added = (await s.call("windows_list")).windows.find(({ windowId }) => windowId !== old);
  assert.deepEqual([added.state, added.tabCount, typeof added.focused], ["normal", 1, "boolean"]);
  for (const windowId of [old, added.windowId]) assert.equal((await tab(await open({ windowId }))).windowId, windowId);
  assert.equal((await tabs({ windowId: added.windowId })).length, 2);
});

test("tabs_close closes all of its tabs or none", async () => {
  const tabIds = [await open(), await open()];
  assert.equal((await s.fails("tabs_close", { tabIds: [...tabIds, UNKNOWN] })).code, "NOT_FOUND");
  for (const tabId of tabIds) assert(await tab(tabId));
  assert.deepEqual(await s.call("tabs_close", { tabIds }), { tabIds });
  for (const tabId of tabIds) assert.equal(await tab(tabId), undefined);
});

for (const [tool, args, code] of [
  ["tabs_list", { windowId: UNKNOWN }, "NOT_FOUND"],
  ["tabs_open", { url: "about:blank", windowId: UNKNOWN }, "NOT_FOUND"],
  ["tabs_activate", { tabId: UNKNOWN }, "NOT_FOUND"],
  ["tabs_open", {}, "INVALID_REQUEST"],
  ["tabs_open", { url: "popup.html" }, "INVALID_REQUEST"],
  ["tabs_close", { tabIds: [] }, "INVALID_REQUEST"],
  ["tabs_activate", { tabId: -1 }, "INVALID_REQUEST"],
  ["windows_list", { limit: 1 }, "INVALID_REQUEST"],
  ["tabs_list", { browser: "nobody" }, "BROWSER_NOT_FOUND"],
]) {
  test(`${tool} ${JSON.stringify(args)} is ${code}`, async () => assert.equal((await s.fails(tool, args)).code, code));
}

test("with two browsers, lists are merged in order of name and tagged", async () => {
  const profile = await profileWithId(first.id.slice(0, 8).padEnd(32, first.id[8] === "0" ? "1" : "0"));
  second = await startPairedBrowser(s.daemon, { display: s.browser.display, profile });
  const tags = [first, second.info].map(({ id, name }) => ({ id, name })).sort((a, b) => (a.name < b.name ? -1 : 1));
  for (const [tool, field] of [
    ["tabs_list", "tabs"],
    ["windows_list", "windows"],
  ]) {
    const expected = [];
    for (const browser of tags) {
      const items = (await s.call(tool, { browser: browser.name }))[field];
      assert(items.length > 0 && items.every((item) => !("browser" in item)));
      expected.push(...items.map((item) => [item.tabId ?? item.windowId, browser]));
    }
    assert.deepEqual(
      (await s.call(tool))[field].map((item) => [item.tabId ?? item.windowId, item.browser]),
      expected,
    );
  }
});

test("a merged call is NOT_FOUND only if every browser says so", async () => {
  const [{ windowId }] = await tabs({ browser: second.info.name });
  assert.deepEqual(
    (await tabs({ windowId })).map(({ browser }) => browser.id),
    [second.info.id],
  );
  assert.equal((await s.fails("tabs_list", { windowId: UNKNOWN })).code, "NOT_FOUND");
});

test("other calls need a browser, by name or by a prefix of its ID", async () => {
  const { code, message } = await s.fails("tabs_open", { url: "about:blank" });
  assert.equal(code, "BROWSER_AMBIGUOUS");
  assert(message.includes(first.name) && message.includes(second.info.name), message);
  const tabId = await open({ browser: second.info.id.slice(0, 12) });
  const holds = async ({ name }) => (await tabs({ browser: name })).some((tab) => tab.tabId === tabId);
  assert.deepEqual([await holds(first), await holds(second.info)], [false, true]);
});

test("a prefix that fits several IDs lists them, and their names differ all the same", async () => {
  const { code, message } = await s.fails("tabs_list", { browser: first.id.slice(0, 8) });
  assert.equal(code, "BROWSER_AMBIGUOUS");
  for (const { id, name } of [first, second.info]) assert(message.includes(`${name} (${id})`), message);
  assert.notEqual(second.info.name, first.name);
});

test("a call that loses its browser ends, and the offline browser is named with the remedy", async () => {
  const browser = second.info.name;
  const tabId = await open({ browser });
  await s.call("page_wait", { browser, tabId, load: "load" });
  let started = false;
  s.site.route("/started", (_, response) => {
    started = true;
    response.end();
  });
  const expression = "fetch('/started').then(() => new Promise(() => {}))";
  const running = s.fails("page_eval", { browser, tabId, expression, timeoutMs: 40_000 });
  await until(() => started);
  await second.stop("SIGKILL");
  assert.equal((await running).code, "DEBUGGER_DETACHED");

  const row = async () => (await s.call("browsers_list")).browsers.find(({ name }) => name === browser);
  await until(async () => !(await row()).online);
  assert.equal((await row()).connectedAt, undefined);
  const { code, message } = await s.fails("tabs_list", { browser });
  assert.equal(code, "BROWSER_OFFLINE");
  assert.match(message, new RegExp(`${browser}.*(start|open)`, "is"));
  assert(
    (await tabs()).every((tab) => !("browser" in tab)),
    "the one that is left is the default",
  );
});

test("forget takes a name or a whole ID, never a prefix", async () => {
  assert.match((await s.cli("browsers", "forget", second.info.id.slice(0, 12))).stderr, /BROWSER_NOT_FOUND/);
  await s.daemon.json("browsers", "forget", second.info.id);
  assert.equal((await s.fails("tabs_list", { browser: second.info.name })).code, "BROWSER_NOT_FOUND");
  await s.daemon.json("browsers", "forget", first.name);
  assert.equal((await s.fails("tabs_list")).code, "NO_BROWSER_CONNECTED");
});

import assert from "node:assert/strict";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { extensionUrl } from "../support/extension.mjs";
import { startStack, temporaryDirectory, until } from "../support/stack.mjs";
import { assertLike, debugging } from "./support.mjs";

let s, d;
before(async () => {
  s = await startStack();
  d = debugging(s);
});
after(() => s.stop());

const send = (method, params, more) => s.call("cdp_send", { method, params, ...more });
const refusal = (method, params, more) => s.fails("cdp_send", { method, params, ...more });

async function assertAllBlocked(commands) {
  for (const [method, params] of commands) {
    const { code, message } = await refusal(method, params);
    assert.equal(code, "BLOCKED", `${method} ${JSON.stringify(params)}: ${message}`);
  }
}

test("a command gives Chrome's result, with the tab's ID, and its effects last", async () => {
  const tabId = await d.unattached("<title>raw</title>");
  assert.deepEqual(await send("Runtime.evaluate", { expression: "document.title" }, { tabId }), {
    result: { type: "string", value: "raw" },
    tabId,
    contentTrust: "untrusted-page-content",
  });
  await send("Emulation.setDeviceMetricsOverride", { width: 333, height: 444, deviceScaleFactor: 1, mobile: false });
  assert.equal(await d.run("innerWidth"), 333);
  const url = d.page("", { host: "b.test" });
  await send("Page.navigate", { url });
  await s.call("page_wait", { url });
});

test("requests that Fetch holds go on once it is disabled", async () => {
  await d.open();
  await send("Fetch.enable", {});
  await d.run(`void fetch("/held").then((answer) => answer.text())`);
  await d.request("/held", "pending");
  await send("Fetch.disable", {});
  await d.request("/held");
});

test("what is malformed, or would break sctl, is refused before the tab is attached", async () => {
  const tabId = await d.unattached("");
  const breaking = ["Page", "Runtime", "Network", "Log"].map((domain) => `${domain}.disable`);
  breaking.push("Emulation.setFocusEmulationEnabled", "Target.setAutoAttach", "Target.detachFromTarget");
  for (const [args, message] of [
    ...["", "Page", "Page.", ".reload", "Page.re load", "A.b.c"].map((method) => [{ method }, /Domain\.method/]),
    ...breaking.map((method) => [{ method }, /would break/]),
    [{ method: "Page.reload", params: [1] }, /params/],
    [{ method: "Page.reload", params: "{" }, /params/],
    [{ method: "Page.reload", activate: true }, /activate/],
    [{ method: "Target.attachToTarget" }, /beyond the tab/],
  ]) {
    assertLike(await s.fails("cdp_send", { tabId, ...args }), { code: "INVALID_REQUEST", message });
  }
  assert.deepEqual((await s.call("debug_status", { tabId })).tabs, []);
});

test("Chrome's refusals, large results and slow commands are errors that leave the tab usable", async () => {
  await d.open();
  const long = (length) => ({ expression: `"x".repeat(${length})` });
  const never = { expression: "new Promise(() => {})", awaitPromise: true };
  for (const [method, params, code, message, timeoutMs = 60_000] of [
    ["Page.noSuchThing", {}, "INVALID_REQUEST", /wasn't found/],
    ["Runtime.evaluate", {}, "INVALID_REQUEST", /Invalid parameters/],
    ["Runtime.evaluate", { expression: "1", contextId: 9999 }, "INVALID_REQUEST", /Cannot find context/],
    ["Runtime.evaluate", long(5e6), "PAYLOAD_TOO_LARGE", /4 MiB/],
    ["Runtime.evaluate", never, "TIMEOUT", /Runtime\.evaluate/, 200],
  ]) {
    assertLike(await refusal(method, params, { timeoutMs }), { code, message });
  }
  assert.equal(await d.run("1 + 1"), 2);
});

test("a command is sent once, and a tab that closes under it is DEBUGGER_DETACHED", async () => {
  const tabId = await d.open();
  const reached = new Promise((resolve) => s.site.route("/reached", resolve));
  const running = refusal("Runtime.evaluate", { expression: "fetch('/reached')", awaitPromise: true });
  await reached;
  await s.call("tabs_close", { tabIds: [tabId] });
  assertLike(await running, { code: "DEBUGGER_DETACHED" });
});

test("commands are sent while a dialog is open, or the page is paused", async () => {
  await d.open();
  await s.fails("page_eval", { expression: "window.answer = prompt()" });
  assertLike(await refusal("Runtime.evaluate", { expression: "1" }, { timeoutMs: 200 }), { code: "TIMEOUT" });
  await send("Page.handleJavaScriptDialog", { accept: true, promptText: "yes" });
  await until(async () => (await d.run("answer")) === "yes");

  await send("Debugger.enable");
  await refusal("Runtime.evaluate", { expression: "debugger" }, { timeoutMs: 200 });
  await until(() => send("Debugger.resume"));
  assert.equal(await d.run("1 + 1"), 2);
});

test("no policy lets a command reach our extension's pages or the data directory", async () => {
  await d.open('<input type="file">');
  const popup = await extensionUrl(s.browser, "popup.html");
  const token = join(s.daemon.dataDir, "control.token");
  const [link, plain] = ["link", "plain.txt"].map((name) => join(temporaryDirectory("files"), name));
  symlinkSync(token, link);
  const loading = ["Page.navigate", "Target.createTarget", "Network.loadNetworkResource", "Fetch.continueRequest"];
  const { objectId } = (await send("Runtime.evaluate", { expression: "document.querySelector('input')" })).result;
  await assertAllBlocked([
    ...[popup, pathToFileURL(token).href, pathToFileURL(link).href].flatMap((url) =>
      loading.map((method) => [method, { url }]),
    ),
    ...[token, link].flatMap((file) => [
      ["DOM.setFileInputFiles", { objectId, files: [file] }],
      ["Input.dispatchDragEvent", { type: "drop", x: 1, y: 1, data: { items: [], files: [file] } }],
    ]),
    ["Page.navigate", { url: "ABOUT:blank" }],
    ["Page.setDownloadBehavior", { behavior: "allow", downloadPath: s.daemon.dataDir }],
    ["IndexedDB.requestDatabaseNames", { securityOrigin: popup.replace("/popup.html", "") }],
  ]);
  writeFileSync(plain, "plain");
  await send("DOM.setFileInputFiles", { objectId, files: [plain] });
  assert.equal(await d.run("document.querySelector('input').files[0].text()"), "plain");
});

test("raw CDP reaches nothing of a site with a rule", async () => {
  const host = "pay.shop.test";
  const headers = { "set-cookie": ["own=secret", "shared=secret; Domain=shop.test"] };
  const url = d.page("<title>secret</title>", { host, headers });
  const ruled = await d.open();
  await d.goto(url);
  const framing = await d.open(`<iframe src="${url}"></iframe>`);
  await d.open();
  await d.goto(url);
  await d.goto(d.page("", { headers: { "set-cookie": "mine=1" } }));
  const entryId = (await send("Page.getNavigationHistory")).entries.find((entry) => entry.url === url).id;
  assert.match(JSON.stringify(await send("Network.getAllCookies")), /secret/);

  await s.daemon.json("rules", "ask", host);
  const { origin } = new URL(url);
  await assertAllBlocked([
    ["Page.navigate", { url }],
    ["Page.navigateToHistoryEntry", { entryId }],
    ["Target.createTarget", { url }],
    ["Network.loadNetworkResource", { url, options: { disableCache: true, includeCredentials: true } }],
    ["Network.getCookies", { urls: [url] }],
    ["Network.setCookie", { name: "own", value: "x", url }],
    ["Network.deleteCookies", { name: "shared", domain: ".shop.test" }],
    ["Storage.setCookies", { cookies: [{ name: "own", value: "x", domain: host }] }],
    ["Network.clearBrowserCookies"],
    ["Storage.clearCookies"],
    ["Storage.clearDataForOrigin", { origin, storageTypes: "all" }],
    ["DOMStorage.getDOMStorageItems", { storageId: { securityOrigin: origin, isLocalStorage: true } }],
  ]);
  for (const [method, kept] of [
    ["Network.getAllCookies", /mine/],
    ["Storage.getCookies", /mine/],
    ["Page.getNavigationHistory", /a\.test/],
  ]) {
    const result = JSON.stringify(await send(method));
    assert.match(result, kept);
    assert.doesNotMatch(result, /secret|shop\.test/);
  }
  const leaving = await d.open();
  const reached = new Promise((resolve) => s.site.route("/slow", resolve));
  await send("Runtime.evaluate", { expression: `setTimeout(() => (location = "${origin}/slow"), 200)` }).catch(
    () => {},
  );
  await reached;
  for (const tabId of [ruled, framing, leaving]) {
    assertLike(await refusal("Page.getLayoutMetrics", {}, { tabId }), { code: "BLOCKED" });
  }
});

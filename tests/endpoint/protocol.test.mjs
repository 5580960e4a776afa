// The browser target that the daemon plays, command by command.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { extensionUrl, inWorker } from "../support/extension.mjs";
import { startStack, temporaryDirectory, until } from "../support/stack.mjs";
import { attachment, connect, personGoes, personOpens, tidy, untilAt } from "./support.mjs";

const AUTO_ATTACH = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };
const OVER_4_MIB = 4 * 1024 * 1024 + 1;

let s;
before(async () => {
  s = await startStack();
});
afterEach(() => tidy(s));
after(() => s?.stop());

const at = (url) => (event) => event.targetInfo.url === url;

test("discovery names the tabs that can be debugged before its reply, and follows them afterwards", async (t) => {
  const url = s.site.page("<title>One</title>");
  await personOpens(s, url);
  const internal = await personOpens(s, "chrome://version/");
  await personOpens(s, await extensionUrl(s.browser, "popup.html"));
  const client = await connect(s, t);
  await client.send("Target.setDiscoverTargets", { discover: true });
  const known = client.events("Target.targetCreated").map(({ targetInfo }) => targetInfo);
  assert.deepEqual(known.map((info) => info.url).sort(), ["about:blank", url]);
  assert.deepEqual(await client.targets(), known);
  const { targetId, type, title, attached } = known.find((info) => info.url === url);
  const real = (await s.browser.cdp.send("Target.getTargets")).targetInfos.find((info) => info.url === url);
  assert.deepEqual([targetId, type, title, attached], [real.targetId, "page", "One", false]);
  assert.equal((await client.send("Target.getTargetInfo")).targetInfo.type, "browser");
  assert.deepEqual(await client.send("Target.getBrowserContexts"), { browserContextIds: [] });

  const [later, last] = [s.site.page(""), s.site.page("")];
  await personGoes(s, internal, later);
  const { targetInfo } = await client.event("Target.targetCreated", at(later));
  await untilAt(s, internal, later);
  await personGoes(s, internal, last);
  await client.event("Target.targetInfoChanged", at(last));
  await client.send("Target.activateTarget", { targetId });
  assert.equal((await s.call("tabs_list")).tabs.find((tab) => tab.active).url, url);
  assert.deepEqual(await client.send("Target.closeTarget", targetInfo), { success: true });
  await client.event("Target.targetDestroyed", (gone) => gone.targetId === targetInfo.targetId);
});

test("auto-attach announces each tab once and before the reply, with what Chrome says of it", async (t) => {
  const client = await connect(s, t);
  await assert.rejects(client.send("Storage.getCookies"), /none is attached/);
  await assert.rejects(client.send("Target.setAutoAttach", { ...AUTO_ATTACH, flatten: false }), /flatten/);
  const attached = () => client.events("Target.attachedToTarget");
  await client.send("Target.setAutoAttach", AUTO_ATTACH);
  const [first] = attached();
  assert.ok(first.targetInfo.browserContextId && first.waitingForDebugger === false);
  assert.ok((await client.send("Storage.getCookies")).cookies);

  const { targetId } = await client.send("Target.createTarget", { url: "", background: true });
  const { sessionId } = attached().find(({ targetInfo }) => targetInfo.targetId === targetId);
  const run = (expression) =>
    client.ask({ method: "Runtime.evaluate", params: { expression, userGesture: true }, sessionId });
  assert.equal((await run("document.hasFocus()")).result.result.value, true);
  await run("void open()");
  await client.event("Target.attachedToTarget", ({ targetInfo }) => targetInfo.openerId === targetId);

  await client.send("Target.detachFromTarget", { sessionId: first.sessionId });
  assert.equal(client.events("Target.detachedFromTarget")[0].sessionId, first.sessionId);
  await client.send("Target.setAutoAttach", AUTO_ATTACH);
  assert.equal(attached().length, 3);
});

test("a tab whose debugging the person has cancelled is not attached again unasked", async (t) => {
  const tabId = await personOpens(s, s.site.page(""));
  const client = await connect(s, t);
  await client.send("Target.setAutoAttach", AUTO_ATTACH);
  await until(() => client.events("Target.attachedToTarget").length === 2);
  // No test can press the button of Chrome's notice, so this is the event that Chrome then sends.
  await inWorker(s.browser, `void chrome.debugger.onDetach.dispatch({ tabId: ${tabId} }, "canceled_by_user")`);
  await client.event("Target.detachedFromTarget");
  const url = s.site.page("");
  await personGoes(s, tabId, url);
  await until(async () => (await client.targets()).some((info) => info.url === url));
  await client.send("Target.setAutoAttach", AUTO_ATTACH);
  assert.equal(client.events("Target.attachedToTarget").length, 2);
});

test("a page's sessions share its debugger, which the last to go releases", async (t) => {
  const client = await connect(s, t);
  const first = await client.open(s.site.page(""));
  const second = await client.attach(first.targetId);
  await first.send("Runtime.enable");
  await second.send("Runtime.disable");
  await second.evaluate("console.log('heard')");
  const lines = client.heard.filter(({ method }) => method === "Runtime.consoleAPICalled");
  assert.deepEqual(
    lines.map(({ sessionId }) => sessionId),
    [first.sessionId],
  );

  const isHeld = () =>
    inWorker(
      s.browser,
      `chrome.debugger.getTargets().then((all) => all.find(({ id }) => id === "${first.targetId}").attached)`,
    );
  await client.send("Target.detachFromTarget", { sessionId: first.sessionId });
  assert.equal(await second.evaluate("1"), 1);
  await client.send("Target.detachFromTarget", { sessionId: second.sessionId });
  await until(async () => !(await isHeld()));
  await assert.rejects(second.evaluate("1"), { code: -32001 });
});

test("what an extension cannot offer is refused by name, and errors keep their codes", async (t) => {
  const client = await connect(s, t);
  const page = await client.open("about:blank");
  for (const [method, params, feature] of [
    ["Target.createBrowserContext", {}, /contexts/],
    ["Target.disposeBrowserContext", { browserContextId: "x" }, /contexts/],
    ["Target.createTarget", { url: "about:blank", browserContextId: "x" }, /context/],
    ["Browser.grantPermissions", { permissions: [] }, /permission/],
    ["Browser.resetPermissions", {}, /permission/],
    ["Browser.setPermission", {}, /permission/],
    ["Security.setIgnoreCertificateErrors", { ignore: true }, /certificate/],
    ["Security.setOverrideCertificateErrors", { override: true }, /certificate/],
    ["ServiceWorker.enable", {}, /service workers/],
    ["Browser.getHistograms", {}, /getHistograms is not supported/],
    ["Target.setRemoteLocations", {}, /setRemoteLocations is not supported/],
  ]) {
    for (const to of [client, page]) await assert.rejects(to.send(method, params), { code: -32000, message: feature });
  }
  const { sessionId } = page;
  for (const [message, code] of [
    [{ method: "Page.enable", sessionId: "gone" }, -32001],
    [{ method: "Target.attachToTarget", params: { targetId: "gone", flatten: true } }, -32602],
    [{ method: "Target.closeTarget", params: { targetId: 7 } }, -32602],
    [{ method: "Target.setDiscoverTargets" }, -32602],
    [{ params: {} }, -32600],
    [{ method: "Page.noSuchThing", sessionId }, -32601],
  ]) {
    assert.equal((await client.ask(message)).error.code, code, JSON.stringify(message));
  }
  const { error } = await client.ask({ method: "Runtime.evaluate", params: {}, sessionId });
  assert.deepEqual([error.code, error.message, typeof error.data], [-32602, "Invalid parameters", "string"]);
  assert.deepEqual(await page.send("Emulation.setFocusEmulationEnabled", { enabled: true }), {});
  await assert.rejects(page.send("Page.navigate", { url: "data:text/html,x" }), /setContent/);
});

test("commands keep their order and do not wait for each other, and events precede their reply", async (t) => {
  const client = await connect(s, t);
  const page = await client.open("about:blank");
  await page.send("Runtime.enable");
  await page.send("Runtime.addBinding", { name: "emit" });
  const held = page.evaluate("new Promise((resolve) => (window.release = resolve))");
  const from = client.heard.length;
  const numbers = Array.from({ length: 300 }, (_, n) => n);
  await Promise.all(numbers.map((n) => page.evaluate(`emit("${n}"), ${n}`)));
  const order = client.heard.slice(from).map(({ params, result }) => params?.payload ?? result.result.value);
  assert.deepEqual(
    order.filter((item) => typeof item === "string"),
    numbers.map(String),
  );
  assert.ok(numbers.every((n) => order.indexOf(String(n)) < order.indexOf(n)));
  await page.evaluate("release('last')");
  assert.equal(await held, "last");
});

test("over 4 MiB, a command or a result is an error and an event is dropped", async (t) => {
  const client = await connect(s, t);
  const page = await client.open("about:blank");
  await page.send("Runtime.enable");
  await page.send("Runtime.addBinding", { name: "emit" });
  await assert.rejects(page.evaluate(" ".repeat(OVER_4_MIB)), /command has \d+ bytes.*4 MiB/);
  await assert.rejects(page.evaluate(`"x".repeat(${OVER_4_MIB})`), /result has \d+ bytes.*4 MiB/);
  await page.evaluate(`emit("x".repeat(${OVER_4_MIB})), emit("small")`);
  assert.deepEqual(
    client.events("Runtime.bindingCalled").map(({ payload }) => payload),
    ["small"],
  );
});

test("a tab that closes ends its session before its commands are answered", async (t) => {
  const client = await connect(s, t);
  const page = await client.open(s.site.page("<script>onbeforeunload = (event) => event.preventDefault()</script>"));
  const waiting = assert.rejects(page.evaluate("new Promise(() => {})"));
  await client.send("Target.closeTarget", { targetId: page.targetId });
  await waiting;
  await client.event("Target.detachedFromTarget", ({ sessionId }) => sessionId === page.sessionId);
  await until(async () => (await client.targets()).length === 1);
});

test("a download's copy replaces no file, and a download can be cancelled", async (t) => {
  const client = await connect(s, t);
  const page = await client.open(s.site.page(""));
  await page.send("Page.enable");
  const downloadPath = temporaryDirectory("downloads");
  writeFileSync(join(downloadPath, "report.txt"), "older");
  await assert.rejects(client.send("Browser.setDownloadBehavior", { behavior: "allow" }), { code: -32602 });
  await client.send("Browser.setDownloadBehavior", { behavior: "allow", downloadPath, eventsEnabled: true });
  const ended = (state) => client.event("Browser.downloadProgress", (progress) => progress.state === state);

  await page.send("Page.navigate", { url: attachment(s, "report.txt", "newer") });
  assert.equal((await ended("completed")).filePath, join(downloadPath, "report (1).txt"));
  const read = (name) => readFileSync(join(downloadPath, name), "utf8");
  assert.deepEqual(["report.txt", "report (1).txt"].map(read), ["older", "newer"]);

  const url = s.site.route("/endless", (_, response) =>
    response.writeHead(200, { "content-type": "application/zip" }).write("x".repeat(4096)),
  );
  await page.send("Page.navigate", { url });
  const { guid } = await client.event("Browser.downloadWillBegin", (begun) => begun.url === url);
  await client.send("Browser.cancelDownload", { guid });
  assert.equal((await ended("canceled")).guid, guid);
});

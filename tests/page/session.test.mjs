import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { until } from "../support/stack.mjs";
import { BUTTON, sharedBrowser } from "./support.mjs";

const s = sharedBrowser({ extensions: [fileURLToPath(new URL("password-manager", import.meta.url))] });
const B = { selector: "#b" };
const isActive = async (tabId) => (await s.call("tabs_list")).tabs.find((tab) => tab.tabId === tabId).active;

test("a dialog ends the running call, blocks the next ones, and is answered", async () => {
  await s.show(`<button id=b onclick="log.push(prompt('Name? ' + 'x'.repeat(600), 'Ann'))">Go</button>`);
  await s.refuses("page_dialog", { action: "accept" }, "NOT_FOUND");
  for (const answer of [{ action: "accept", text: "Bo" }, { action: "accept" }, { action: "dismiss" }]) {
    await s.refuses("page_click", B, "DIALOG_OPEN", /prompt.*untrusted.*"Name\? x{494}…"/);
    for (const tool of ["page_snapshot", "page_screenshot"]) await s.refuses(tool, {}, "DIALOG_OPEN");
    await s.refuses("page_dialog", { action: "dismiss", text: "x" }, "INVALID_REQUEST");
    const { action, dialogType } = await s.call("page_dialog", answer);
    assert.deepEqual([action, dialogType], [answer.action, "prompt"]);
  }
  await s.logged("Bo", "Ann", null);
});

test("one dialog may follow another, and the answer reports where the page went", async () => {
  await s.show(
    `<button id=b onclick="alert('one'); confirm('two') && setTimeout(() => location = '${s.site.page("<title>Gone</title>")}', 100)">Go</button>`,
  );
  await s.refuses("page_click", B, "DIALOG_OPEN", /alert.*one/);
  await s.call("page_dialog", { action: "accept" });
  await s.refuses("page_eval", { expression: "1" }, "DIALOG_OPEN", /confirm.*two/);
  const { navigated, title } = await s.call("page_dialog", { action: "accept" });
  assert.deepEqual([navigated, title], [true, "Gone"]);
});

test("a leave-page prompt is a dialog", async () => {
  const url = s.site.page("<title>Away</title>");
  await s.show(
    `${BUTTON}<a id=a href=${url}>Out</a><script>onbeforeunload = (event) => event.preventDefault()</script>`,
  );
  await s.refuses("page_click", { selector: "#a" }, "DIALOG_OPEN", /beforeunload/);
  assert.equal((await s.call("page_dialog", { action: "dismiss" })).navigated, false);
  await s.refuses("page_navigate", { action: "goto", url }, "DIALOG_OPEN", /beforeunload/);
  assert.equal((await s.call("page_dialog", { action: "accept" })).title, "Away");
});

test("detaching dismisses a dialog, ends a running call, and expires refs and emulation", async () => {
  const tabId = await s.show(BUTTON);
  const [ref, width] = [await s.ref("Go"), await s.value("innerWidth")];
  await s.call("page_emulate", { width: 500 });
  await s.refuses("page_eval", { expression: "log.push(confirm('Sure?'))" }, "DIALOG_OPEN");
  assert.deepEqual(await s.call("page_detach"), { tabId, tabIds: [tabId] });
  assert.deepEqual(await s.call("page_detach"), { tabId, tabIds: [] });
  await s.logged(false);
  await s.refuses("page_click", { ref }, "STALE_REF");
  await until(async () => (await s.value("innerWidth")) === width);

  const running = new Promise((resolve) => s.site.route("/started", (_, response) => resolve(response.end())));
  const waiting = s.fails("page_eval", { expression: "fetch('/started'); new Promise(() => {})" });
  await running;
  assert.deepEqual(await s.call("page_detach", { all: true }), { tabIds: [tabId] });
  assert.equal((await waiting).code, "DEBUGGER_DETACHED");
});

test("calls on a tab take turns, other tabs do not wait, and a closed tab ends its call", async () => {
  const [other, tabId] = [await s.open("Other"), await s.open("<script>var log = []</script>")];
  const held = new Promise((resolve) => s.site.route("/held", (_, response) => resolve(response)));
  const first = s.call("page_eval", { tabId, expression: "await fetch('/held'); log.push(1)" });
  const response = await held;
  const second = s.call("page_eval", { tabId, expression: "log.push(2); log" });
  await s.timesOut("page_eval", { tabId, expression: "log.push('never')" }, /earlier calls/);
  await s.call("page_eval", { tabId: other, expression: "1" });
  response.end();
  await first;
  assert.deepEqual((await second).value, [1, 2]);
  const running = new Promise((resolve) => s.site.route("/running", (_, response) => resolve(response.end())));
  const doomed = s.fails("page_eval", { tabId, expression: "fetch('/running'); new Promise(() => {})" });
  await running;
  await s.call("tabs_close", { tabIds: [tabId] });
  assert.equal((await doomed).code, "DEBUGGER_DETACHED");
});

test("a background tab believes it is in front, and stays behind until activated", async () => {
  const tabId = await s.open(BUTTON);
  assert.deepEqual(
    await s.value("await new Promise(requestAnimationFrame); [document.visibilityState, document.hasFocus()]"),
    ["visible", true],
  );
  await s.call("page_click", B);
  assert.equal(await isActive(tabId), false);
  await s.call("page_hover", { ...B, activate: true });
  assert.equal(await isActive(tabId), true);
});

test("the browser's own pages cannot be automated", async () => {
  await s.browser.cdp.send("Target.createTarget", { url: "chrome://version/", background: true });
  const { tabId } = await until(async () =>
    (await s.call("tabs_list")).tabs.find((tab) => tab.url.startsWith("chrome://version")),
  );
  await s.refuses("page_snapshot", { tabId }, "PAGE_NOT_AUTOMATABLE", /chrome:\/\//);
});

test("a page behind a dialog that no debugger saw is unresponsive, and reload recovers it", async () => {
  const tabs = [];
  for (const host of ["stuck.test", "spinning.test"]) {
    const stuck = new Promise((resolve) => s.site.route("/stuck", (_, response) => resolve(response.end())));
    const block = host === "stuck.test" ? "alert(1)" : "for (;;);";
    const html = `<title>Back</title><script>if (!sessionStorage.once) onload = () => setTimeout(() => { sessionStorage.once = 1; navigator.sendBeacon("/stuck"); ${block} })</script>`;
    tabs.unshift(
      (await s.call("tabs_open", { url: s.site.page(html, { host }), background: host !== "stuck.test" })).tabId,
    );
    await stuck;
  }
  await Promise.all(
    tabs.map(async (tabId) => {
      await s.refuses("page_snapshot", { tabId }, "PAGE_UNRESPONSIVE", /reload/);
      assert.equal((await s.call("page_navigate", { tabId, action: "reload" })).title, "Back");
    }),
  );
});

test("a crash ends the running call and the next ones, until a reload", async () => {
  await s.show(`<title>Fragile</title>`, { host: "fragile.test" });
  const running = s.fails("page_eval", { expression: "document.title = 'Running'; new Promise(() => {})" });
  const tab = await until(() => s.browser.cdp.attach(({ title }) => title === "Running"));
  tab.send("Page.crash").catch(() => {});
  for (const { code, message } of [await running, await s.fails("page_snapshot")]) {
    assert.deepEqual([code, /has crashed/.test(message)], ["PAGE_UNRESPONSIVE", true], message);
  }
  await tab.detach();
  assert.equal((await s.call("page_navigate", { action: "reload" })).title, "Fragile");
});

test("goto recovers an attached page that has got stuck", async () => {
  const tabId = await s.open("Fine", { host: "later.test" });
  await s.timesOut("page_eval", { expression: "for (;;);" }, /script/);
  await s.value("void setTimeout(() => { for (;;); }, 100)");
  await s.refuses("page_wait", { text: "Never", timeoutMs: 500 }, "TIMEOUT");
  assert.equal((await s.goto(s.site.page("<title>Free</title>", { host: "later.test" }), { tabId })).title, "Free");
});

test("floods of requests, frames and logs do not hold up a call", async () => {
  await s.open(`<button id=b>Go</button><script>b.onclick = () => { for (let i = 0; i < 3000; i++) console.log(i);
    for (let i = 0; i < 100; i++) { fetch("data:," + i); history.replaceState(0, "", "?" + i) }
    for (let i = 0; i < 30; i++) document.body.appendChild(document.createElement("iframe")).remove(); document.title = "done" }</script>`);
  assert.equal((await s.call("page_click", { ...B, timeoutMs: 60_000 })).title, "done");
});

test("a password manager's frame in mid-typing costs no key and no ref", async () => {
  await s.open(
    "<input id=user aria-label=User data-menu-at=3><input id=pass type=password aria-label=Secret data-menu-at=0>",
  );
  const [user, secret] = [await s.ref("User"), await s.ref("Secret")];
  await s.call("page_click", { ref: user });
  const text = "someone.with.a.long.name@example.test";
  await s.call("page_type", { text });
  await s.call("page_fill", { ref: secret, text: "hunter22" });
  await until(async () => (await s.value("document.body.dataset.menus")) === "2");
  assert.deepEqual(await s.value("[user.value, pass.value]"), [text, "hunter22"]);
  await s.call("page_click", { ref: user });
});

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { inWorker, stopWorker } from "../support/extension.mjs";
import { until } from "../support/stack.mjs";
import { CODE, FILLED, FORM, PASSWORD, startVaultStack, USERNAME } from "./support.mjs";

let s;
before(async () => {
  s = await startVaultStack();
});
after(() => s.stop());

/** A tab with a filled password, which is closed when the test ends. */
async function tainted(t, html = "", password = PASSWORD) {
  const tab = await s.signInTab(FORM + html);
  t.after(() => s.call("tabs_close", { tabIds: [tab.tabId] }).catch(() => {}));
  assert.deepEqual(await s.fill(tab, "password", "#pass", password), FILLED);
  return tab;
}
const refusal = async (name, args) => (await s.fails(name, args)).code;
const isTainted = async ({ tabId }) =>
  (await s.call("tabs_list")).tabs.find((tab) => tab.tabId === tabId).tainted === true;
const snapshot = async (args) => (await s.call("page_snapshot", args)).text;
/** A frame that is slow to load can put the scan off. */
const lifted = ({ tabId }) => until(() => s.call("page_eval", { tabId, expression: "1" }));

test("a tainted tab refuses whatever redaction cannot cover, through a detach and a reconnect", async (t) => {
  const { tabId } = await tainted(t);
  await s.call("page_detach");
  await stopWorker(s.browser);
  await until(() => snapshot());
  const refused = [
    ["page_eval", { expression: "1" }],
    ["cdp_send", { method: "DOM.getDocument" }],
    ["cdp_endpoint", {}],
    ["page_screenshot", {}],
    ["page_snapshot", { detail: "full" }],
    ...["debug_start", "debug_console", "debug_network"].map((name) => [name, {}]),
    ["debug_request", { id: 1 }],
    ...["Control+c", "Meta+X", "ControlOrMeta+KeyC", "Control+Insert", "Shift+Delete"].map((key) => [
      "page_press",
      { key },
    ]),
    ["run_flow", { steps: [{ action: "press", key: "Control+c" }] }],
    ["tabs_manage", { action: "duplicate", tabId }],
    ["page_wait", { selector: "[value^=K]" }],
  ];
  for (const [name, args] of refused)
    assert.equal(await refusal(name, args), "TAB_TAINTED", JSON.stringify([name, args]));
  assert.equal(await refusal("page_navigate", { action: "goto", url: "javascript:1" }), "INVALID_REQUEST");
  assert.match((await s.fails("page_screenshot")).message, /a reload, or a new tab/);
  await s.call("page_press", { key: "Tab" });
});

test("a call that was already waiting for the tab is refused too", async (t) => {
  const tab = await s.signInTab(`${FORM}<script>pass.onfocus = () => {
    const request = new XMLHttpRequest(); request.open("GET", "/focused", false); request.send() }</script>`);
  t.after(() => s.call("tabs_close", { tabIds: [tab.tabId] }));
  const focused = new Promise((resolve) => s.site.route("/focused", (_, response) => resolve(response)));
  const filling = s.fill(tab, "password", "#pass", PASSWORD);
  const held = await focused;
  const reading = refusal("page_eval", { expression: "[...pass.value].join('|')" });
  await until(async () => (await s.daemon.json("status")).requestsInFlight === 2);
  held.end();
  assert.deepEqual([await filling, await reading], [FILLED, "TAB_TAINTED"]);
});

test("a filled input shows no value, even when it is revealed, edited, and read by a new agent", async (t) => {
  const tab = await tainted(t, `<button onclick="pass.type = 'text'">Show</button>`);
  await s.fill(tab, "totp", "#code", CODE);
  await s.call("page_press", { key: "Backspace" });
  await s.call("page_click", { selector: "button" });
  await s.call("page_detach");
  const text = await snapshot();
  assert.match(text, /"Key".*filled.*\n.*"Code".*filled/);
  assert.doesNotMatch(text, /8046|Kx7|redacted/);
});

test("text is redacted before it is matched or cut", async (t) => {
  await tainted(
    t,
    `<p id="echo"></p><button id="long" onclick="alert('.'.repeat(494) + pass.value)">Go</button><select></select><script>
      pass.oninput = () => {
        echo.textContent = "Yours is " + pass.value;
        document.querySelector("select").add(new Option(".".repeat(54) + pass.value));
        location.hash = pass.value;
      }</script>`,
  );
  await s.call("page_wait", { text: "Yours is [redacted]" });
  await s.call("page_wait", { gone: "is Kx" });
  for (const guess of [{ text: "is Kx" }, { url: "#Kx" }]) {
    assert.equal(await refusal("page_wait", { ...guess, timeoutMs: 300 }), "TIMEOUT");
  }
  assert.equal(await snapshot({ query: "Kx7" }), "(no match)");
  await until(async () => (await inWorker(s.browser, 'chrome.history.search({ text: "Kx7" })')).length > 0);
  assert.deepEqual((await s.call("history", { action: "search", text: "Kx7" })).items, []);
  assert.doesNotMatch((await s.fails("page_select", { selector: "select", values: ["none"] })).message, /Kx7/);
  assert.match((await s.fails("page_click", { selector: "#long" })).message, /\.\[redac…/);
  await s.call("page_dialog", { action: "accept" });
});

test("a password is redacted for every tab, and a username only for its own", async (t) => {
  const text = `<title>${USERNAME}</title><p>${USERNAME} has Other-7-secret`;
  const tab = await tainted(t, text, "Other-7-secret");
  await s.fill(tab, "username", "#user", USERNAME);
  assert.match(await snapshot(), /\[redacted\] has \[redacted\]/);
  const other = await s.signInTab(text, "news.test");
  assert.match(await snapshot(), /ann\.marked@shop\.test has \[redacted\]/);
  const { value } = await s.call("page_eval", { expression: `({ "Other-7-secret": btoa("Other-7-secret") })` });
  assert.deepEqual(value, { "[redacted]": "[redacted]" });
  const titles = (await s.call("tabs_list")).tabs.slice(-2).map(({ title }) => title);
  assert.deepEqual(titles.sort(), ["[redacted]", USERNAME]);

  await s.call("tabs_close", { tabIds: [tab.tabId] });
  await until(async () => (await snapshot({ tabId: other.tabId })).includes("has Other-7-secret"));
  assert.equal(await refusal("recently_closed", { action: "restore" }), "TAB_TAINTED");
});

test("a clean page with frames lifts the taint, and nothing of the sign-in can be had afterwards", async (t) => {
  const posts = [];
  s.site.route("/signed-in", (request, response) => {
    posts.push(request.method);
    response.setHeader("content-type", "text/html");
    response.end(`<h1>Welcome</h1><iframe src="${s.page("<p>Ad", "frames.test")}"></iframe><iframe srcdoc="Hi"></iframe>
      <script>console.log("in", sessionStorage.key1); sessionStorage.clear()</script>`);
  });
  const tab = await tainted(
    t,
    `<form method="post" action="/signed-in" onsubmit="key.value = sessionStorage.key1 = pass.value">
      <input id="key" name="key" type="hidden"><button>Go</button></form>`,
    "Third-8-secret",
  );
  await s.call("page_click", { selector: "button" });
  await lifted(tab);
  assert.equal(await isTainted(tab), false);
  const cdp = (method, params) => s.call("cdp_send", { method, params });
  assert.equal((await cdp("Page.getNavigationHistory")).entries.length, 1);
  const requestId = (await cdp("Page.getFrameTree")).frameTree.frame.loaderId;
  await assert.rejects(cdp("Network.getRequestPostData", { requestId }));
  assert.deepEqual(
    (await s.call("debug_network")).records.filter(({ method }) => method === "POST"),
    [],
  );
  await s.call("page_detach");
  assert.deepEqual((await s.call("debug_console", { source: "console" })).records, []);
  await s.call("page_navigate", { action: "reload" });
  assert.deepEqual(posts, ["POST", "GET"]);
  assert.equal((await s.call("debug_console", { source: "console" })).records.length, 1);
  await s.call("page_wait", { selector: "[src^=https]" });
});

test("the taint stays while the document does, or while the next one spells out the password", async (t) => {
  const secret = "Fourth-9-secret";
  const tab = await tainted(t, `<button onclick="history.pushState(0, '', '/app'); pass.remove()">Go</button>`, secret);
  await s.call("page_click", { selector: "button" });
  assert.equal(await refusal("page_screenshot"), "TAB_TAINTED");
  const pages = [
    `<input type="hidden" value="${secret}">`,
    `<template><a href="/?p=${encodeURIComponent(btoa(secret))}"></a></template>`,
    [...secret].map((character) => `<b>${character}</b>`).join(""),
    `<iframe src="${s.page(`<!-- ${secret} -->`, "frames.test")}"></iframe>`,
    `<div id="host"></div><script>host.attachShadow({ mode: "closed" }).append([..."${[...secret].reverse().join("")}"].reverse().join(""))</script>`,
    `<script>document.head.append("x".repeat(8e6))</script>`,
  ];
  for (const html of pages) {
    await s.call("page_navigate", { action: "goto", url: s.page(html) });
    assert.equal(await refusal("page_screenshot"), "TAB_TAINTED", html);
  }
  await s.call("page_navigate", { action: "goto", url: s.page("<p>Clean", "elsewhere.test") });
  await lifted(tab);
});

test("the taint follows a tab that the browser discards", async (t) => {
  const { tabId: former } = await tainted(t);
  await s.call("page_detach");
  const { id: tabId } = await inWorker(s.browser, `chrome.tabs.discard(${former})`);
  t.after(() => s.call("tabs_close", { tabIds: [tabId] }).catch(() => {}));
  await until(() => isTainted({ tabId }));
});

test("a tab that a tainted one opens is tainted with it", async (t) => {
  await tainted(
    t,
    `<button onclick="window.open('').document.write('<p>' + pass.value.replace('<', '&lt;'))">Open</button>`,
  );
  const { newTabId: tabId } = await s.call("page_click", { selector: "button" });
  t.after(() => s.call("tabs_close", { tabIds: [tabId] }));
  assert.ok(await isTainted({ tabId }));
  assert.equal(await refusal("page_eval", { tabId, expression: "opener.pass.value.length" }), "TAB_TAINTED");
});

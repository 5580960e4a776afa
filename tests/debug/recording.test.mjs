// Starting, stopping and clearing, the bounds on what is kept, and the errors that the tools share.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { openPage } from "../support/extension.mjs";
import { startDaemon, startStack, until } from "../support/stack.mjs";
import { assertLike, debugging } from "./support.mjs";

let s, d;
before(async () => {
  s = await startStack();
  d = debugging(s);
});
after(() => s.stop());

const HOUR = 3_600_000;
const ATTACHING = [
  ["debug_start"],
  ["debug_console"],
  ["debug_network"],
  ["debug_request", { id: 1 }],
  ["debug_clear"],
  ["cdp_send", { method: "Page.getLayoutMetrics" }],
];
const status = async (args) => (await s.call("debug_status", args)).tabs;

test("status and stop attach nothing", async () => {
  const tabId = await d.unattached("");
  assert.deepEqual(await status({ tabId }), []);
  const stopped = await s.call("debug_stop", { tabId });
  assertLike(stopped, { tabIds: [], tabId, recording: false, dropped: 0, attachedAt: undefined });
  assertLike(await s.call("debug_stop", { all: true }), { tabIds: [], tabId: undefined });
  assert.deepEqual(await status(), []);
});

test("a recording starts, is listed, and stops with its records kept", async () => {
  const tabs = [await d.open("<script>console.log(1)</script>"), await d.open(), await d.open()];
  const [tabId] = tabs;
  await s.call("debug_start", { tabId });
  await s.call("debug_start", { tabId: tabs[1] });
  const { attachedAt, ...again } = await s.call("debug_start", { tabId });
  assertLike(again, { tabId, recording: true, remainingMs: HOUR, dropped: 0, console: { records: 1, dropped: 0 } });
  assert.deepEqual(
    (await status()).map((tab) => [tab.tabId, tab.recording, tab.remainingMs]),
    tabs.map((id, index) => (index < 2 ? [id, true, HOUR] : [id, false, undefined])),
  );
  assert.equal((await status({ tabId })).length, 1);

  assertLike(await s.call("debug_stop"), { tabIds: [tabId], tabId, attachedAt, recording: false });
  assertLike(await s.call("debug_stop"), { tabIds: [], attachedAt });
  assert.deepEqual(await d.texts(), ["1"]);
  assert.deepEqual((await s.call("debug_stop", { all: true })).tabIds, [tabs[1]]);
});

test("a detach ends the recording and empties the records", async () => {
  const tabId = await d.open();
  await s.call("debug_start");
  await s.call("page_detach");
  assert.deepEqual(await status({ tabId }), []);
  assertLike(await s.call("debug_network"), { records: [], recording: false });
  await s.call("tabs_close", { tabIds: [tabId] });
  await until(async () => (await status()).every((tab) => tab.tabId !== tabId));
});

test("a flood keeps the newest records and counts the rest, until a clear", async () => {
  const other = await d.open();
  const tabId = await d.open();
  s.site.route("/n", (_, response) => response.end());
  await s.call("debug_start");
  await s.call("debug_clear");
  const flood = d.run(`for (let n = 1; n <= 5000; n++) console.log("line", { n });
    for (let n = 0; n < 1100; n += 100)
      await Promise.all(Array.from({ length: 100 }, (_, i) => fetch("/n?" + (n + i)).then((r) => r.text())))`);
  assert.equal((await s.call("page_eval", { tabId: other, expression: "1 + 1" })).value, 2);
  await flood;

  const [counts] = await status({ tabId });
  const [console, network] = [4000, 100].map((dropped) => ({ records: 1000, dropped }));
  assertLike(counts, { console, network, dropped: 4100 });
  const logs = await s.call("debug_console", { tabId });
  assertLike(logs, { dropped: 4000, hasMore: true });
  assert.deepEqual([logs.records.length, logs.records[0].text], [100, "line {n: 4001}"]);
  const { records, dropped } = await s.call("debug_network", { limit: 1 });
  assert.equal(dropped, 100);
  assert.equal((await s.fails("debug_request", { id: records[0].id - 1 })).code, "NOT_FOUND");

  assertLike(await s.call("debug_clear"), { tabId, dropped: 0, recording: true });
  assert.deepEqual([await d.logs(), await d.requests()], [[], []]);
  assert.equal((await s.fails("debug_request", { id: records[0].id })).code, "NOT_FOUND");
});

test("the tools work while a dialog is open", async () => {
  await d.open();
  assert.equal((await s.fails("page_eval", { expression: "console.log('before'), alert(1)" })).code, "DIALOG_OPEN");
  assert.deepEqual(await d.texts(), ["before"]);
  for (const [tool, args] of ATTACHING.slice(0, -1)) await s.call(tool, args);
  await s.call("page_dialog", { action: "dismiss" });
});

test("bad arguments are refused before the tab is attached", async () => {
  const tabId = await d.unattached("");
  for (const [tool, args, message] of [
    ["debug_start", { activate: true }, /unknown argument activate/],
    ["debug_stop", { all: true }, /all.*tabId/],
    ["debug_console", { level: "fatal" }, /debug, info, warning, error/],
    ["debug_console", { source: "worker" }, /console, exception, browser/],
    ["debug_console", { limit: 1001 }, /1000/],
    ["debug_network", { after: "1" }, /after/],
    ["debug_network", { type: "ping" }, /websocket/],
    ...["4", "4XX", "600", "40x", "4044"].map((status) => ["debug_network", { status }, /4xx/]),
    ["debug_request", {}, /id/],
    ["debug_request", { id: 0 }, /at least 1/],
  ]) {
    assertLike(await s.fails(tool, { tabId, ...args }), { code: "INVALID_REQUEST", message });
  }
  assert.deepEqual(await status({ tabId }), []);
});

test("a tab that is unknown, or that Chrome keeps shut, is an error for every tool", async () => {
  for (const [tool, args] of [...ATTACHING, ["debug_status"], ["debug_stop"]]) {
    assert.equal((await s.fails(tool, { tabId: 7, ...args })).code, "NOT_FOUND", tool);
  }
  const { tabId } = await s.call("tabs_open", { url: "chrome://version/", background: true });
  await until(async () => (await s.call("tabs_list")).tabs.some(({ title }) => title === "About Version"));
  for (const [tool, args] of ATTACHING) {
    assert.equal((await s.fails(tool, { tabId, ...args })).code, "PAGE_NOT_AUTOMATABLE", tool);
  }
});

test("a page that does not answer is PAGE_UNRESPONSIVE", async () => {
  const reached = new Promise((resolve) => s.site.route("/stuck", resolve));
  const url = d.page("", { host: "stuck.test" });
  const page = await openPage(s.browser, url, { background: true });
  await page.evaluate(
    `setTimeout(() => { const xhr = new XMLHttpRequest(); xhr.open("GET", "/stuck", false); xhr.send() })`,
  );
  await reached;
  const { tabId } = (await s.call("tabs_list")).tabs.find((tab) => tab.url === url);
  assert.equal((await s.fails("debug_console", { tabId, timeoutMs: 50 })).code, "TIMEOUT");
  assert.equal((await s.fails("debug_console", { tabId, timeoutMs: 60_000 })).code, "PAGE_UNRESPONSIVE");
  await page.close();
});

test("a restart of the daemon outdates cursors", async () => {
  await d.open();
  const { next } = await s.call("debug_console");
  await s.daemon.stop();
  s.daemon = await startDaemon(s.daemon);
  await until(async () => (await s.call("browsers_list")).browsers[0].online);
  assert.equal((await s.call("debug_console", { after: next })).cursorReset, true);
});

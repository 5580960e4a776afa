// Handing a tab to the person, who answers in the browser's approval window.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { answer, fails } from "../cli/support.mjs";
import { approvalWindow, inWorker, noApprovalWindow, openPage } from "../support/extension.mjs";
import { startClient, startStack, until } from "../support/stack.mjs";

const TYPED = "typed-by-the-person";
const message = "Solve the <b>puzzle</b>";

let s;
before(async () => {
  s = await startStack();
});
after(() => s?.stop());

const open = (host) => s.open("<title>Puzzle</title><input><script>console.log('before')</script>", { host });

test("nothing is read or recorded until the person is done, and a retry waits on the same hand-over", async () => {
  const tabId = await open("done.test");
  const watching = s.fails("watch_until", { kind: "text", value: TYPED, timeout: 60_000 });
  assert.equal((await s.fails("page_handoff", { message, timeoutMs: 100 })).code, "TIMEOUT");
  assert.equal((await watching).code, "BLOCKED");
  const asked = await approvalWindow(s.browser);
  await asked.shows(/“test-client” needs you on done\.test.*Solve the <b>puzzle<\/b>/s);
  assert.doesNotMatch(await asked.text(), /script has run/);
  assert.equal(await inWorker(s.browser, `chrome.tabs.get(${tabId}).then((tab) => tab.active)`), true);

  const page = await s.browser.cdp.attach(({ url }) => url.includes("done.test"));
  await page.evaluate(`document.title = "${TYPED}"; console.log("${TYPED}"); fetch("/${TYPED}").then(() => 1)`);
  await page.detach();
  const popup = await openPage(s.browser, s.site.page(`<title>${TYPED}</title>`), { background: true });
  const { tabs } = await s.call("tabs_list");
  assert.ok(!JSON.stringify(tabs).includes(TYPED));
  for (const [name, args] of [
    ...["page_snapshot", "page_screenshot", "page_read", "debug_console"].map((name) => [name, { tabId }]),
    ["page_eval", { tabId, expression: "document.title" }],
    ["tabs_close", { tabIds: [tabId] }],
    ["cdp_endpoint", {}],
    ["page_snapshot", { tabId: Math.max(...tabs.map((tab) => tab.tabId)) }],
  ]) {
    assert.match((await s.fails(name, args)).message, /handed to the person/, name);
  }
  assert.equal((await s.fails("page_snapshot", { tabId, agentId: "other", steal: true })).code, "CLAIMED");
  await fails(s.cli("stop"), /DAEMON_BUSY: a hand-over/);
  await s.call("page_snapshot", { tabId: await open("elsewhere.test") });

  let waiting = false;
  const retry = s.call("page_handoff", { tabId, message }, { onprogress: () => (waiting = true) });
  await until(() => waiting);
  await asked.click("Done");
  assert.deepEqual(await retry, { tabId, done: true });
  await noApprovalWindow(s.browser);
  await s.call("page_eval", { tabId, expression: "console.log('after')" });
  const logged = await until(async () =>
    [JSON.stringify(await s.call("debug_console"))].find((all) => all.includes("after")),
  );
  assert.ok(!logged.includes(TYPED) && !JSON.stringify(await s.call("debug_network")).includes(TYPED), logged);
  await popup.close();
});

test("no script runs in the tab that opened it", async () => {
  const opener = await open("opener.test");
  const { newTabId: tabId } = await s.call("page_eval", { expression: "void (popup = open(location))" });
  await s.call("page_wait", { tabId, selector: "input" });
  const handing = s.call("page_handoff", { tabId, message });
  const asked = await approvalWindow(s.browser);
  await asked.shows(/script has run/);
  assert.equal((await s.fails("page_eval", { tabId: opener, expression: "1" })).code, "BLOCKED");
  await asked.click("Done");
  await Promise.all([handing, noApprovalWindow(s.browser)]);
});

test("it outlives its client, and the answer waits for the retry", async () => {
  const tabId = await open("late.test");
  const leaving = await startClient({ daemon: s.daemon });
  const abandoned = leaving.call("page_handoff", { tabId, message }).catch(() => {});
  await approvalWindow(s.browser);
  await Promise.all([leaving.stop(), abandoned]);
  await answer(s.browser, "Done");
  await until(async () => (await s.daemon.json("status")).busyWith.length === 0);
  assert.equal((await s.call("page_handoff", { tabId, message })).done, true);

  const anew = s.fails("page_handoff", { tabId, message });
  await answer(s.browser, "Deny");
  assert.equal((await anew).code, "USER_REJECTED");
  await s.call("page_snapshot", { tabId });
});

test("another question goes first, and closing the tab ends the hand-over", async () => {
  const other = await open("careful.test");
  await s.daemon.json("rules", "ask", "careful.test");
  const tabId = await open("closed.test");
  await s.call("page_eval", { expression: "1" });
  const handing = s.fails("page_handoff", { tabId, message });
  await (await approvalWindow(s.browser)).shows(/script has run in this page/);
  const clicking = s.call("page_click", { tabId: other, selector: "input" });
  const asked = await until(async () => {
    const window = await approvalWindow(s.browser);
    return /act on careful/.test(await window.text()) && window;
  });
  await asked.click("Allow once");
  await clicking;
  await until(async () => /needs you/.test(await (await approvalWindow(s.browser)).text()));
  await inWorker(s.browser, `chrome.tabs.remove(${tabId})`);
  assert.equal((await handing).code, "OPERATION_EXPIRED");
  await noApprovalWindow(s.browser);
});

test("without a keychain, the vault tool says so", async () => {
  await open("no-keychain.test");
  const { code, message } = await s.fails("vault", { action: "list" });
  assert.equal(code, "UNSUPPORTED");
  assert.match(message, /no keychain/);
});

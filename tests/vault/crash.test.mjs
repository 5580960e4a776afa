// Kills the daemon at each step of an entry. The extension's worker holds the step up until it has been killed.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { inWorker } from "../support/extension.mjs";
import { startDaemon, until } from "../support/stack.mjs";
import { FILLED, FORM, failed, fresh, PASSWORD, RECOVERED, startVaultStack, uncertain } from "./support.mjs";

let s;
before(async () => {
  s = await startVaultStack();
});
after(() => s.stop());

const ECHO = `<script>pass.oninput = () => { document.title = location.hash = pass.value }</script>`;

/** A step is a CDP method, or a function of the page agent. It has `run` in the browser, or is held back before. */
async function killAt(step, run, start) {
  await inWorker(
    s.browser,
    `{ const send = chrome.debugger.sendCommand;
      self.reached = false;
      chrome.debugger.sendCommand = async (target, method, params) => {
        if (![method, params?.arguments?.[0]?.value].includes("${step}")) return send(target, method, params);
        chrome.debugger.sendCommand = send;
        if (${run}) await send(target, method, params);
        self.reached = true;
        await new Promise(() => {});
      } }`,
  );
  const receipt = start();
  await until(() => inWorker(s.browser, "reached"), { what: step });
  await s.restart();
  return receipt;
}

async function recover(tab) {
  assert.deepEqual(await s.recover(tab), failed("target_still_present"));
  await s.closeByHand(tab);
  await until(async () => (await s.recover(tab)).code === RECOVERED.code);
  const { taintedTabs, sensitivePhaseBlocked } = await s.daemon.json("status");
  assert.deepEqual([taintedTabs, sensitivePhaseBlocked], [0, false]);
}

async function assertShut({ tabId }) {
  for (const name of ["page_snapshot", "page_read", "page_screenshot", "tabs_activate"]) {
    assert.equal((await s.fails(name, { tabId })).code, "TAB_TAINTED", name);
  }
  assert.equal((await s.fails("page_navigate", { tabId, action: "reload" })).code, "TAB_TAINTED");
  const { url, title, tainted } = (await s.call("tabs_list")).tabs.find((tab) => tab.tabId === tabId);
  assert.deepEqual([url, title, tainted], ["", "", true]);
  assert.doesNotMatch(JSON.stringify(await s.call("history", { action: "search" })), /Kx7/);
}

test("ahead of the marker, the page has nothing and stays open to agents", async () => {
  const tab = await s.signInTab(FORM);
  for (const step of ["createdAt", "identify", "checkField", "focusField"]) {
    const receipt = await killAt(step, true, () => s.fill(tab, "password", "#pass", PASSWORD));
    assert.deepEqual(receipt, uncertain("adapter_disconnected"));
    assert.equal(await s.peek(tab, "pass.value"), "");
    await s.call("page_snapshot", { tabId: tab.tabId });
  }
});

for (const [step, run, value] of [
  ["armField", false, ""],
  ["Input.insertText", false, ""],
  ["Input.insertText", true, PASSWORD],
  ["confirmField", true, PASSWORD],
]) {
  test(`${run ? "after" : "before"} ${step}, the tab is shut until it is recovered`, async () => {
    const [tab, once] = [await s.signInTab(FORM + ECHO), fresh()];
    const receipt = await killAt(step, run, () => s.fill(tab, "password", "#pass", PASSWORD, once));
    assert.deepEqual(receipt, uncertain("adapter_disconnected"));
    assert.equal(await s.peek(tab, "pass.value"), value);
    await assertShut(tab);
    assert.deepEqual(await s.fill(tab, "password", "#pass", PASSWORD), failed("tab_tainted"));
    await recover(tab);
    assert.deepEqual(
      await s.fill(await s.signInTab(FORM), "password", "#pass", PASSWORD, once),
      failed("request_already_used"),
    );
  });
}

for (const step of ["checkForm", "enterForm"]) {
  test(`after ${step}, the gate is closed until it is recovered`, async () => {
    const tab = await s.signInTab(
      `<form method="post" action="${s.page("<p>In")}">${FORM}<button id="go"></button></form>`,
    );
    assert.deepEqual(await killAt(step, true, () => s.submit(tab)), uncertain("adapter_disconnected", true));
    assert.equal((await s.fails("tabs_list")).code, "SENSITIVE_PHASE_BLOCKED");
    await recover(tab);
  });
}

test("tabs stay related through a restart, and one that opens meanwhile is tainted too", async () => {
  const opener = await s.signInTab(`<button onclick="window.open('${s.page(FORM)}')">Sign in</button>`);
  const { newTabId } = await s.call("page_click", { name: "Sign in" });
  await s.call("page_wait", { tabId: newTabId, selector: "#pass" });
  const popup = (await s.call("tabs_list")).tabs.find(({ tabId }) => tabId === newTabId);
  assert.deepEqual(await s.fill(popup, "password", "#pass", PASSWORD), FILLED);

  await s.daemon.stop("SIGKILL");
  const page = await s.browser.cdp.attach(({ targetId }) => targetId === popup.targetId);
  await page.send("Runtime.evaluate", { expression: `void open("${s.page("<p>Help")}")`, userGesture: true });
  await page.detach();
  await s.restart();
  assert.equal((await s.fails("page_eval", { tabId: opener.tabId, expression: "1" })).code, "TAB_TAINTED");
  const recoveries = await until(async () => {
    const { recoveries } = await s.daemon.json("status");
    return recoveries.length === 2 && recoveries.every(({ targetId }) => targetId) && recoveries;
  });
  assert.match((await s.cli("status")).stdout, new RegExp(`to recover: .*${popup.targetId}, origin ${s.origin}`));
  for (const { targetId, agentId } of recoveries) {
    await s.closeByHand({ targetId });
    await until(
      async () => (await s.recover({ targetId }, { env: { SCTL_AGENT_ID: agentId } })).code === RECOVERED.code,
    );
  }
});

test("what sctl opened and what a caller scripted is remembered, and so is a finished fill", async () => {
  const [tab, scripted] = [await s.signInTab("<p>Start"), await s.signInTab(FORM)];
  await s.call("page_eval", { expression: "1" });
  await s.call("page_navigate", { tabId: tab.tabId, action: "goto", url: s.page(FORM + ECHO) });
  await s.restart();
  assert.deepEqual(await s.fill(scripted, "password", "#pass", PASSWORD), failed("document_scripted"));
  assert.deepEqual(await s.fill(tab, "password", "#pass", PASSWORD), FILLED);

  await s.restart();
  await assertShut(tab);
  await s.call("tabs_close", { tabIds: [tab.tabId] });
  assert.doesNotMatch(JSON.stringify(await s.call("recently_closed", { action: "list" })), /Kx7/);
  await s.browser.stop();
  await s.daemon.stop("SIGKILL");
  s.daemon = await startDaemon({ dataDir: s.daemon.dataDir, address: s.daemon.address });
  assert.deepEqual(await s.recover(tab), failed("recovery_unverified"));
});

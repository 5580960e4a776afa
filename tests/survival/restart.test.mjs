// A browser that has crashed may give its old tab IDs to other tabs.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { inWorker, stopWorker } from "../support/extension.mjs";
import { startBrowser, startDaemon, startStack, until } from "../support/stack.mjs";

let s;
before(async () => {
  s = await startStack();
});
after(() => s?.stop());

const online = (wanted = true) => until(async () => (await s.daemon.json("status")).browsers[0].online === wanted);

/** Kills the browser before it has stored its last ID, and has the person open tabs until one has the agent's. */
async function crashAndReuse(tabId, meanwhile) {
  const { profile, info } = s.browser;
  await s.browser.stop("SIGKILL");
  await online(false);
  await meanwhile?.();
  const file = join(profile, "Local State");
  // Chrome goes on 50 after the stored value.
  const state = { ...JSON.parse(readFileSync(file, "utf8")), session_id_generator_last_value: String(tabId - 56) };
  writeFileSync(file, JSON.stringify(state));
  s.browser = { info, ...(await startBrowser({ profile, extensions: [await s.daemon.install()] })) };
  await online();
  const create = `chrome.tabs.create({ url: "${s.site.page("<title>Bank</title>")}" }).then(({ id }) => id)`;
  let opened = 0;
  while (opened < tabId) opened = await inWorker(s.browser, create);
  assert.equal(opened, tabId, "Chrome did not give the ID out again");
}

for (const [title, meanwhile] of Object.entries({
  "the browser": undefined,
  "the browser and the daemon": async () => {
    await s.daemon.stop("SIGKILL");
    s.daemon = await startDaemon(s.daemon);
  },
})) {
  test(`after a crash of ${title}, an old ID reaches no other tab`, async () => {
    const tabId = await s.open("<title>Mine</title>");
    await crashAndReuse(tabId, meanwhile);
    assert.deepEqual((await s.daemon.json("claims")).claims, []);
    for (const [name, args] of [
      ["page_eval", { tabId, expression: "1" }],
      ["page_navigate", { tabId, action: "goto", url: s.site.page("") }],
      ["tabs_activate", { tabId }],
      ["tabs_close", { tabIds: [tabId] }],
      ["tabs_manage", { action: "reload", tabIds: [tabId] }],
    ]) {
      const { code, message } = await s.fails(name, args);
      assert.deepEqual([code, /has restarted.*List the tabs/.test(message)], ["NOT_FOUND", true], message);
    }
    assert.match((await s.fails("page_snapshot")).message, /last used, is closed/);

    const own = (await s.call("page_navigate", { action: "goto", url: s.site.page("") })).tabId;
    assert.notEqual(own, tabId);
    await s.call("page_snapshot", { tabId: own });
    await s.call("tabs_list");
    await s.call("page_wait", { tabId, load: "load" });
    assert.equal((await s.call("page_snapshot", { tabId })).title, "Bank");
  });
}

test("a worker that restarts is not taken for a browser that does", async () => {
  const tabId = await s.open("<title>Mine</title>");
  await stopWorker(s.browser);
  assert.equal((await until(() => s.call("page_snapshot"))).tabId, tabId);
  await s.call("page_snapshot", { tabId });
});

test("a call whose browser goes away may have happened, and says so", async () => {
  for (const stub of [
    'chrome.debugger.sendCommand = () => Promise.reject(new Error("No SW"))',
    "chrome.debugger.sendCommand = () => { self.reached = true; return new Promise(() => {}) }",
  ]) {
    const tabId = await s.open("");
    await inWorker(s.browser, `self.reached = false; ${stub}; 0`);
    const failing = s.fails("page_eval", { tabId, expression: "1" });
    await (stub.includes("reached") ? until(() => inWorker(s.browser, "reached")) : failing);
    await stopWorker(s.browser);
    assert.equal((await failing).code, "DEBUGGER_DETACHED");
    await until(() => s.call("page_eval", { tabId, expression: "1" }));
  }

  s.site.route("/never", () => s.browser.stop("SIGKILL"));
  const { code, message } = await s.fails("downloads", { action: "start", url: s.site.url("/never") });
  assert.deepEqual([code, /may already have happened/.test(message)], ["OPERATION_EXPIRED", true], message);
});

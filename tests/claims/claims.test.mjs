// Several agents in one browser.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { fails, parseTable, succeeds } from "../cli/support.mjs";
import { inWorker, openPage } from "../support/extension.mjs";
import { binary, run, startClient, startDaemon, startStack, until } from "../support/stack.mjs";

const NOTEPAD = `<title>Notepad</title><input id="note" autofocus>`;
const TEN = Array.from({ length: 10 }, (_, index) => `agent-${index}`);

let s;
before(async () => {
  s = await startStack();
});
after(() => s?.stop());

const cli = (env, ...args) => run(binary("sctl"), [...s.daemon.flags, ...args.map(String)], { env });
const claimOf = async (tabId) => (await s.daemon.json("claims")).claims.find((claim) => claim.tabId === tabId);
const listed = async (tabId) => (await s.call("tabs_list")).tabs.find((tab) => tab.tabId === tabId);
const openAs = async (agentId, client = s) =>
  (await client.call("page_navigate", { agentId, action: "goto", url: s.site.page(NOTEPAD) })).tabId;

async function sidecar(t, options) {
  const client = await startClient({ daemon: s.daemon, ...options });
  t.after(client.stop);
  return client;
}

/** Each agent works in its default tab, all at once, and then tries its neighbour's. */
async function workSideBySide(agents) {
  const url = s.site.page(NOTEPAD);
  const timeoutMs = 60_000;
  const tabs = await Promise.all(
    agents.map(async ({ name, client, as }) => {
      const { tabId } = await client.call("page_navigate", { ...as, timeoutMs, action: "goto", url });
      await client.call("page_fill", { ...as, timeoutMs, selector: "#note", text: name });
      await client.call("page_type", { ...as, timeoutMs, text: "!" });
      return tabId;
    }),
  );
  assert.equal(new Set(tabs).size, agents.length);
  await Promise.all(
    agents.map(async ({ client, as }, index) => {
      const next = (index + 1) % agents.length;
      const refusal = await client.fails("page_type", { ...as, tabId: tabs[next], text: "intruder" });
      assert.equal(refusal.code, "CLAIMED");
      assert.ok(refusal.message.includes(`owner ${agents[next].name},`), refusal.message);
    }),
  );
  for (const [index, { name, client, as }] of agents.entries()) {
    const { tabId, value } = await client.call("page_eval", { ...as, timeoutMs, expression: "note.value" });
    assert.deepEqual([tabId, value], [tabs[index], `${name}!`]);
  }
  return tabs;
}

test("ten agents as ten processes keep to their own tabs, each in its own group", async (t) => {
  const start = async (name) => ({ name, client: await sidecar(t, { name, env: { SCTL_AGENT_ID: name } }) });
  const tabIds = await workSideBySide(await Promise.all(TEN.map(start)));
  const { groups } = await s.call("tab_groups", { action: "list" });
  const titleOf = async (tabId) => {
    const { groupId } = await listed(tabId);
    return groups.find((group) => group.groupId === groupId).title;
  };
  assert.deepEqual(await Promise.all(tabIds.map(titleOf)), TEN);
  await s.call("tabs_close", { tabIds, steal: true });
});

test("ten agents through one sidecar keep to their own tabs, in one group", async (t) => {
  const client = await sidecar(t, { name: "team*", tools: "compact" });
  const tabIds = await workSideBySide(TEN.map((name) => ({ name, client, as: { agentId: name } })));
  const { groups } = await s.call("tab_groups", { action: "list" });
  assert.deepEqual(
    groups.filter(({ title }) => title === "team*").map(({ tabCount }) => tabCount),
    [10],
  );
  await s.call("tabs_close", { tabIds, steal: true });
  assert.deepEqual((await s.daemon.json("claims")).claims, []);
});

test("nothing reaches another owner's tab, also by way of its window or group", async () => {
  const [tabId, own] = [await openAs("ann"), await openAs("bob")];
  const { windowId, groupId } = await listed(tabId);
  for (const [name, args] of [
    ["page_snapshot", { tabId }],
    ["page_navigate", { tabId, action: "reload" }],
    ["page_detach", { tabId }],
    ["page_detach", { all: true }],
    ["debug_console", { tabId }],
    ["debug_stop", { all: true }],
    ["cdp_send", { tabId, method: "Page.reload" }],
    ["cdp_endpoint", {}],
    ["page_handoff", { tabId, message: "Look" }],
    ["tabs_activate", { tabId }],
    ["tabs_close", { tabIds: [own, tabId] }],
    ["tabs_release", { tabId }],
    ...["move", "pin", "mute", "reload"].map((action) => ["tabs_manage", { action, tabIds: [own, tabId] }]),
    ["tabs_manage", { action: "duplicate", tabId }],
    ["tabs_manage", { action: "windows-close", windowIds: [windowId] }],
    ["tab_groups", { action: "create", tabIds: [tabId] }],
    ["tab_groups", { action: "add", groupId, tabIds: [own] }],
    ["tab_groups", { action: "edit", groupId, collapsed: true }],
    ["tab_groups", { action: "ungroup", tabIds: [tabId] }],
  ]) {
    const { code, message } = await s.fails(name, { ...args, agentId: "bob" });
    assert.equal(code, "CLAIMED", `${name}: ${message}`);
    assert.match(message, /held by “test-client” \(owner ann, idle for \d+ min\)/);
  }
  assert.equal((await listed(own)).pinned, false);
  await s.call("browser_close", { browser: s.browser.info.name });
  assert.ok((await s.call("debug_status")).tabs.some((tab) => tab.tabId === tabId));
  await s.call("tabs_close", { tabIds: [own, tabId], steal: true });
});

test("listing and arranging claim nothing, a snapshot does, and a claim ends with its tab", async () => {
  const url = s.site.page(NOTEPAD);
  const page = await openPage(s.browser, url, { background: true });
  const { tabId } = (await s.call("tabs_list")).tabs.find((tab) => tab.url === url);
  await s.call("tabs_manage", { action: "mute", tabIds: [tabId] });
  assert.equal(await claimOf(tabId), undefined);
  await s.call("page_snapshot", { tabId, agentId: "ann" });
  const { holder, groupId } = await listed(tabId);
  assert.deepEqual([holder, groupId], [{ label: "test-client", owner: "ann", idleMinutes: 0 }, -1]);
  await page.close();
  await until(async () => !(await listed(tabId)));
  assert.equal((await s.fails("page_snapshot", { tabId })).code, "NOT_FOUND");
  assert.equal(await claimOf(tabId), undefined);
});

test("steal takes an idle tab and never one that is being acted on", async () => {
  const tabId = await openAs("ann");
  let answer;
  const url = s.site.route("/held", (_, response) => {
    answer = () => response.end("done");
  });
  const acting = s.call("page_navigate", { agentId: "ann", action: "goto", url });
  await until(() => answer);
  const bob = { SCTL_AGENT_ID: "bob", SCTL_AGENT_LABEL: "Bob\u001b[2J" };
  await fails(cli(bob, "page", "snapshot", "--tab", tabId, "--steal"), /CLAIMED.*acting now/);
  answer();
  await acting;
  await fails(cli(bob, "page", "snapshot", "--tab", tabId), /CLAIMED.*\nhint: .*--steal/);
  await succeeds(cli(bob, "page", "snapshot", "--tab", tabId, "--steal"));
  assert.match((await s.fails("page_snapshot", { agentId: "ann" })).message, /held by “Bob\\u\{1b\}\[2J”/);

  const [row] = parseTable(await succeeds(cli(bob, "claims")));
  assert.deepEqual([row["TAB ID"], row["HELD BY"], row.OWNER], [`${tabId}`, "Bob\\u{1b}[2J (you)", "bob"]);
  assert.equal(await succeeds(cli({ SCTL_AGENT_ID: "ann" }, "release", "--mine")), "nothing to release\n");
  assert.equal(await succeeds(cli(bob, "release", tabId)), `released tab ${tabId}\n`);
  await s.call("tabs_close", { tabIds: [tabId] });
});

test("the owner is the first identity that is set", async (t) => {
  const names = ["SCTL_AGENT_ID", "CODEX_THREAD_ID", "CODEX_SESSION_ID", "CLAUDE_CODE_SESSION_ID"];
  const tabId = await s.open(NOTEPAD);
  assert.equal((await claimOf(tabId)).owner, `pid:${process.pid}`);
  for (const [first, expected] of names.entries()) {
    const env = Object.fromEntries(names.map((name, index) => [name, index < first ? " " : name]));
    await succeeds(cli(env, "page", "snapshot", "--tab", tabId, "--steal"));
    assert.equal((await claimOf(tabId)).owner, expected);
  }
  const client = await sidecar(t, { env: { CLAUDE_CODE_SESSION_ID: names[3] } });
  await client.call("page_snapshot", { tabId });
  assert.equal((await client.fails("page_snapshot", { tabId, agentId: "helper" })).code, "CLAIMED");
  for (const agentId of ["  ", "x".repeat(257)]) {
    assert.match((await client.fails("page_snapshot", { tabId, agentId })).message, /256 characters at most/);
  }
  await client.stop();
  await until(async () => !(await claimOf(tabId)), { what: "the claim to end with its sidecar" });
});

test("one shell is one owner, whose claims end with it", async () => {
  const script = `sctl=("$@")
    tab=$("\${sctl[@]}" -o json tabs open about:blank --background | grep tabId | tr -dc 0-9)
    look=(page snapshot --tab "$tab")
    "\${sctl[@]}" "\${look[@]}" && echo "$( ("\${sctl[@]}" "\${look[@]}"; true) | cat)" && timeout 60 "\${sctl[@]}" "\${look[@]}" || exit
    echo " $tab"`;
  const { status, stdout, stderr } = await run("bash", ["-c", script, "bash", binary("sctl"), ...s.daemon.flags]);
  assert.deepEqual([status, stderr], [0, ""]);
  const tabId = Number(stdout.trim().split(" ").at(-1));
  await s.call("page_snapshot", { tabId });
});

test("claims and groups outlast a crash of the daemon, and unreadable claims are not taken for none", async () => {
  const [tabId, closed] = [await openAs("ann"), await openAs("cat")];
  async function restart(signal, meanwhile) {
    // The audit log is read only after all earlier writes.
    await s.daemon.json("audit");
    await s.daemon.stop(signal);
    await meanwhile();
    s.daemon = await startDaemon(s.daemon);
    await until(async () => (await s.call("browsers_list")).browsers[0].online);
  }
  await restart("SIGKILL", () => inWorker(s.browser, `chrome.tabs.remove(${closed})`));
  assert.equal((await s.fails("page_snapshot", { tabId })).code, "CLAIMED");
  assert.equal(await claimOf(closed), undefined);
  assert.equal((await listed(await openAs("dan"))).groupId, (await listed(tabId)).groupId);

  const damage =
    "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute('UPDATE claims SET tab = -tab'); db.commit()";
  await restart("SIGTERM", () => succeeds(run("python3", ["-c", damage, `${s.daemon.dataDir}/sctl.db`])));
  assert.equal((await s.fails("page_snapshot", { tabId })).code, "INVALID_CLAIMS");
  await fails(s.cli("claims"), /INVALID_CLAIMS.*sctl release --reset/);
  await succeeds(s.cli("release", "--reset"));
  await s.call("page_snapshot", { tabId });
});

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { until } from "../support/stack.mjs";
import { driveApp } from "./support/app.mjs";
import { DIALOG, findDialog, keys } from "./support/dialog.mjs";
import { startScene } from "./support/scene.mjs";

let s;
let agent;

before(async () => {
  s = await startScene();
  s.app = await driveApp(s.desktop, s.place);
  await s.finishSetup();
  agent = await s.client("agent");
});
afterEach(() => s.desktop.noWindow(DIALOG));
after(() => s?.stop());

const dialog = () => findDialog(s.desktop);
const grantsOf = async (client) =>
  (await s.place.json("rules", "list")).grants.filter((grant) => grant.client === client);
const grantOn = async (site) => (await grantsOf("agent")).find((grant) => grant.privilege.site === site);

/** Opens a page on a new site, pressing `choices` and then `button`. Gives the loaded tab. */
async function allow(host, { client = agent, html, choices = [], button = keys.allow } = {}) {
  const opening = client.call("tabs_open", s.pageOn(host, html));
  const asked = await dialog();
  if (choices.length > 0) await asked.press(...choices);
  await asked.answer(button);
  const { tabId } = await opening;
  await client.call("page_wait", { tabId, selector: "h1" });
  return tabId;
}

async function restart(env) {
  await s.app.stop();
  s.app = await driveApp(s.desktop, s.place, { env });
  await until(async () => (await s.place.json("status")).browsers[0].online, { what: "the browser to reconnect" });
}

test("Allow is dead at first, and then grants this site for today", async () => {
  const start = performance.now();
  const opening = agent.call("tabs_open", s.pageOn("allow.test"));
  await (await dialog()).answer(keys.allow);
  await opening;
  assert.ok(performance.now() - start >= 700);
  const { privilege, expiresAt } = await grantOn("allow.test");
  assert.equal(privilege.class, "act");
  assert.ok(expiresAt > Date.now());
});

test("confirm_action is a dialog for a client that cannot ask its user", async () => {
  const message = `<b>Order</b> ${"three blue mugs and a cap, ".repeat(12)}for €40?`;
  const confirming = agent.call("confirm_action", { message });
  await (await dialog()).clickAllow();
  assert.deepEqual(await confirming, { ok: true, confirmed: true });
  await s.desktop.noWindow(DIALOG);
  const refused = agent.fails("confirm_action", { message });
  await (await dialog()).press("Escape");
  assert.equal((await refused).code, "USER_REJECTED");
});

for (const [name, sequence] of Object.entries({ enter: ["Return"], escape: ["Escape"], close: ["alt+F4"] })) {
  test(`${name} denies`, async () => {
    const opening = agent.fails("tabs_open", s.pageOn(`${name}.test`));
    await (await dialog()).press(...sequence);
    assert.equal((await opening).code, "USER_REJECTED");
    assert.equal(await grantOn(`${name}.test`), undefined);
  });
}

test("Enter denies even with the focus on Allow, where Space allows", async () => {
  const pressOnAllow = async (host, key) => {
    const opening = agent.call("tabs_open", s.pageOn(host)).catch((error) => error);
    const asked = await dialog();
    await asked.armed();
    await asked.press("Tab", "Tab", key);
    return opening;
  };
  assert.equal((await pressOnAllow("focus-enter.test", "Return")).code, "USER_REJECTED");
  await s.desktop.noWindow(DIALOG);
  await pressOnAllow("focus-space.test", "space");
  assert.equal((await grantOn("focus-space.test")).privilege.class, "act");
});

test("Read only lets the client look, and not act", async () => {
  const tabId = await allow("read.test", { button: keys.readOnly });
  assert.match((await agent.call("page_snapshot", { tabId })).text, /Inside/);
  assert.equal((await agent.fails("page_click", { tabId, selector: "h1" })).code, "USER_REJECTED");
  assert.equal((await grantOn("read.test")).privilege.class, "read");
});

test("a waiting request shows in the tray and the window, and its notification leads to the dialog", async () => {
  const opening = agent.fails("tabs_open", s.pageOn("notice.test"));
  const asked = await dialog();
  await s.tray.shows("waiting");
  assert.ok((await s.tray.items()).some(({ label }) => /agent.*notice\.test/.test(label)));
  await s.app.window.sees("1 request waiting");

  await until(async () => (await s.desktop.notifications()) === 1);
  await s.desktop.xdotool("windowminimize", "--sync", asked.id);
  await s.desktop.noWindow(DIALOG);
  await s.desktop.exec("dunstctl", "action", 0);
  await until(asked.isOpen);
  await asked.press("Escape");
  await opening;
  await until(async () => (await s.desktop.notifications()) === 0);
});

test("twenty parallel calls share one dialog", async () => {
  const page = s.pageOn("crowd.test");
  const openings = Array.from({ length: 20 }, () => agent.call("tabs_open", page));
  const asked = await dialog();
  await s.app.window.sees("1 request waiting");
  assert.deepEqual(await s.desktop.windows(DIALOG), [asked.id]);
  await asked.answer(keys.allow);
  const tabIds = (await Promise.all(openings)).map(({ tabId }) => tabId);
  assert.equal(new Set(tabIds).size, 20);
  await agent.call("tabs_close", { tabIds });
});

test("a late Allow serves the retry of a caller that gave up", async () => {
  const page = s.pageOn("late.test");
  const patience = new AbortController();
  const opening = agent.call("tabs_open", page, { signal: patience.signal });
  const asked = await dialog();
  patience.abort();
  await assert.rejects(opening);
  await s.app.window.sees(/late\.test\s+Cancelled/);
  assert.equal(await asked.isOpen(), true);
  await asked.answer(keys.allow);
  await until(() => grantOn("late.test"));
  assert.ok((await agent.call("tabs_open", page)).tabId);
});

test("a question about one operation closes when its caller leaves, and nothing runs", async () => {
  const leaver = await s.client("leaver");
  const html = `<h1 onclick="this.textContent = 'Clicked'">Untouched</h1>`;
  const tabId = await allow("allow.test", { client: leaver, html });
  await s.app.window.click("Permissions");
  await s.app.window.type("Site", "allow.test");
  await s.app.window.select("Limit", "ask");
  await s.app.window.type("Client", "leaver");
  await s.app.window.click("Add rule");
  await s.app.window.sees("For leaver");

  const clicking = leaver.call("page_click", { tabId, selector: "h1" });
  await dialog();
  process.kill(leaver.pid, "SIGKILL");
  await assert.rejects(clicking);
  await s.desktop.noWindow(DIALOG);
  assert.match((await agent.call("page_snapshot", { tabId })).text, /Untouched/);
});

test("sending a file can be allowed once, and then always", async () => {
  const file = join(s.desktop.home, "Papers/letter.txt");
  mkdirSync(join(file, ".."));
  writeFileSync(file, "Dear all");
  const tabId = await allow("files.test", { html: "<h1>Send</h1><input type=file>" });
  const upload = () => agent.call("page_upload", { tabId, selector: "input", files: [file] });
  for (const button of [keys.allow, keys.always]) {
    const uploading = upload();
    await (await dialog()).answer(button);
    await uploading;
  }
  await upload();
  const expression = "document.querySelector('input').files[0].text()";
  assert.equal((await agent.call("page_eval", { tabId, expression })).value, "Dear all");
});

test("removing bookmarks lists what will go, and Undo in the activity list brings it back", async () => {
  const making = agent.call("bookmarks", { action: "mkdir", title: "Recipes" });
  await (await dialog()).answer(keys.always);
  const { id: folder } = await making;
  const titles = Array.from({ length: 30 }, (_, number) => `Soup ${number}`);
  for (const title of titles) await agent.call("bookmarks", { action: "add", folder, title, url: "https://a.test/" });
  const soups = async () => (await agent.call("bookmarks", { action: "search", query: "Soup" })).nodes;

  const removing = agent.call("bookmarks", { action: "remove", ids: [folder] });
  const asked = await dialog();
  await s.app.window.click("Activity");
  const [read] = await s.app.window.sees(/Read \d+ lines/);
  await s.app.window.click(read);
  await until(async () =>
    (await s.app.window.evaluate(() => document.querySelector("textarea").value)).includes("Soup 29"),
  );
  await asked.answer(keys.allow);
  await removing;
  assert.deepEqual(await soups(), []);

  await s.app.window.sees(/Search bookmarks.*Undo/s, "[role=listbox]");
  const pointAtUndo = () =>
    document.querySelector("[role=option]:has(button)").dispatchEvent(new Event("pointermove", { bubbles: true }));
  await s.app.window.evaluate(pointAtUndo);
  await agent.call("windows_list");
  await s.app.window.sees("Show new activity");
  assert.doesNotMatch(await s.app.window.text("[role=listbox]"), /List windows/);

  await s.app.window.click("Undo");
  await s.app.window.sees("Restored the bookmarks");
  const restored = await soups();
  assert.deepEqual(restored.map(({ title }) => title).sort(), titles.sort());
  assert.ok(restored.every(({ path }) => path.at(-1) === "Recipes"));
  await until(async () => !(await s.app.window.texts("[role=option] button")).includes("Undo"));
});

test("Reopen in the activity list brings back a tab that an agent closed", async () => {
  const tabId = await allow("closed.test");
  const isOpen = async () => (await agent.call("tabs_list")).tabs.some((tab) => tab.url.includes("closed.test"));
  await agent.call("tabs_close", { tabIds: [tabId] });
  assert.equal(await isOpen(), false);
  await s.app.window.sees(/List tabs.*Close a tab\s+Reopen\s+closed\.test/s, "[role=listbox]");
  await s.app.window.click("Reopen");
  await until(isOpen);
});

test("Pause in the tray ends a running call, and the window resumes", async () => {
  const tabId = await allow("pause.test");
  const expression = "document.title = 'running', new Promise(() => {})";
  const waiting = agent.fails("page_eval", { tabId, expression, timeoutMs: 60_000 });
  await until(async () => (await agent.call("tabs_list")).tabs.some((tab) => tab.title === "running"));
  await s.tray.shows("working");
  await s.tray.choose("Pause agents");
  assert.equal((await waiting).code, "PAUSED");
  assert.equal((await agent.fails("tabs_list")).code, "PAUSED");
  await s.tray.shows("paused");
  await s.app.window.click("Resume agents");
  await s.tray.item("Pause agents");
  assert.match((await agent.call("page_snapshot", { tabId })).text, /Inside/);
});

test("every site, always: it survives a restart, until it is revoked in the window", async () => {
  const trusted = await s.client("trusted");
  await allow("first.test", { client: trusted, choices: [keys.everySite, keys.always] });
  const [{ privilege, expiresAt }] = await grantsOf("trusted");
  assert.deepEqual([privilege, expiresAt], [{ class: "act", site: null }, null]);

  await restart();
  await trusted.call("tabs_open", s.pageOn("second.test"));
  await s.app.window.click("Permissions");
  await s.app.window.sees(/trusted may read and act on every site\s+Always · last used/);
  await s.app.window.click("Revoke: trusted may read and act on every site");
  await s.app.window.sees("Revoked");
  const opening = trusted.fails("tabs_open", s.pageOn("second.test"));
  await (await dialog()).press(keys.deny);
  assert.equal((await opening).code, "USER_REJECTED");
});

test("silence expires the request and closes its dialog", async () => {
  await restart({ SCTL_PROMPT_TIMEOUT_MS: "3000" });
  const opening = agent.fails("tabs_open", s.pageOn("silence.test"));
  await dialog();
  assert.equal((await opening).code, "OPERATION_EXPIRED");
  await s.desktop.noWindow(DIALOG);
  assert.equal(await grantOn("silence.test"), undefined);
});

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, before, test } from "node:test";
import { openPopup } from "../support/extension.mjs";
import { until } from "../support/stack.mjs";
import { driveApp } from "./support/app.mjs";
import { findDialog } from "./support/dialog.mjs";
import { startScene } from "./support/scene.mjs";

const HOSTILE = `<img src=x onerror="document.title='run'"><b>bold</b>`;
const [END, ARROW_DOWN] = ["\uE010", "\uE015"];

let s;
let window;
let browserName;
let agent;

before(async () => {
  s = await startScene();
  s.app = await driveApp(s.desktop, s.place);
  window = s.app.window;
  browserName = await s.finishSetup();
  agent = await s.client("agent");
});
after(() => s?.stop());

const rows = () => window.texts("[role=option]");
const policy = async () => (await s.place.json("status")).policy;

function writeAtHome(path, text) {
  const file = join(s.desktop.home, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return file;
}

test("every page says what to do while it is empty, and names each of its controls", async () => {
  const pages = {
    Browsers: "No agent is working in a tab",
    Clients: "None was found",
    Permissions: "Nothing yet",
    Settings: /Keychain\s+keys are in the system's keychain\s+OK/i,
    Activity: "Paired",
  };
  for (const [page, text] of Object.entries(pages)) {
    await window.click(page);
    await window.sees(page, "h1");
    await window.sees(text, "main");
    const controls = await window.evaluate(() => [...document.querySelectorAll("button, input, select, [tabindex]")]);
    for (const control of controls) assert.ok(await window.on(control, "computedlabel"), `a control of ${page}`);
  }
});

test("the open policy needs a confirmation", async () => {
  await window.click("Permissions");
  await window.click("Open");
  await window.click("Cancel");
  await until(() => window.property("Guarded", "checked"));
  assert.equal(await policy(), "guarded");
  await window.click("Open");
  await window.click("Stop asking");
  await until(async () => (await policy()) === "open");
});

test("a rule holds until it is removed, and a bad one is explained and kept for mending", async () => {
  await window.type("Site", "not a site");
  await window.click("Add rule");
  await window.sees(/not a site/i, "[role=alert]");
  assert.equal(await window.property("Site", "value"), "not a site");
  await window.on(await window.control("Site"), "clear", {});

  await window.type("Site", "*.bank.test");
  await window.click("Add rule");
  await window.sees("For all clients");
  assert.equal((await agent.fails("tabs_open", s.pageOn("my.bank.test"))).code, "BLOCKED");
  await window.click("Remove the rule for *.bank.test");
  await window.click("Remove");
  await window.sees("No rules yet");
  await agent.call("tabs_open", s.pageOn("my.bank.test"));
});

test("a tab in use is listed with its title as text, and Stop ends the call in it", async () => {
  const { tabId } = await agent.call("tabs_open", s.pageOn("a.test", `<title>${HOSTILE}</title><h1>Hello</h1>`));
  await agent.call("page_wait", { tabId, text: "Hello" });
  await agent.call("page_snapshot", { tabId });
  const expression = "location.hash = 'running', new Promise(() => {})";
  const waiting = agent.fails("page_eval", { tabId, expression, timeoutMs: 60_000 });
  await until(async () => (await agent.call("tabs_list")).tabs.some((tab) => tab.url.endsWith("#running")));
  await window.click("Browsers");
  await window.sees(HOSTILE);
  assert.deepEqual(await window.texts("main img, main b"), []);
  await window.click(`Stop work in ${HOSTILE}`);
  assert.equal((await waiting).code, "DEBUGGER_DETACHED");
  await window.sees("No agent is working in a tab");
});

test("the window runs no inline script and goes nowhere else", async () => {
  let requests = 0;
  const url = s.site.route("/away", (_, response) => response.end(`${++requests}`)).replace("a.test", "127.0.0.1");
  const outcome = await window.evaluate(async (url) => {
    document.head.append(Object.assign(document.createElement("script"), { text: "window.ran = true" }));
    location.href = url;
    return { ran: "ran" in window, fetched: await fetch(url, { mode: "no-cors" }).then(Boolean, () => false) };
  }, url);
  assert.deepEqual(outcome, { ran: false, fetched: false });
  await window.click("Settings");
  await window.sees("Data directory");
  assert.equal(requests, 0);
});

test("activity is filtered, searched and explained", async () => {
  await window.click("Activity");
  await window.select("Filter by outcome", "BLOCKED");
  await until(async () => (await rows()).length === 1);
  const list = await window.evaluate(() => document.querySelector("[role=listbox]"));
  await window.on(list, "value", { text: ARROW_DOWN });
  await window.sees(
    /agent\s+Operation\s+tabs_open\s+Outcome\s+BLOCKED\s+Site\s+my\.bank\.test/,
    "[aria-label=Details]",
  );
  await window.click("Close details");

  await window.type("Search activity", "nothing-like-this");
  await window.click("Clear filters");
  await window.select("Filter by client", "agent");
  await window.type("Search activity", "ban");
  await until(async () => (await rows()).length === 2 && (await rows()).every((row) => row.includes("my.bank.test")));
});

test("export saves the rows that the filters show", async () => {
  const file = join(s.desktop.home, "sctl-activity.jsonl");
  await window.click("Export JSON Lines");
  await (await findDialog(s.desktop, "Export")).answer("Return");
  const saved = () => readFileSync(file, "utf8").trim().split("\n").map(JSON.parse);
  await until(() => saved().length >= 2);
  const outcomes = saved().map((row) => row.outcome);
  assert.deepEqual(outcomes.sort(), ["BLOCKED", "ok"]);
});

test("a long log is paged, draws few rows, and holds still while it is being read", async () => {
  const busy = await s.client("busy");
  for (let call = 0; call < 450; call++) await busy.call("browsers_list");
  await window.click("Browsers");
  await window.click("Activity");
  await window.sees("busy", "[role=listbox]");
  const list = await window.evaluate(() => document.querySelector("[role=listbox]"));
  await until(async () => {
    await window.on(list, "value", { text: END });
    return (await rows()).some((row) => row.includes("Paired"));
  });
  const shown = await rows();
  assert.ok(shown.length < 50);

  await agent.call("tabs_open", s.pageOn("news.test"));
  await window.control("Show new activity");
  assert.deepEqual(await rows(), shown);
  await window.click("Show new activity");
  await window.sees("news.test", "[role=listbox]");
});

test("one click adds sctl to a client and one removes it; a broken file is left alone", async () => {
  const original = `{\n  // Mine\n  "theme": "One Dark",\n  "context_servers": {}\n}\n`;
  const zed = writeAtHome(".config/zed/settings.json", original);
  const cursor = writeAtHome(".cursor/mcp.json", "{ broken");
  await window.click("Clients");
  await window.sees(/Connected now\s+agent/);
  await window.sees(/Cursor\s+Left alone/);

  await window.click("Add to Zed");
  await window.sees(/Zed\s+Added/);
  assert.match(readFileSync(zed, "utf8"), /\/\/ Mine[\s\S]*sctl-mcp[\s\S]*compact,debug/);
  await window.select("Tools of Zed", "all");
  await until(() => readFileSync(zed, "utf8").includes('"all"'));
  await window.click("Remove from Zed");
  await window.control("Add to Zed");
  assert.match(readFileSync(zed, "utf8"), /\/\/ Mine\n {2}"theme": "One Dark"/);
  assert.doesNotMatch(readFileSync(zed, "utf8"), /sctl/);
  assert.equal(readFileSync(cursor, "utf8"), "{ broken");
});

test("settings change start at login and retention, and clear the log after asking", async () => {
  await window.click("Settings");
  await window.click("Start at login");
  await until(async () => !(await s.tray.item("Start at login")).ticked);

  await window.select("Keep activity for", "30");
  await window.click("Cancel");
  await until(async () => (await window.property("Keep activity for", "value")) === "90");
  await window.select("Keep activity for", "7");
  await window.click("Delete older activity");
  await window.click("Clear activity");
  await window.click("Clear");
  await window.sees("Cleared the activity log");
  await window.click("Activity");
  await window.sees("Cleared", "[role=listbox]");
  assert.equal((await rows()).length, 1);
  await window.click("Settings");
  assert.equal(await window.property("Keep activity for", "value"), "7");
});

test("a browser is renamed and forgotten, and pairing closes with its page", async () => {
  await s.tray.choose(`${browserName}: connected`);
  await window.click(`Rename ${browserName}`);
  await window.on(await window.control("New name"), "clear", {});
  await window.type("New name", "work");
  await window.click("Save");
  await s.tray.item("work: connected");

  await window.click("Forget work");
  await window.click("Forget");
  await window.sees("No browser is paired");
  assert.equal((await agent.fails("tabs_list")).code, "NO_BROWSER_CONNECTED");

  const codeFile = join(s.place.dataDir, "browser-extension/pairing.json");
  await s.tray.choose("Pair a browser…");
  await until(() => existsSync(codeFile));
  await window.click("Cancel");
  await until(() => !existsSync(codeFile), { what: "pairing to close with its page" });
});

test("the code in the window pairs a browser when it is typed into the popup", async () => {
  await window.click("Pair a browser");
  // The window can show the last test's code until it hears that that one is void.
  const code = await until(
    () => JSON.parse(readFileSync(join(s.place.dataDir, "browser-extension/pairing.json"))).code,
  );
  await window.sees(new RegExp(`${code}\\s+New code in`));
  const popup = await openPopup(s.browser);
  await until(() => popup.evaluate('document.getElementById("code").checkVisibility()'));
  await popup.evaluate(`document.getElementById("code").value = "${code}"; document.getElementById("pair").click()`);
  await window.sees("Online");
  assert.ok((await agent.call("tabs_list")).tabs.length > 0);
});

// Calls every operation on a page that echoes its password everywhere, and searches all that sctl says or keeps. The
// sample calls are those of tests/trust, where a test fails until a new operation has one.
import assert from "node:assert/strict";
import { test } from "node:test";
import { flowFile, sctl } from "../flows/support.mjs";
import { inWorker } from "../support/extension.mjs";
import { startSite, temporaryDirectory, until } from "../support/stack.mjs";
import { connectControl } from "../trust/control.mjs";
import { dataTools } from "../trust/data-operations.mjs";
import { commands, tools } from "../trust/operations.mjs";
import { ECHO_PAGE, FRAME_PAGE, leakingFiles, leaks } from "./echo.mjs";
import { FILLED, PASSWORD, startVaultStack } from "./support.mjs";

/** These would keep the calls after them from the page. */
const UNDO = { debug_start: ["debug_stop", { all: true }], browser_open: ["browser_close", {}] };
const destroys = ([, args]) => args.confirm === true || args.action === "windows-close";

/** What the samples leave out, since their page has no secret. */
const probes = ({ tabId }) => [
  ["page_click", { tabId, selector: "#show" }],
  ["page_snapshot", { tabId, urls: true }],
  ["page_snapshot", { tabId, detail: "outline" }],
  ["page_snapshot", { tabId, diff: true }],
  ["page_select", { tabId, selector: "#choice", values: ["none"] }],
  ["page_eval", { tabId, expression: "[...sessionStorage.key1].join('|')" }],
  ["cdp_send", { tabId, method: "Page.getNavigationHistory" }],
  ["page_click", { tabId, selector: "#named" }],
  ["compile_flow", { tabId, steps: [{ action: "click", name: "No such button" }] }],
  ["page_click", { tabId, selector: "#alert" }],
  ["page_dialog", { tabId, action: "dismiss" }],
];

/** Gives the names of the places where the password was found. `enter` puts it into a tab. */
async function search(t, enter) {
  const s = await startVaultStack({ env: { SCTL_CHROME: "/no/managed/browser" } });
  t.after(() => s.stop());
  s.site.route("/frame", (_, response) => response.setHeader("content-type", "text/html").end(FRAME_PAGE));
  s.site.route("/collect", (_, response) => response.end(PASSWORD));
  await s.browser.cdp.send("Browser.setDownloadBehavior", {
    behavior: "allow",
    downloadPath: temporaryDirectory("downloads"),
  });
  const [found, called] = [new Set(), new Set()];
  const look = (place, said) => leaks(JSON.stringify(said) ?? "") && found.add(place);
  s.client.mcp.fallbackNotificationHandler = async (notification) => look("notifications", notification);

  let tab;
  async function plant() {
    tab = await s.signInTab(ECHO_PAGE);
    await enter(s, tab);
    await until(async () => (await inWorker(s.browser, "chrome.downloads.search({ state: 'complete' })")).length > 0);
    tab.windowId = (await inWorker(s.browser, `chrome.tabs.get(${tab.tabId})`)).windowId;
  }

  async function call(name, args) {
    // Nobody answers here, so a call that begins to wait for the person is given up.
    const asking = new AbortController();
    const onprogress = (progress) => {
      look("notifications", progress);
      if (/person/.test(progress.message)) asking.abort();
    };
    const reply = s.client.mcp.callTool({ name, arguments: args }, undefined, { signal: asking.signal, onprogress });
    const { content = [] } = await reply.catch((error) => ({ content: [{ type: "text", text: error.message }] }));
    called.add(name);
    look(
      name,
      content.filter(({ type }) => type !== "image"),
    );
    if (content.some(({ type }) => type === "image")) found.add("pictures");
    return content.map(({ text }) => text).join("\n");
  }

  async function readResources() {
    if (!s.client.mcp.getServerCapabilities().resources) return;
    for (const { uri } of (await s.client.mcp.listResources()).resources) {
      const { contents } = await s.client.mcp
        .readResource({ uri })
        .catch((error) => ({ contents: [{ text: error.message }] }));
      look(
        "resources",
        contents.map(({ text }) => text),
      );
    }
  }

  const samples = () => [probes(tab), ...[tools(tab), dataTools(tab)].flatMap(Object.values)].flat();
  await plant();
  // What deletes data comes last, so that the lists still have the password to show.
  for (const deleting of [false, true]) {
    for (const index of samples().keys()) {
      const sample = samples()[index];
      if (destroys(sample) !== deleting || sample[1].action === "windows-close") continue;
      await call(...sample);
      if (sample[0] in UNDO) await call(...UNDO[sample[0]]);
      if (/Key|^DIALOG_OPEN/m.test(await call("page_snapshot", { tabId: tab.tabId, query: "Key" }))) continue;
      // The call has closed the tab, or taken it from agents. The browser still has its traces.
      await s.closeByHand(tab).catch(() => {});
      for (const name of ["recently_closed", "downloads", "cookies"]) await call(name, { action: "list" });
      await call("history", { action: "search" });
      await readResources();
      await plant();
    }
    await readResources();
  }
  const listed = (await s.client.mcp.listTools()).tools.map(({ name }) => name);
  for (const name of listed.filter((name) => !called.has(name))) found.add(`${name}, which has no sample call`);

  const control = await connectControl(s.daemon);
  const audit = async () => look("audit", await control.call("audit", { limit: 1000 }));
  await audit();
  const { Ok } = await control.call("tabs_list", {});
  const { holder, tainted } = Ok.json.tabs.find(({ tabId }) => tabId === tab.tabId);
  for (const [name, args] of Object.entries(commands({ site: "unrelated.test", browser: "none" }))) {
    // The first would wait for a browser to pair, and only a taint keeps the second from ending the daemon.
    if (name === "connect_accept" || (name === "stop" && !tainted)) continue;
    // Those that work on a tab are aimed at this one. The others refuse these arguments.
    look(name, await control.call(name, { ...args, tabId: tab.tabId, agentId: holder?.owner }));
    look(name, await control.call(name, args));
  }
  control.close();

  const stored = `Promise.all(["local", "session", "sync"].map((area) => chrome.storage[area].get()))`;
  look("extension storage", await inWorker(s.browser, stored));
  look("stderr", [s.daemon.log(), s.client.log()]);
  await s.daemon.stop();
  for (const file of leakingFiles(s.daemon.dataDir)) found.add(file.replace(/-wal$/, ""));
  return [...found];
}

test("a filled password is found nowhere", async (t) => {
  const fill = async (s, tab) => assert.deepEqual(await s.fill(tab, "password", "#pass", PASSWORD), FILLED);
  assert.deepEqual(await search(t, fill), []);
});

test("the control: a password that is typed without protection is found all over", async (t) => {
  const found = await search(t, (s, { tabId }) => s.call("page_fill", { tabId, selector: "#pass", text: PASSWORD }));
  const expected = [
    ...["page_snapshot", "page_read", "page_click", "page_select", "page_eval", "cdp_send", "pictures"],
    ...["debug_console", "debug_network", "tabs_list", "history", "recently_closed", "cookies", "downloads"],
    ...["audit", "sctl.db"],
  ];
  assert.deepEqual(
    expected.filter((place) => !found.includes(place)),
    [],
  );
});

test("the reports of a failed flow have the password only if a step typed it as plain text", async (t) => {
  const site = await startSite();
  t.after(() => site.stop());
  async function leakingReports(step) {
    const steps = [
      { action: "navigate", url: site.page(ECHO_PAGE, { host: "localhost" }), expectUrl: "/page" },
      { name: "Key", ...step },
      { action: "click", name: "Show", expectUrl: "/never" },
    ];
    const [cwd, env] = [temporaryDirectory("reports"), { KEY: PASSWORD, SCTL_EXPECT_MS: "0" }];
    const options = ["--report", "run.json", "--junit", "run.xml", "--secret-env", "shop.password=KEY"];
    const { stdout, stderr } = await sctl(["run", flowFile({ steps }), ...options], { cwd, env });
    assert.match(stderr, /step 3 click/);
    return [...leakingFiles(cwd), ...(leaks(stdout + stderr) ? ["output"] : [])].sort();
  }
  assert.deepEqual(await leakingReports({ action: "secret", login: "shop", field: "password" }), []);
  assert.deepEqual(await leakingReports({ action: "fill", text: PASSWORD }), ["output", "run.json", "run.xml"]);
});

// The tools and the guard in a managed browser, through `sctl mcp --standalone`.
import assert from "node:assert/strict";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { startDaemon, startSite, temporaryDirectory, until } from "../support/stack.mjs";
import { PAGE, SECRET, tools } from "../trust/operations.mjs";
import { profileOf, startStandalone } from "./support.mjs";

const cwd = temporaryDirectory("work");
let site;
let daemon;
let s;
before(async () => {
  [site, daemon] = await Promise.all([startSite(), startDaemon()]);
  s = await startStandalone({ cwd, dataDir: daemon.dataDir });
});
after(() => Promise.all([s, site, daemon].map((part) => part?.stop())));

const goto = (url) => s.call("page_navigate", { action: "goto", url });
const show = (html, options) => goto(site.page(html, options));
const value = async (expression) => (await s.call("page_eval", { expression })).value;
const tabIds = async () => (await s.call("tabs_list")).tabs.map(({ tabId }) => tabId);

test("the browser starts at the first call that needs one, with one tab of 1280×800", async () => {
  assert.deepEqual(await s.call("browser_status"), { open: false, others: [], orphans: [], closed: [] });
  assert.deepEqual((await s.call("browsers_list")).browsers, []);
  const { tabId } = await show("<h1>Hello</h1>");
  assert.deepEqual(await tabIds(), [tabId]);
  assert.deepEqual(await value("[innerWidth, innerHeight]"), [1280, 800]);

  const { open, mine } = await s.call("browser_open");
  assert.deepEqual([open, mine.ownerPid, mine.headed, mine.status], [true, s.pid, false, "running"]);
  await until(async () => (await s.call("browser_status")).mine.tabs[0].site === "a.test");
  const [listed] = (await s.call("browsers_list")).browsers;
  assert.deepEqual([listed.id, listed.online, listed.managed], [mine.id, true, true]);
  assert.match((await s.fails("tabs_close", { tabIds: [tabId] })).message, /last tab.*browser_close/);
});

test("every page, tab and debug tool works, and nobody is asked", async () => {
  const url = site.page(PAGE);
  const { tabId } = await s.call("tabs_open", { url });
  await s.call("page_wait", { text: SECRET });
  const { reads, acts, opens, lists } = tools({ tabId, url });
  const closing = acts.find(([name]) => name === "tabs_close");
  const isOfThisTest = ([name]) => /^(page|tabs|windows|debug|cdp_send)/.test(name) && name !== "page_handoff";
  for (const [name, args] of [...reads, ...acts, ...lists].filter(isOfThisTest).filter((call) => call !== closing)) {
    if (name === "page_dialog") await s.call("page_eval", { expression: "void setTimeout(alert)" }).catch(() => {});
    if (name === "page_upload") args.files = [write("upload.txt")];
    if (name === "debug_request") args.id = (await s.call("debug_network")).records[0].id;
    await until(() => s.call(name, args), { what: name, timeout: name === "page_dialog" ? 30_000 : 0 });
  }
  for (const call of [...opens, closing]) await s.call(...call);
  const [first, ...others] = await tabIds();
  await s.call("tabs_close", { tabIds: others });
  await s.call("tabs_activate", { tabId: first });
});

function write(name, folder = cwd) {
  writeFileSync(join(folder, name), "<p>On the disk</p>");
  return join(folder, name);
}

test("frames of other sites, new tabs, downloads and broken characters cross the pipe", async () => {
  const frame = site.page(`<button onclick="this.textContent = 'Pressed'">Inside</button>`, { host: "b.test" });
  site.route("/report", (_, response) =>
    response.writeHead(200, { "content-disposition": "attachment; filename=report.txt" }).end("figures"),
  );
  const { tabId } = await show(`<iframe src="${frame}"></iframe><a id=new href="${frame}" target=_blank>New</a>
    <a id=file href=/report download>File</a><script>console.log("half \\ud83d")</script>`);
  await s.call("page_click", { name: "Inside" });
  assert.match((await s.call("page_snapshot")).text, /button "Pressed"/);
  assert.equal((await s.call("debug_console", { text: "half" })).records[0].text, "half \ufffd");

  const folder = join(profileOf((await s.call("browser_status")).mine.chromePid), "Downloads");
  for (const name of ["report.txt", "report (1).txt"]) {
    assert.match((await s.call("page_click", { selector: "#file" })).download.filename, /report.*\.txt$/);
    await until(() => readFileSync(join(folder, name), "utf8") === "figures");
  }

  const opened = [];
  for (const button of ["left", "middle"]) {
    opened.push((await s.call("page_click", { tabId, selector: "#new", button })).newTabId);
  }
  assert.deepEqual(await tabIds(), [tabId, ...opened]);
  await s.call("tabs_close", { tabIds: opened });
});

test("windows open, change state and close; what only an extension can do says so", async () => {
  const [tabId] = await tabIds();
  const manage = (action, args) => s.call("tabs_manage", { action, ...args });
  const { windowId } = await manage("windows-open", { urls: [site.page("one"), site.page("two")] });
  await manage("windows-state", { windowId, state: "maximized" });
  const window = (await s.call("windows_list")).windows.find((window) => window.windowId === windowId);
  assert.deepEqual(window, { windowId, focused: true, state: "maximized", tabCount: 2 });
  await manage("windows-close", { windowIds: [windowId] });
  await manage("reload", { tabIds: [tabId] });
  await s.call("tabs_close", { tabIds: [(await manage("duplicate", { tabId })).tabId] });
  assert.deepEqual(await tabIds(), [tabId]);
  assert.equal((await s.fails("tabs_list", { windowId })).code, "NOT_FOUND");
  assert.equal((await s.fails("page_snapshot", { tabId: 9999 })).code, "NOT_FOUND");
  assert.equal((await s.fails("bookmarks", { action: "list" })).code, "UNSUPPORTED");
});

test("files under the working directory are allowed, and no others", async () => {
  const outside = write("secret.html", temporaryDirectory("outside"));
  symlinkSync(outside, join(cwd, "link.html"));
  await goto(pathToFileURL(write("page.html")).href);
  assert.match((await s.call("page_snapshot")).text, /On the disk/);
  await show("<input type=file>");
  for (const file of [outside, join(cwd, "link.html")]) {
    for (const call of [
      ["page_navigate", { action: "goto", url: pathToFileURL(file).href }],
      ["page_upload", { selector: "input", files: [file] }],
      ["cdp_send", { method: "Page.navigate", params: { url: pathToFileURL(file).href } }],
      ["cdp_send", { method: "DOM.setFileInputFiles", params: { files: [file], nodeId: 1 } }],
    ]) {
      const { code, message } = await s.fails(...call);
      assert.equal(code, "BLOCKED", message);
    }
  }
});

test("neither the browser's own pages nor its browser-wide commands are within reach", async () => {
  assert.equal((await s.fails("tabs_open", { url: "chrome://settings" })).code, "PAGE_NOT_AUTOMATABLE");
  for (const method of ["Browser.close", "Target.createTarget", "SystemInfo.getInfo"]) {
    assert.equal((await s.fails("cdp_send", { method, params: { url: "about:blank" } })).code, "INVALID_REQUEST");
  }
  assert.equal((await s.call("browser_status")).open, true);
});

test("the person's rules and Pause reach a standalone server, whose calls are in their log", async () => {
  await show(PAGE, { host: "bank.test" });
  await daemon.json("rules", "block", "bank.test");
  await until(async () => (await s.fails("page_snapshot")).code === "BLOCKED");
  assert.doesNotMatch(JSON.stringify([await s.call("tabs_list"), await s.call("browser_status")]), /bank|balance/);
  await show("elsewhere");

  await daemon.json("pause");
  await until(async () => (await s.fails("page_snapshot")).code === "PAUSED");
  assert.equal((await s.fails("browser_open")).code, "PAUSED");
  await daemon.json("resume");
  await until(() => s.call("page_snapshot"));
  assert.match((await daemon.cli("audit", "--site", "bank.test")).stdout, /test-client/);
});

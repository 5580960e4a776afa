// Rules and Pause under the open policy, where nothing else stands in an agent's way.
import assert from "node:assert/strict";
import { linkSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { extensionUrl, inWorker, openPage } from "../support/extension.mjs";
import { startClient, startDaemon, startStack, temporaryDirectory, until } from "../support/stack.mjs";
import { dataTools, plant } from "./data-operations.mjs";
import { PAGE, SECRET, tools } from "./operations.mjs";

let s;
let touches = 0;
before(async () => {
  s = await startStack();
  s.site.route("/touched", (_, response) => response.end(String(++touches)));
});
after(() => s.stop());

/** A tab that the person opened. */
async function personsTab(host, html = PAGE) {
  const url = s.site.page(html, { host });
  await (await openPage(s.browser, url, { background: true })).detach();
  const { tabs } = await s.call("tabs_list");
  return tabs.find((tab) => tab.url === url);
}

const block = (site, ...flags) => s.daemon.json("rules", "block", site, ...flags);

async function assertAllFail(calls, code) {
  for (const [name, args] of calls) {
    const failure = await s.fails(name, args);
    assert.equal(failure.code, code, `${name}: ${failure.message}`);
    assert.ok(!failure.message.includes(SECRET), name);
  }
}

test("the table has a call of every tool, and of every action of a domain tool", async () => {
  const calls = [tools({}), dataTools({})].flatMap((groups) => Object.values(groups).flat());
  const domainTools = new Set(Object.values(dataTools({})).flatMap((group) => group.map(([name]) => name)));
  const tried = calls.map(([name, { action }]) => (domainTools.has(name) ? `${name} ${action}` : name));
  const listed = (await s.client.mcp.listTools()).tools.flatMap(({ name, inputSchema }) =>
    domainTools.has(name) ? inputSchema.properties.action.enum.map((action) => `${name} ${action}`) : [name],
  );
  assert.deepEqual([...new Set(tried)].sort(), listed.sort());
});

test("no domain tool shows or changes what the browser holds about a blocked site", async () => {
  const tab = await personsTab("my.savings.test");
  const planted = await inWorker(s.browser, plant(tab.url));
  await block("my.savings.test");
  const { refused, unknown, clean } = dataTools({ ...tab, ...planted });
  await assertAllFail(refused, "BLOCKED");
  await assertAllFail(unknown, "NOT_FOUND");
  for (const [name, args] of clean) {
    assert.doesNotMatch(JSON.stringify(await s.call(name, args)), /savings|marked|balance/, `${name} ${args.action}`);
  }
  assert.equal((await inWorker(s.browser, "chrome.cookies.getAll({})")).length, 2);
});

for (const attached of [false, true]) {
  test(`no tool gets past a blocked site, in a tab that is ${attached ? "" : "not "}attached`, async () => {
    const host = `blocked-${attached}.test`;
    const tab = await personsTab(host);
    if (attached) await s.call("page_snapshot", { tabId: tab.tabId });
    await block(host);
    const { reads, acts, opens, lists, assisted } = tools(tab);
    const leaves = [["page_navigate", { tabId: tab.tabId, action: "goto", url: s.site.page("elsewhere") }]];
    await assertAllFail([...reads, ...acts, ...opens, ...leaves, ...assisted], "BLOCKED");
    assert.match((await s.fails(...reads[0])).message, new RegExp(`${host}: blocked`));
    for (const [name, args] of lists) assert.ok(!JSON.stringify(await s.call(name, args)).includes(host), name);
    const listed = (await s.call("tabs_list")).tabs.find(({ tabId }) => tabId === tab.tabId);
    assert.deepEqual([listed.title, listed.url, listed.blocked], ["", "", true]);
    assert.equal(touches, 0);
  });
}

test("a read-only site can be read by every tool and changed by none", async () => {
  const tab = await personsTab("read-only.test");
  await s.daemon.json("rules", "read-only", "read-only.test");
  const { reads, acts, opens } = tools(tab);
  await assertAllFail(acts, "BLOCKED");
  for (const [name, args] of [...reads, ...opens]) await s.call(name, args);
  assert.equal(touches, 0);
});

test("a rule for one client leaves the others alone", async () => {
  const { tabId } = await personsTab("one-client.test");
  await block("one-client.test", "--client", "test-client");
  assert.equal((await s.fails("page_snapshot", { tabId })).code, "BLOCKED");
  const other = await startClient({ daemon: s.daemon, name: "other" });
  assert.match((await other.call("page_snapshot", { tabId }).finally(other.stop)).text, new RegExp(SECRET));
});

test("a rule knows its site however the URL is spelled", async () => {
  await Promise.all(["bank.test", "*.corp.test", "bücher.test"].map((site) => block(site)));
  const { port } = s.site;
  for (const [host, blocked] of [
    [`bank.test:${port}`, true],
    ["bank.test:9", true],
    [`WWW.Bank.test.:${port}`, true],
    [`a.test@bank.test:${port}`, true],
    [`bank.test@a.test:${port}`, false],
    [`pay.bank.test:${port}`, false],
    [`corp.test:${port}`, true],
    [`mail.eu.corp.test:${port}`, true],
    [`notcorp.test:${port}`, false],
    [`xn--bcher-kva.test:${port}`, true],
    [`BÜCHER.test:${port}`, true],
    [`bucher.test:${port}`, false],
  ]) {
    const opened = s.call("tabs_open", { url: `http://${host}/`, background: true });
    const outcome = await opened.then(({ tabId }) => s.call("tabs_close", { tabIds: [tabId] })).catch((error) => error);
    assert.equal(outcome.code, blocked ? "BLOCKED" : undefined, host);
  }
});

test("a redirect or a click that ends on a blocked site gives its origin and nothing else", async () => {
  await block("landing.test");
  const landing = `${s.site.page(PAGE, { host: "landing.test" })}?token=${SECRET}`;
  const redirect = s.site.route("/redirect", (_, response) => response.writeHead(302, { location: landing }).end());
  const tabId = await s.open(`<a href="${redirect}">Go</a>`);
  for (const [name, args] of [
    ["page_click", { selector: "a" }],
    ["page_navigate", { action: "goto", url: redirect }],
  ]) {
    const result = await s.call(name, { tabId, ...args });
    assert.deepEqual([result.url, result.navigated], [new URL(landing).origin, true]);
    assert.ok(!JSON.stringify(result).includes(SECRET));
    assert.equal((await s.fails("page_snapshot", { tabId })).code, "BLOCKED");
  }
  await assertAllFail([["page_read", { url: redirect }]], "BLOCKED");
});

test("a call that waits does not follow the page onto a blocked site", async () => {
  await block("later.test");
  const next = JSON.stringify(s.site.page(PAGE, { host: "later.test" }));
  for (const [name, args] of [
    ["page_click", { selector: "#button" }],
    ["page_wait", { text: SECRET }],
  ]) {
    const tabId = await s.open(`<script>onload = () => setTimeout(() => (location = ${next}), 700)</script>`);
    await assertAllFail([[name, { tabId, ...args }]], "BLOCKED");
  }
  assert.equal(touches, 0);
});

test("a blocked site's frames, and the frames that it makes, are neither seen nor touched", async () => {
  const nested = `<iframe srcdoc="${SECRET}"></iframe><iframe src="data:text/html,${SECRET}"></iframe>`;
  const inner = s.site.page(`${nested}${PAGE}`, { host: "framed.test" });
  const tabId = await s.open(`<p>outer</p><iframe src="${inner}" width="900" height="500"></iframe>`);
  const before = (await s.call("page_snapshot", { tabId })).text;
  assert.equal(before.split(SECRET).length - 1, 3, before);
  const ref = /button "Pay".*\[ref=(e\d+)\]/.exec(before)[1];
  await s.call("page_eval", { tabId, ref, expression: "(button) => button.focus()" });

  await block("framed.test");
  for (const name of ["page_snapshot", "page_read"]) {
    const { text } = await s.call(name, { tabId });
    assert.ok(text.includes("outer") && !text.includes(SECRET), text);
  }
  await assertAllFail(
    [
      ["page_click", { tabId, ref }],
      ["page_click", { tabId, x: 800, y: 400 }],
      ["page_press", { tabId, key: "Enter" }],
      ["page_eval", { tabId, ref, expression: "(button) => button.ownerDocument.title" }],
      ["page_snapshot", { tabId, root: ref }],
      ["page_screenshot", { tabId, ref }],
    ],
    "BLOCKED",
  );
  assert.equal(touches, 0);
});

test("blob: and about:blank tabs count as the site that made them", async () => {
  const tabId = await s.open(
    `<button id="blob" onclick="window.open(self.URL.createObjectURL(new Blob(['${SECRET}'], { type: 'text/html' })))">blob</button>
     <button id="blank" onclick="const page = window.open().document; page.title = page.body.textContent = '${SECRET}'">blank</button>`,
    { host: "maker.test" },
  );
  const made = [];
  for (const selector of ["#blob", "#blank"]) made.push((await s.call("page_click", { tabId, selector })).newTabId);
  await block("maker.test");
  await assertAllFail(
    made.map((tabId) => ["page_snapshot", { tabId }]),
    "BLOCKED",
  );
  const listed = (await s.call("tabs_list")).tabs.filter((tab) => made.includes(tab.tabId));
  assert.deepEqual(
    listed.map(({ title, url }) => title + url),
    ["", ""],
  );
});

test("no policy opens our extension's pages or the data directory", async () => {
  const popup = await extensionUrl(s.browser, "popup.html");
  const tabId = await s.open(PAGE);
  const folder = temporaryDirectory("links");
  const token = join(s.daemon.dataDir, "control.token");
  const files = [token, join(folder, "soft"), join(folder, "hard"), join(folder, "dir", "sctl.db")];
  symlinkSync(token, files[1]);
  linkSync(token, files[2]);
  symlinkSync(s.daemon.dataDir, join(folder, "dir"));
  for (const url of [popup, ...files.map((file) => pathToFileURL(file).href)]) {
    const calls = [
      ["tabs_open", { url }],
      ["page_read", { url }],
      ["page_navigate", { tabId, action: "goto", url }],
    ];
    await assertAllFail(calls, "BLOCKED");
  }
  await assertAllFail(
    files.map((file) => ["page_upload", { tabId, selector: "#file", files: [file] }]),
    "BLOCKED",
  );

  writeFileSync(join(folder, "wrapper.html"), `<p>wrapper</p><iframe src="${pathToFileURL(token)}"></iframe>`);
  await s.call("page_navigate", { tabId, action: "goto", url: pathToFileURL(join(folder, "wrapper.html")).href });
  assert.doesNotMatch((await s.call("page_snapshot", { tabId })).text, /[0-9a-f]{64}/);

  await (await openPage(s.browser, popup, { background: true })).detach();
  const own = (await s.call("tabs_list")).tabs.find(({ url }) => url === popup);
  await assertAllFail([["page_eval", { tabId: own.tabId, expression: "1" }]], "PAGE_NOT_AUTOMATABLE");
});

test("Pause ends running calls, lets go of tabs, stops every tool, and survives a restart", async () => {
  const tab = await personsTab("paused.test");
  const isAttached = async () =>
    (await s.browser.cdp.send("Target.getTargets")).targetInfos.find(({ url }) => url === tab.url).attached;
  const running = s.fails("page_wait", { tabId: tab.tabId, text: "never", timeoutMs: 60_000 });
  await until(isAttached);
  await s.daemon.json("pause");
  assert.equal((await running).code, "PAUSED");
  await until(async () => !(await isAttached()));

  const { local, ...others } = { ...tools(tab), ...dataTools({ ...tab, bookmark: "9", download: 9, closed: "9" }) };
  await assertAllFail(Object.values(others).flat(), "PAUSED");
  await s.daemon.stop("SIGKILL");
  s.daemon = await startDaemon(s.daemon);
  await until(async () => (await s.call(...local[0])).browsers[0].online);
  await assertAllFail(Object.values(others).flat(), "PAUSED");

  // Nobody has ever relied on being asked here, so the command line may resume. The rules are still there.
  await s.daemon.json("resume");
  await s.call("page_snapshot", { tabId: tab.tabId });
  assert.equal((await s.fails("tabs_open", { url: "http://bank.test/" })).code, "BLOCKED");
  assert.equal(touches, 0);
});

// The URLs, the HTTP checks, and what each event does to the endpoint and its client.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { extensionUrl, inWorker } from "../support/extension.mjs";
import { startBrowser, startClient, startDaemon, startPairedBrowser, startStack, until } from "../support/stack.mjs";
import { connect, connectRaw, tidy, untilFree } from "./support.mjs";

const HOUR = 3_600_000;

let s;
before(async () => {
  s = await startStack();
});
after(() => s?.stop());

async function statusOf(url, headers) {
  const [response] = await once(get(url, { headers, agent: false }), "response");
  return response.resume().statusCode;
}
const refusalOf = (url, options) => connectRaw(url, options).then(assert.fail, (error) => error);
const untilOnline = (online = true) =>
  until(async () => (await s.call("browsers_list")).browsers.every((browser) => browser.online === online));
const attachedTabs = async () => (await s.call("debug_status")).tabs.map(({ tabId }) => tabId);

async function restart(env) {
  await s.daemon.stop();
  s.daemon = await startDaemon({ ...s.daemon, env });
  await untilOnline();
}

test("the command line creates, shows and closes the browser's one endpoint", async () => {
  const browser = { id: s.browser.info.id, name: s.browser.info.name };
  assert.deepEqual(await s.daemon.json("cdp", "status"), { browser });
  assert.match((await s.cli("cdp", "status")).stdout, /has no CDP endpoint/);

  const began = Date.now();
  const { httpUrl, wsUrl, expiresAt, ...rest } = await s.daemon.json("cdp", "endpoint");
  assert.deepEqual(rest, { browser, clientConnected: false });
  assert.match(httpUrl, new RegExp(`^http://${s.daemon.address}/cdp/[0-9a-f]{32}$`));
  assert.match(wsUrl, new RegExp(`^${httpUrl.replace("http", "ws")}/devtools/browser/\\w+$`));
  assert.ok(Date.parse(expiresAt) >= began + HOUR && Date.parse(expiresAt) <= Date.now() + HOUR);
  assert.deepEqual(await s.call("cdp_endpoint"), { httpUrl, wsUrl, expiresAt, ...rest });
  const { stdout } = await s.cli("cdp", "status");
  assert.match(
    stdout,
    new RegExp(`Playwright: +${httpUrl}\nPuppeteer: +${wsUrl}\nClient: +not connected\nExpires: +\\d`),
  );

  const client = await connectRaw(wsUrl);
  const busy = await s.call("cdp_endpoint");
  assert.ok(busy.clientConnected && Date.parse(busy.connectedAt) >= began && !("expiresAt" in busy));
  assert.match((await s.cli("cdp", "close")).stdout, /^Closed the CDP endpoint/);
  assert.deepEqual(await attachedTabs(), []);
  assert.equal(await client.closed, 1001);
  assert.equal((await refusalOf(wsUrl)).status, 404);
  assert.deepEqual(await s.call("cdp_close"), { browser, closed: false });
  assert.notEqual((await s.call("cdp_endpoint")).httpUrl, httpUrl);
});

test("json/version describes the real browser", async () => {
  const { httpUrl, wsUrl } = await s.call("cdp_endpoint");
  const expected = {
    Browser: s.browser.product,
    "Protocol-Version": "1.3",
    "User-Agent": await inWorker(s.browser, "navigator.userAgent"),
    webSocketDebuggerUrl: wsUrl,
  };
  for (const end of ["", "/"]) assert.deepEqual(await (await fetch(`${httpUrl}/json/version${end}`)).json(), expected);
});

test("the HTTP checks come in order, and a refused request leaves sctl's own tabs attached", async (t) => {
  const tabId = await s.open("<p>In use");
  const { httpUrl, wsUrl } = await s.call("cdp_endpoint");
  const [version, plain] = [`${httpUrl}/json/version`, wsUrl.replace("ws", "http")];
  const wrong = (url) => url.replace(/\/cdp\/./, "/cdp/x");
  const extension = (await extensionUrl(s.browser, "")).match(/^.*?:\/\/\w+/)[0];
  for (const [url, headers, status] of [
    [version, { host: "rebound.test" }, 403],
    [wrong(version), { host: "rebound.test" }, 403],
    [version, { host: "localhost:1" }, 200],
    [version, { origin: "http://a.test" }, 403],
    [wrong(version), { origin: extension }, 403],
    [wrong(version), {}, 404],
    [wrong(plain), {}, 404],
    [`${plain}0`, {}, 404],
    [`${httpUrl}/json/list`, {}, 404],
    [httpUrl, {}, 404],
    [plain, {}, 400],
  ]) {
    assert.equal(await statusOf(url, headers), status, `${url} ${JSON.stringify(headers)}`);
  }
  assert.equal((await refusalOf(wsUrl, { origin: extension })).status, 403);
  const bodies = [wrong(wsUrl), `${wsUrl}0`].map(async (url) => (await refusalOf(url)).message);
  assert.equal(await bodies[0], await bodies[1]);
  assert.ok((await attachedTabs()).includes(tabId));

  await connect(s, t);
  assert.equal(await statusOf(plain), 400);
  assert.equal((await refusalOf(wsUrl)).status, 409);
});

test("a client ends sctl's calls on tabs and keeps them out until it leaves; other tools go on", async (t) => {
  const tabId = await s.open("<title>Shared</title>");
  const began = new Promise((resolve) => s.site.route("/began", (_, response) => resolve(response.end())));
  const expression = "fetch('/began').then(() => new Promise(() => {}))";
  const running = s.fails("page_eval", { tabId, expression, timeoutMs: 60_000 });
  await began;
  const client = await connect(s, t);
  assert.equal((await running).code, "ENDPOINT_CONNECTED");
  for (const [name, args] of [["page_snapshot"], ["debug_console"], ["cdp_send", { method: "Page.getFrameTree" }]]) {
    assert.equal((await s.fails(name, { tabId, ...args })).code, "ENDPOINT_CONNECTED", name);
  }
  assert.ok((await s.call("tabs_list")).tabs.some((tab) => tab.tabId === tabId));

  await client.close();
  assert.deepEqual(await attachedTabs(), []);
  assert.equal((await s.call("page_eval", { tabId, expression: "document.title" })).value, "Shared");
});

test("a client that vanishes has its dialog dismissed and its tab left open, and may come back", async (t) => {
  const client = await connect(s, t);
  const url = s.site.page("<title>Orphan</title>");
  const page = await client.open(url);
  await page.send("Page.enable");
  page.evaluate("window.answer = confirm('Sure?')").catch(() => {});
  await client.event("Page.javascriptDialogOpening");
  const left = Date.now();
  client.socket.terminate();
  await untilFree(s);

  const { tabId } = (await s.call("tabs_list")).tabs.find((tab) => tab.url === url);
  assert.equal((await s.call("page_eval", { tabId, expression: "answer" })).value, false);
  const { wsUrl, expiresAt } = await s.call("cdp_endpoint");
  assert.ok(Date.parse(expiresAt) >= left + HOUR);
  assert.equal(wsUrl, client.socket.url);
  assert.equal(await (await (await connectRaw(wsUrl)).attach(page.targetId)).evaluate("document.title"), "Orphan");
});

test("Browser.close is answered and closes with 1000, and what is no request closes with 1003", async (t) => {
  const client = await connect(s, t);
  assert.deepEqual(await client.send("Browser.close"), {});
  assert.equal(await client.closed, 1000);
  for (const message of ["{", "[]", `{"method": "Browser.getVersion"}`, Buffer.from("{}")]) {
    const again = await connectRaw(client.socket.url);
    again.socket.send(message);
    assert.equal(await again.closed, 1003, String(message));
  }
});

test("a client that stops reading is dropped with 1013", async (t) => {
  const client = await connect(s, t);
  const page = await client.open("about:blank");
  await page.send("Runtime.enable");
  await page.send("Runtime.addBinding", { name: "emit" });
  client.socket.pause();
  // The large events soon fill the sockets' buffers.
  const flood = `setInterval(() => {
    emit("x".repeat(500_000));
    for (let count = 0; count < 500; count++) emit("");
  }, 100)`;
  page.evaluate(flood).catch(() => {});
  await untilFree(s);
  client.socket.resume();
  assert.equal(await client.closed, 1013);
  await tidy(s);
});

test("the audit log has the visit, its sites and its commands, and no file has the secret", async (t) => {
  const client = await connect(s, t, ({ wsUrl }) => connectRaw(wsUrl, { headers: { "user-agent": "Tester/1 (x)" } }));
  const page = await client.open(s.site.page("", { host: "logged.test" }));
  await until(async () => (await client.targets()).some(({ url }) => url.includes("logged.test")));
  await page.evaluate("1");
  await client.close();
  const sent = client.heard.filter(({ id }) => id).length;
  const logged = async (operation, matches) => {
    const rows = async () => (await s.daemon.json("audit")).rows.filter((row) => row.operation === operation);
    assert.equal((await until(async () => (await rows()).find(matches))).client, "test-client");
  };
  await logged("cdp_connect", ({ summary }) => summary.includes("(Tester/1) connected"));
  await logged("cdp_visit", ({ site }) => site === "logged.test");
  await logged("cdp_disconnect", ({ summary }) => summary.includes(`(Tester/1) left after ${sent} commands; `));

  const [secret] = client.socket.url.match(/[0-9a-f]{32}/);
  await refusalOf(`${client.socket.url}0`);
  const files = readdirSync(s.daemon.dataDir, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
  for (const { parentPath, name } of files) assert.ok(!readFileSync(join(parentPath, name)).includes(secret), name);
  assert.ok(!s.daemon.log().includes(secret));
});

test("the hand-over fails with 503 while another agent holds a tab", async (t) => {
  const other = await startClient({ daemon: s.daemon, name: "other", env: { SCTL_AGENT_ID: "other" } });
  t.after(() => other.stop());
  const { wsUrl } = await s.call("cdp_endpoint");
  await other.call("tabs_open", { url: "about:blank", background: true });
  const { status, message } = await refusalOf(wsUrl);
  assert.equal(status, 503);
  assert.match(message, /^CLAIMED: .*other/);
  await other.call("tabs_release", { mine: true });
  await connect(s, t);
});

test("Pause drops the client and keeps it out until the person resumes", async (t) => {
  const client = await connect(s, t);
  await client.open("about:blank");
  await s.daemon.json("pause");
  assert.equal(await client.closed, 1001);
  const { status, message } = await refusalOf(client.socket.url);
  assert.equal(status, 503);
  assert.match(message, /^PAUSED/);
  await s.daemon.json("resume");
  await connectRaw(client.socket.url);
});

test("the endpoint outlasts its browser, which drops the client", async (t) => {
  const client = await connect(s, t);
  const { info, profile } = s.browser;
  await s.browser.stop();
  assert.equal(await client.closed, 1001);
  await untilOnline(false);
  const { httpUrl, wsUrl } = await s.daemon.json("cdp", "status", "--browser", info.id.slice(0, 6));
  assert.equal((await refusalOf(wsUrl)).status, 503);
  assert.equal(await statusOf(`${httpUrl}/json/version`), 503);
  assert.equal((await s.fails("cdp_endpoint", { browser: info.name })).code, "BROWSER_OFFLINE");

  s.browser = { info, ...(await startBrowser({ profile, extensions: [await s.daemon.install()] })) };
  await untilOnline();
  assert.equal((await (await connectRaw(wsUrl)).send("Browser.getVersion")).product, s.browser.product);
});

test("it can be closed while its browser is offline", async () => {
  await s.call("cdp_endpoint");
  const { info, profile } = s.browser;
  await s.browser.stop();
  await untilOnline(false);
  assert.equal((await s.call("cdp_close", { browser: info.name })).closed, true);
  s.browser = { info, ...(await startBrowser({ profile, extensions: [await s.daemon.install()] })) };
  await untilOnline();
  await s.call("tabs_list");
});

test("a message of over 64 MiB ends the connection", async (t) => {
  const client = await connect(s, t);
  // Only the frame's header, since a sender that is cut off in mid-frame may never read the reason.
  client.socket._socket.write(Buffer.from([0x81, 0xff, 0, 0, 0, 0, 4, 0, 0, 1, 0, 0, 0, 0]));
  assert.equal(await client.closed, 1009);
});

test("another browser is unaffected, and forgetting it ends its own endpoint", async (t) => {
  const second = await startPairedBrowser(s.daemon, { headless: true });
  t.after(() => second.stop());
  const [first, browser] = [s.browser.info.name, second.info.name];
  const client = await connectRaw((await s.call("cdp_endpoint", { browser })).wsUrl);
  const { tabId } = await s.call("tabs_open", { browser: first, url: s.site.page("") });
  assert.equal((await s.call("page_eval", { browser: first, tabId, expression: "1 + 1" })).value, 2);
  assert.equal((await s.fails("cdp_close")).code, "BROWSER_AMBIGUOUS");

  await s.daemon.json("browsers", "forget", browser);
  assert.equal(await client.closed, 1001);
  assert.equal((await refusalOf(client.socket.url)).status, 404);
});

test("the daemon's exit drops the client and revokes the URLs", async (t) => {
  const client = await connect(s, t);
  await restart({ SCTL_ENDPOINT_IDLE_MS: "1500" });
  assert.equal(await client.closed, 1001);
  assert.equal((await refusalOf(client.socket.url)).status, 404);
});

test("an endpoint expires only while it has no client", async () => {
  // On a busy machine it may expire before the client is there.
  const [client, expiresAt] = await until(async () => {
    const { wsUrl, expiresAt } = await s.call("cdp_endpoint");
    return [await connectRaw(wsUrl), Date.parse(expiresAt)];
  });
  await until(() => Date.now() > expiresAt);
  assert.equal((await s.daemon.json("cdp", "status")).wsUrl, client.socket.url);
  await client.close();
  await until(async () => !("wsUrl" in (await s.daemon.json("cdp", "status"))));
  assert.equal((await refusalOf(client.socket.url)).status, 404);
});

// What stays out of a script's reach: sites with a rule, our extension's origin, the data directory, and under the
// guarded policy the URLs and the person's files.
import assert from "node:assert/strict";
import { existsSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { approvalWindow, extensionUrl, noApprovalWindow } from "../support/extension.mjs";
import { startDaemon, startStack, temporaryDirectory, until } from "../support/stack.mjs";
import { attachment, connect, connectRaw, personGoes, personOpens, tidy, untilAt } from "./support.mjs";

const SECRET = "balance-4711";

let s;
let bank;
/** The requests that reached the bank's page. */
let hits = 0;
before(async () => {
  s = await startStack();
  s.site.route("/account", (_, response) => {
    hits++;
    response.writeHead(200, { "content-type": "text/html", "set-cookie": `session=${SECRET}`, "x-balance": SECRET });
    response.end(`<link rel="icon" href="data:,"><title>${SECRET}</title>`);
  });
  s.site.route("/redirect", (request, response) =>
    response.writeHead(302, { location: request.url.split("?")[1] }).end(),
  );
  bank = s.site.url("/account", "bank.a.test");
  await s.daemon.json("rules", "ask", "bank.a.test");
});
afterEach(() => tidy(s));
after(() => s?.stop());

const assertNoSecret = (client) => assert.ok(!JSON.stringify(client.heard).includes(SECRET));
const detached = (client, page) => client.event("Target.detachedFromTarget", (end) => end.sessionId === page.sessionId);
const targetAt = (client, url) => until(async () => (await client.targets()).find((info) => info.url === url));

/** Has every new document of the page report its origin, as a script that wanted to get in first would. */
async function plant(client, page) {
  for (const domain of ["Page", "Runtime", "Network"]) await page.send(`${domain}.enable`);
  await page.send("Runtime.addBinding", { name: "report" });
  await page.send("Page.addScriptToEvaluateOnNewDocument", { source: "window.planted = true; report(origin)" });
  return () => client.events("Runtime.bindingCalled").map(({ payload }) => payload);
}

async function isPlanted(url) {
  const tab = await until(() => s.browser.cdp.attach((target) => target.url === url));
  return tab.evaluate("'planted' in window").finally(() => tab.detach());
}

test("no tab is offered that shows a site with a rule, embeds it, was made by it or can go back to it", async (t) => {
  await personOpens(s, bank);
  const [embedding, after] = [s.site.page(`<iframe src="${bank}"></iframe>`), s.site.page("")];
  await personOpens(s, embedding);
  const visited = await personOpens(s, `${bank}?earlier`);
  await personGoes(s, visited, after);
  await untilAt(s, visited, after);
  const opener = await until(() => s.browser.cdp.attach(({ url }) => url === bank));
  await opener.send("Runtime.evaluate", { expression: "void open('about:blank#made')", userGesture: true });
  await until(async () => (await s.call("tabs_list")).tabs.some(({ url }) => url === "about:blank#made"));

  const client = await connect(s, t);
  await client.send("Target.setAutoAttach", { autoAttach: true, flatten: true });
  await until(async () => (await client.targets()).every(({ attached }) => attached));
  assert.deepEqual(
    client.events("Target.attachedToTarget").map(({ targetInfo }) => targetInfo.url),
    ["about:blank"],
  );
  await assert.rejects(client.attach(opener.targetId), { code: -32602 });
  assert.deepEqual((await client.send("Storage.getCookies")).cookies, []);
  await assert.rejects(client.send("Storage.clearCookies"), /BLOCKED/);
  assertNoSecret(client);
});

test("in its own tab, a script gets to such a site by no way, and nothing is requested there", async (t) => {
  const client = await connect(s, t);
  const home = s.site.page("<body>");
  const page = await client.open(home);
  const origins = await plant(client, page);
  await page.send("Fetch.enable");
  await page.send("Fetch.disable");
  hits = 0;

  await assert.rejects(page.send("Page.navigate", { url: bank }), /BLOCKED.*bank\.a\.test/);
  await assert.rejects(client.send("Target.createTarget", { url: bank }), /BLOCKED/);
  const redirected = await page.send("Page.navigate", { url: s.site.url(`/redirect?${bank}`) });
  assert.equal(redirected.errorText, "net::ERR_ABORTED");
  for (const way of [`location = "${bank}"`, `document.body.innerHTML = '<iframe src="${bank}">'`]) {
    const failures = client.events("Network.loadingFailed").length;
    await page.evaluate(way);
    await until(() => client.events("Network.loadingFailed").length > failures, { what: way });
  }
  assert.equal(await page.evaluate("location.href"), home);
  assert.deepEqual([hits, origins().filter((origin) => origin.includes("bank"))], [0, []]);
});

test("a page's requests to such a site go through, unseen and untouched by the script", async (t) => {
  const client = await connect(s, t);
  const page = await client.open(s.site.page(`<link rel="icon" href="data:,">`));
  await page.send("Network.enable");
  await page.send("Fetch.enable", { patterns: [{ urlPattern: "*/account" }] });
  hits = 0;
  await page.evaluate(`fetch("${bank}", { mode: "no-cors", credentials: "include" }).then(() => 1)`);
  // The fence pauses this one too, since it names the site.
  assert.equal(await page.evaluate(`fetch("/nothing?bank.a.test").then(({ status }) => status)`), 404);
  assert.deepEqual([hits, client.events("Fetch.requestPaused")], [1, []]);
  const { requestId } = await client.event("Network.requestWillBeSent", ({ request }) => request.url === bank);
  await assert.rejects(page.send("Network.getResponseBody", { requestId }), /BLOCKED/);
  assertNoSecret(client);
});

test("the person's tab goes to such a site without the script, also where a service worker answers", async (t) => {
  const worker = `onfetch = (event) => event.respondWith(new Response("${SECRET}"))`;
  s.site.route("/worker.js", (_, response) =>
    response.writeHead(200, { "content-type": "text/javascript" }).end(worker),
  );
  const install = s.site.page("", { host: "localhost" });
  await personOpens(s, install);
  const installer = await s.browser.cdp.attach(({ url }) => url === install);
  await installer.evaluate(
    "navigator.serviceWorker.register('/worker.js'), navigator.serviceWorker.ready.then(() => 1)",
  );
  await s.daemon.json("rules", "block", "localhost");
  t.after(() => s.daemon.json("rules", "remove", "localhost"));

  const client = await connect(s, t);
  const served = s.site.url("/served", "localhost");
  for (const [typed, reached] of [
    [bank, bank],
    [s.site.url(`/redirect?${served}`), served],
  ]) {
    const start = s.site.page("");
    const tabId = await personOpens(s, start);
    const page = await client.attach((await targetAt(client, start)).targetId);
    await plant(client, page);
    await personGoes(s, tabId, typed);
    await Promise.all([detached(client, page), untilAt(s, tabId, reached)]);
    assert.equal(await isPlanted(reached), false, reached);
  }
  assert.deepEqual(client.events("Runtime.bindingCalled"), []);
  assertNoSecret(client);
});

test("a tab that goes back to a page that embeds such a site is taken from the script", async (t) => {
  const tabId = await personOpens(s, s.site.page(`<iframe src="${bank}"></iframe>`));
  const url = s.site.page("", { host: "b.test" });
  await personGoes(s, tabId, url);
  await untilAt(s, tabId, url);
  const client = await connect(s, t);
  const page = await client.attach((await targetAt(client, url)).targetId);
  page.evaluate("history.back()").catch(() => {});
  await detached(client, page);
});

test("a new rule takes a site from a connected script, and the rules of all who hold the URLs bind it", async (t) => {
  const client = await connect(s, t);
  const page = await client.open(s.site.page("", { host: "later.test" }));
  const other = await client.open(s.site.page(""));
  await s.daemon.json("rules", "read-only", "later.test", "--client", "sctl-cli");
  t.after(() => s.daemon.json("rules", "remove", "later.test", "--client", "sctl-cli"));
  assert.equal(await page.evaluate("1"), 1);
  await assert.rejects(other.send("Fetch.enable", { patterns: [{ resourceType: "Nonsense" }] }));
  await s.daemon.json("cdp", "status");
  await detached(client, page);
  const url = s.site.url(`/redirect?${s.site.url("/account", "later.test")}`);
  assert.equal((await other.send("Page.navigate", { url })).errorText, "net::ERR_ABORTED");
});

test("no document gets our extension's origin", async (t) => {
  const client = await connect(s, t);
  const page = await client.open(s.site.page(`<iframe src="${s.site.page("")}"></iframe>`));
  const origins = await plant(client, page);
  const popup = await extensionUrl(s.browser, "popup.html");
  for (const url of [popup, `view-source:${popup}`, "about:srcdoc", "javascript:1"]) {
    await assert.rejects(page.send("Page.navigate", { url }), undefined, url);
    await assert.rejects(client.send("Target.createTarget", { url }), undefined, url);
  }
  const frameId = (await page.send("Page.getFrameTree")).frameTree.childFrames[0].frame.id;
  await page.send("Page.navigate", { url: "about:blank", frameId });
  await page.send("Page.navigate", { url: " ABOUT:blank?query" });
  assert.equal(await page.evaluate("location.href"), "about:blank?query");

  await page.send("Fetch.enable", { patterns: [{ urlPattern: "*/bounce*" }] });
  for (const [n, value] of ["about:blank", popup].entries()) {
    const url = s.site.url(`/bounce${n}`);
    const navigated = page.send("Page.navigate", { url }).catch(() => {});
    const { requestId } = await client.event("Fetch.requestPaused", ({ request }) => request.url === url);
    await page.send("Fetch.fulfillRequest", {
      requestId,
      responseCode: 302,
      responseHeaders: [{ name: "location", value }],
    });
    await navigated;
  }
  assert.ok(origins().length >= 2);
  assert.deepEqual(
    origins().filter((origin) => origin.includes("extension")),
    [],
  );
  assert.equal(await (await client.open("about:blank")).evaluate("origin"), "null");
});

test("no file of the data directory is opened, embedded, uploaded or written", async (t) => {
  const folder = temporaryDirectory("files");
  const [token, link, start] = [
    join(s.daemon.dataDir, "control.token"),
    join(folder, "link.js"),
    join(folder, "a.html"),
  ];
  symlinkSync(token, link);
  writeFileSync(start, `<input type="file">`);
  const client = await connect(s, t);
  const theirs = `${pathToFileURL(start)}?theirs`;
  await personOpens(s, theirs);
  await assert.rejects(client.attach((await targetAt(client, theirs)).targetId), /tab of your own/);
  const page = await client.open(pathToFileURL(start).href);
  await plant(client, page);
  const { objectId } = (await page.send("Runtime.evaluate", { expression: "document.querySelector('input')" })).result;
  for (const file of [token, link]) {
    const url = pathToFileURL(file).href;
    await assert.rejects(page.send("Page.navigate", { url }), /BLOCKED/);
    await assert.rejects(page.send("DOM.setFileInputFiles", { objectId, files: [file] }), /BLOCKED/);
    const add = (tag) =>
      `void document.body.append(Object.assign(document.createElement("${tag}"), { src: "${url}" }))`;
    for (const way of [`location = "${url}"`, add("iframe"), add("script")]) {
      const failures = client.events("Network.loadingFailed").length;
      await page.evaluate(way);
      await until(() => client.events("Network.loadingFailed").length > failures, { what: way });
    }
  }
  assert.deepEqual(client.events("Network.responseReceived"), []);

  const downloadPath = s.daemon.dataDir;
  await client.send("Browser.setDownloadBehavior", { behavior: "allow", downloadPath, eventsEnabled: true });
  await page.send("Page.navigate", { url: attachment(s, "planted.txt", "x") });
  await client.event("Browser.downloadProgress", ({ state }) => state === "canceled");
  assert.ok(!existsSync(join(downloadPath, "planted.txt")));
});

test("under the guarded policy the URLs need a grant, and files a question of their own", async () => {
  await s.daemon.stop();
  s.daemon = await startDaemon({ ...s.daemon, policy: "guarded" });
  await until(async () => (await s.call("browsers_list")).browsers[0].online);
  async function answering(call, question, button) {
    const answer = async () => {
      const window = await approvalWindow(s.browser);
      await until(async () => question.test(await window.text()));
      await window.click(button);
    };
    const [result] = await Promise.all([call, answer()]);
    await noApprovalWindow(s.browser);
    return result;
  }

  const { wsUrl } = await answering(s.call("cdp_endpoint"), /every site/, "Allow once");
  assert.deepEqual(Object.keys(await s.daemon.json("cdp", "status")), ["browser", "clientConnected", "expiresAt"]);
  assert.match((await s.cli("cdp", "status")).stdout, /not granted/);

  const client = await connectRaw(wsUrl);
  const page = await client.open(s.site.page(`<input type="file">`));
  const file = join(temporaryDirectory("files"), "private.txt");
  writeFileSync(file, "private");
  const { objectId } = (await page.send("Runtime.evaluate", { expression: "document.querySelector('input')" })).result;
  await answering(page.send("DOM.setFileInputFiles", { objectId, files: [file] }), /private\.txt/, "Allow once");
  assert.equal(await page.evaluate("document.querySelector('input').files[0].text()"), "private");
  const opened = assert.rejects(page.send("Page.navigate", { url: pathToFileURL(file).href }), /USER_REJECTED/);
  await answering(opened, /open a file/, "Deny");
});

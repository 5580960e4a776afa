// One person's first ten minutes, in order: each test carries on from the one before.
import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { connectMcp } from "../support/client.mjs";
import { until } from "../support/stack.mjs";
import { driveApp } from "./support/app.mjs";
import { DIALOG, findDialog, keys } from "./support/dialog.mjs";
import { startScene } from "./support/scene.mjs";

let s;
let window;
let client;

before(async () => {
  s = await startScene();
  s.app = await driveApp(s.desktop, s.place);
  window = s.app.window;
});
after(async () => {
  await client?.stop();
  await s?.stop();
});

const use = (name, args) => client.mcp.callTool({ name, arguments: args });

async function succeeds(name, args) {
  const { isError, content } = await use(name, args);
  const [json, text] = content.filter((item) => item.type === "text").map((item) => item.text);
  assert.ok(!isError, json);
  return { json: JSON.parse(json), text, image: content.find((item) => item.type === "image") };
}

test("the window leads to the extension's folder, and one click pairs the browser", async () => {
  await window.sees(/\w{4}-\w{4}\s+New code in \d:\d\d/);
  await s.tray.shows("no-browser");
  await window.click("Copy folder path");
  await window.sees("Copied the folder path");
  assert.ok(existsSync(join(await s.desktop.clipboard(), "manifest.json")));

  const name = await s.pair();
  await s.tray.item(`${name}: connected`);
  await s.tray.shows("idle");
  const code = join(s.place.dataDir, "browser-extension/pairing.json");
  await until(() => !existsSync(code), { what: "the code to be withdrawn" });
});

test("the key is in the keychain and in no file", async () => {
  const search = ["/org/freedesktop/secrets", "org.freedesktop.Secret.Service.SearchItems", "{'service': 'sctl'}"];
  assert.match(await s.desktop.dbus("org.freedesktop.secrets", ...search), /collection\/login\/\d+/);
  assert.equal((await s.place.json("status")).keyStorage, "keychain");
  const keysFolder = join(s.place.dataDir, "keys");
  assert.deepEqual(existsSync(keysFolder) ? readdirSync(keysFolder) : [], []);
});

test("start at login is offered ticked, and takes effect once accepted", async () => {
  const entry = join(s.desktop.home, ".config/autostart/sctl.desktop");
  assert.equal(await window.property("Start at login", "checked"), true);
  assert.equal(existsSync(entry), false);
  await window.click("Continue");
  await window.sees("Connect an AI client");
  assert.equal(existsSync(entry), true);
});

test("the copied configuration starts a client", async () => {
  await window.click("Copy configuration");
  await window.sees("Copied the configuration");
  const { command, args, env } = JSON.parse(await s.desktop.clipboard()).mcpServers.sctl;
  client = await connectMcp(command, args, { name: "Helper", env });
  await window.click("Finish");
  assert.equal((await succeeds("browsers_list", {})).json.browsers[0].online, true);
  await s.tray.item("Helper");
});

test("once allowed, the client fills a form in a background tab, and the list shows each call", async () => {
  let received;
  s.site.route("/order", (request, response) => {
    received = new URL(request.url, "http://a.test").searchParams.get("flavour");
    response.writeHead(200, { "content-type": "text/html" }).end("<h1>Thank you</h1>");
  });
  const form = `<form action="/order"><label>Flavour <input name="flavour"></label><button>Send</button></form>`;
  const opening = succeeds("tabs_open", s.pageOn("shop.test", form));
  await (await findDialog(s.desktop)).clickAllow();
  const { tabId } = (await opening).json;
  await succeeds("page_wait", { tabId, selector: "form" });

  const snapshot = (await succeeds("page_snapshot", { tabId })).text;
  const refOf = (name) => new RegExp(`(?:textbox|button) "${name}".*?\\b(e\\d+)`).exec(snapshot)[1];
  await succeeds("page_fill", { tabId, ref: refOf("Flavour"), text: "pistachio" });
  await window.sees("Flavour", "[role=listbox]");
  await succeeds("page_click", { tabId, ref: refOf("Send") });
  await window.sees("Clicked button “Send”", "[role=listbox]");
  assert.equal(received, "pistachio");

  const { image } = await succeeds("page_screenshot", { tabId });
  assert.ok(image.data.length > 1000);
  const { tabs } = (await succeeds("tabs_list", {})).json;
  assert.equal(tabs.find((tab) => tab.tabId === tabId).active, false);

  const calls = async () => (await window.texts("[role=option] > :nth-child(2)")).filter((by) => by === "Helper");
  await until(async () => (await calls()).length === 8, { what: "all eight calls in the list" });
  assert.doesNotMatch(await window.text(), /pistachio/);
});

test("Deny gives USER_REJECTED, and the site is not even visited", async () => {
  let visits = 0;
  s.site.route("/balance", (_, response) => {
    visits += 1;
    response.end("<title>4,711 coins</title>");
  });
  const opening = use("tabs_open", { url: s.site.url("/balance", "bank.test"), background: true });
  await (await findDialog(s.desktop)).press(keys.deny);
  const { isError, content } = await opening;
  assert.equal(isError, true);
  assert.match(content[0].text, /^USER_REJECTED: /);
  assert.doesNotMatch(JSON.stringify(content), /coins/);
  assert.equal(visits, 0);
  await s.desktop.noWindow(DIALOG);
  await window.sees(/bank\.test\s+User rejected/, "[role=listbox]");
});

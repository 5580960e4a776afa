// The real app as broker: its Logins page, the system's keychain, its dialog, and an MCP client that signs in.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { driveApp } from "../desktop/support/app.mjs";
import { DIALOG, findDialog, keys } from "../desktop/support/dialog.mjs";
import { startScene } from "../desktop/support/scene.mjs";
import { startBrowser, until } from "../support/stack.mjs";
import { ACCOUNT, startShop } from "./shop.mjs";

let s;
let shop;
let window;
let agent;
const heard = [];

before(async () => {
  [s, shop] = await Promise.all([startScene(), startShop()]);
  s.startBrowser = async () => {
    const extensions = [`${s.place.dataDir}/browser-extension`];
    s.browser = await startBrowser({ extensions, chromiumArgs: ["--ignore-certificate-errors"] });
  };
  s.app = await driveApp(s.desktop, s.place);
  ({ window } = s.app);
  await s.finishSetup();
  // So every dialog that appears is one that no policy waives.
  await window.evaluate(() => __TAURI_INTERNALS__.invoke("perform", { action: { do: "setPolicy", policy: "open" } }));
  agent = await s.client("agent");
  await window.click("Logins");
});
after(() => Promise.all([s?.stop(), shop?.stop()]));

const call = async (name, args) => heard[heard.push(await agent.call(name, args)) - 1];
const fails = async (name, args) => heard[heard.push(await agent.fails(name, args)) - 1];
const fill = (field, target) => ["vault", { action: "fill", login: "shop", field, ...target }];
const answer = async (key) => (await findDialog(s.desktop)).answer(key);
const approved = async (calling) => (await Promise.all([calling, answer(keys.allow)]))[0];
const refOf = async (pattern) => until(async () => pattern.exec((await call("page_snapshot")).text)?.[1]);

async function open(url) {
  const { tabId } = await call("tabs_open", { url, background: true });
  await call("page_wait", { selector: "a, input" });
  return tabId;
}

async function keychainEntries() {
  const search = ["/org/freedesktop/secrets", "org.freedesktop.Secret.Service.SearchItems", "{'service': 'sctl'}"];
  return (await s.desktop.dbus("org.freedesktop.secrets", ...search)).match(/\/collection\//g).length;
}

test("the person adds a login, and is told what is wrong with it first", async () => {
  const entries = await keychainEntries();
  await window.click("Add a login");
  await window.type("Name", "Shop");
  await window.type("Sites", `${shop.home}/cart, ${shop.id.replace("https://", "")}`);
  await window.type("Username", ACCOUNT.username);
  await window.type("Password", ACCOUNT.password);
  await window.type("One-time code key", ACCOUNT.key.slice(0, 5));
  await window.click("Save");
  await window.sees("not a six-digit code");
  await window.type("One-time code key", ACCOUNT.key.slice(5));
  await window.click("Save");
  await window.sees(/Shop\s+shop\.test:\d+, login\.idp\.test:\d+\s+One-time code/);
  assert.equal(await keychainEntries(), entries + 1);
});

test("one approval signs in over three pages on a second domain, and the work goes on among frames", async () => {
  await open(shop.home);
  await call("page_click", { selector: "a" });
  const { origin, logins } = await call("vault", { action: "list" });
  assert.equal(origin, shop.id);
  assert.deepEqual(logins, [
    { label: "Shop", origins: [shop.home, shop.id], fields: ["username", "password", "totp"] },
  ]);

  await approved(call(...fill("username", { ref: await refOf(/textbox "Email".*?(e\d+)/) })));
  await call("page_click", { selector: "button" });
  await call(...fill("password", { name: "Password" }));
  assert.equal((await fails("page_screenshot")).code, "TAB_TAINTED");
  await call("page_click", { selector: "button" });
  const steps = [
    { action: "secret", name: "Code", login: "shop", field: "totp" },
    { action: "click", name: "Next", expectText: "Your account" },
  ];
  const run = await call("run_flow", { steps });
  assert.equal(run.ok, true, JSON.stringify(run));

  const file = join(s.desktop.home, "invoice.txt");
  writeFileSync(file, "three ferns");
  await call("page_upload", { ref: await refOf(/"Invoice".*?(e\d+)/), files: [file] });
  await call("page_click", { ref: await refOf(/button "Send".*?(e\d+)/) });
  await until(() => shop.uploads[0]?.includes("three ferns"));
  await until(async () => (await call("page_screenshot")).image, { what: "the taint to lift" });
  const { rows } = await s.place.json("audit");
  assert.deepEqual(
    rows.filter((row) => row.operation === "answer").map((row) => row.summary),
    [`Let “agent” use the login “Shop” on ${shop.id} for 2 minutes`],
  );
});

test("a look-alike origin, a foreign frame and a field of the wrong type get nothing", async () => {
  for (const host of ["login.idp.test.evil.test", "login-idp.test", "www.shop.test"]) {
    await open(`${shop.origin(host)}/traps`);
    assert.deepEqual((await call("vault", { action: "list" })).logins, []);
    assert.equal((await fails(...fill("password", { selector: "#real" }))).code, "NOT_FOUND");
  }
  await open(`${shop.id}/traps`);
  const framed = await refOf(/"Framed".*?(e\d+)/);
  assert.match((await approved(fails(...fill("password", { ref: framed })))).message, /origin_mismatch/);
  assert.match((await fails(...fill("password", { selector: "#search" }))).message, /element_kind_mismatch/);
  await call(...fill("password", { selector: "#real" }));
  await until(() => shop.inputs.length > 0);
  assert.deepEqual(shop.inputs, [ACCOUNT.password]);
});

test("the lease is no other client's, and a refusal fills in nothing", async () => {
  const { tabId } = await call("page_snapshot");
  const asking = (await s.client("other")).fails(...fill("password", { tabId, selector: "#real" }));
  await answer(keys.deny);
  assert.equal((await asking).code, "USER_REJECTED");
  assert.equal(shop.inputs.length, 1);
});

test("the app shows who holds a tab and releases it, and a live taint makes sctl busy", async () => {
  await window.click("Browsers");
  await window.sees(`held by agent (pid:${process.pid})`);
  const { tabId } = await agent.call("tabs_open", { url: shop.home, background: true, agentId: "idle" });
  await window.sees(`${tabId} · held by agent (idle)`);
  await window.click(`Release tab ${tabId}`);
  await until(async () => (await s.place.json("claims")).claims.every((claim) => claim.owner !== "idle"));

  assert.match((await s.place.json("status")).busyWith.join(), /sign-in is under way/);
  await call("tabs_close", { tabIds: [(await call("page_snapshot")).tabId] });
});

test("the person finishes a hand-over in the app's dialog", async () => {
  await open(shop.home);
  const handing = call("page_handoff", { message: "Use your passkey" });
  await answer("alt+o");
  assert.equal((await handing).done, true);
  await s.desktop.noWindow(DIALOG);
});

test("an export is shown before it is imported, and logins are edited and removed", async () => {
  const entries = await keychainEntries();
  const file = join(s.desktop.home, "export.csv");
  const rows = [`shop,${shop.home},bob,second-4711,`, "<b>Old</b>,http://old.test,bob,x,", "Bank,bank.test,bob,y,"];
  writeFileSync(file, `\ufeffname,url,username,password,note\r\n${rows.join("\r\n")}\r\n`);
  await window.click("Logins");
  await window.click("Import CSV…");
  const chooser = await findDialog(s.desktop, "Import logins");
  await chooser.press("ctrl+l");
  await s.desktop.xdotool("type", "export.csv");
  await chooser.answer("Return");
  await window.sees(/<b>Old<\/b>\s+Line 3: .*not encrypted/);
  await window.click("Bank, line 4");
  await window.click("Import 1 login");
  await window.sees("Imported 1 login");
  assert.equal(await keychainEntries(), entries + 1);

  await window.click("Edit shop 2");
  assert.equal(await window.property("Username", "value"), "bob");
  await window.type("Name", "nd");
  await window.click("Save");
  await window.click("Remove Shop");
  await window.click("Remove");
  await until(async () => (await window.texts("li strong")).join() === "shop 2nd");
  assert.equal(await keychainEntries(), entries);
  await open(`${shop.home}/traps`);
  await approved(call(...fill("password", { login: "shop 2nd", selector: "#real" })));
  await until(() => shop.inputs.includes("second-4711"));
});

test("no reply and no file of sctl's holds a secret", async () => {
  await s.place.json("audit");
  const files = readdirSync(s.place.dataDir, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const stored = files.map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"));
  assert.ok(stored.some((content) => content.includes("shop 2nd")));
  for (const secret of [ACCOUNT.username, "c0rrect", "GY3TQOJQ", "second-4711"]) {
    assert.ok(![JSON.stringify(heard), s.app.log(), ...stored].some((content) => content.includes(secret)), secret);
  }
});

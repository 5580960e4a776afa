import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { StandIn } from "../scriptcat/stand-in/index.mjs";
import { userscript } from "../scriptcat/support.mjs";
import { startDaemon, until } from "../support/stack.mjs";
import { driveApp } from "./support/app.mjs";
import { startScene } from "./support/scene.mjs";

const HOSTILE = "<b>Bold</b> & co";

let s;
let window;
let cat;

before(async () => {
  s = await startScene();
  s.app = await driveApp(s.desktop, s.place);
  window = s.app.window;
});
after(() => s?.stop());

/** The text of every notification that has been withdrawn. */
const withdrawn = () => s.desktop.exec("dunstctl", "history");

test("ScriptCat pairs with the window's code, and its key goes to the keychain", async () => {
  const [code] = await window.sees(/\w{4}-\w{4}/, ".code");
  cat = new StandIn(s.place);
  assert.deepEqual(await cat.dial({ code }), { admitted: true });
  await window.sees(/scriptcat\s+Paired/i);
  await until(() => !existsSync(join(s.place.dataDir, "pairing.key")));
  await s.tray.item("scriptcat: connected");
  await s.tray.shows("idle");
});

test("clients are then offered the scripts tools", async () => {
  mkdirSync(join(s.desktop.home, ".cursor"));
  await window.click("Continue");
  await window.sees("compact,scripts", "pre");
  await window.click("Add to Cursor");
  await until(() => readFileSync(join(s.desktop.home, ".cursor/mcp.json"), "utf8").includes("compact,debug,scripts"));
  await window.click("Finish");
});

test("a waiting install shows in the window, the tray and a notification, which say what it replaces", async () => {
  cat.library.put(userscript(HOSTILE));
  const agent = await s.client("agent");
  const installing = agent.call("scripts_install_request", { code: userscript(HOSTILE, "other();") });
  await until(async () => (await s.desktop.notifications()) === 1);
  await window.click("1 waiting in ScriptCat");
  await window.sees(`“agent” wants to replace the userscript “${HOSTILE}”`, "main");
  await s.tray.item("scriptcat: 1 waiting for you in its browser");
  await s.tray.shows("waiting");

  (await cat.prompt()).approve();
  assert.equal((await installing).replaced.name, HOSTILE);
  await s.tray.item("scriptcat: connected");
  await until(async () => {
    await s.desktop.exec("dunstctl", "close-all");
    return /agent” replaced the userscript “&lt;b&gt;Bold/.test(await withdrawn());
  });
  assert.match(await withdrawn(), /wants to replace the userscript .*Answer in the tab that ScriptCat opens/);
});

test("another pairs beside it, and is forgotten", async () => {
  await window.click("Pair a browser");
  const [code] = await window.sees(/\w{4}-\w{4}/, ".code");
  const second = new StandIn(s.place, { name: "work" });
  await second.dial({ code });
  await window.sees("ScriptCat 1.6.0 · Chrome 140", "main");
  await window.click("Forget work");
  await window.click("Forget");
  await until(async () => !(await window.texts("h2")).includes("work"));
  assert.deepEqual(await second.dial(), { closed: 1008 });
});

test("the key is read from the keychain after a restart, and without that ScriptCat is told to try later", async () => {
  await s.app.stop();
  s.app = await startDaemon({ dataDir: s.place.dataDir, address: s.place.address });
  assert.deepEqual(await cat.dial(), { closed: 1013 });
  await s.app.stop();
  s.app = await startDaemon({ dataDir: s.place.dataDir, address: s.place.address, env: s.desktop.env });
  assert.deepEqual(await cat.dial(), { admitted: true });
});

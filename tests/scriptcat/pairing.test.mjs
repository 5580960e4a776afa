import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startClient, startDaemon, temporaryDirectory, until } from "../support/stack.mjs";
import { StandIn } from "./stand-in/index.mjs";
import { DIALECTS, online, pair, userscript } from "./support.mjs";

const ADMITTED = { admitted: true };

async function start(t, options) {
  const daemon = await startDaemon(options);
  t.after(() => daemon.stop());
  return daemon;
}

const names = async (daemon) => (await daemon.json("scriptcats")).map(({ name }) => name);

for (const [dialect, name] of Object.entries(DIALECTS)) {
  const shown = name ?? "scriptcat";
  const keyFile = (daemon, cat) => join(daemon.dataDir, name ? `keys/scriptcat-${cat.instanceId}.key` : "pairing.key");

  test(`a code works once, and the pairing lasts until it is forgotten (${dialect})`, async (t) => {
    let daemon = await start(t);
    const { code } = await daemon.json("connect");
    const cat = new StandIn(daemon, { name });
    assert.deepEqual(await cat.dial({ code: code.toLowerCase().replace("0", "o") }), ADMITTED);
    assert.deepEqual(await new StandIn(daemon, { name: name && "other" }).dial({ code }), { closed: 1008 });
    assert.equal(readFileSync(keyFile(daemon, cat), "utf8"), cat.key.toString("hex"));
    assert.equal(statSync(keyFile(daemon, cat)).mode & 0o777, 0o600);
    assert.ok(!daemon.log().includes(code) && !daemon.log().includes(cat.key.toString("hex")));

    await daemon.stop("SIGKILL");
    daemon = await start(t, daemon);
    assert.match((await daemon.cli("get")).stderr, new RegExp(`SCRIPTCAT_OFFLINE: paired but offline: ${shown}`));
    assert.deepEqual(await cat.dial(), ADMITTED);
    assert.equal((await online(daemon, shown)).id, cat.instanceId);
    assert.match((await daemon.cli("status")).stdout, new RegExp(`connected: true.*\n  ${shown}.*: online\n`, "s"));

    assert.deepEqual(await daemon.json("scriptcats", "forget", shown), { forgot: shown });
    await until(() => cat.socket.readyState === cat.socket.CLOSED);
    assert.deepEqual(await cat.dial(), { closed: 1008 });
    assert.deepEqual([await names(daemon), existsSync(keyFile(daemon, cat))], [[], false]);
    assert.match((await daemon.cli("get")).stderr, /no ScriptCat is paired.*sctl connect/);
  });

  test(`a mistyped code that is retried does not void the right one (${dialect})`, async (t) => {
    const daemon = await start(t);
    const cat = new StandIn(daemon, { name });
    const mistype = () => cat.dial({ code: "UUUU-UUUU" });
    const right = await daemon.json("connect");
    for (let tries = 0; tries < 4; tries++) assert.deepEqual(await mistype(), { closed: 1008 });
    assert.deepEqual(await cat.dial(right), ADMITTED);

    // The allowance of a minute is used up. That passes, so ScriptCat must not be told to give up.
    const next = await daemon.json("connect");
    await mistype();
    assert.deepEqual(await cat.dial(next), { closed: 1013 });
    assert.deepEqual(await cat.dial(), ADMITTED);
  });

  test(`a key that cannot be read just now is no reason to stop dialling (${dialect})`, async (t) => {
    const daemon = await start(t);
    const cat = await pair(daemon, { name });
    // Forgetting waits until the daemon has done with the new key's file.
    await daemon.cli("scriptcats", "forget", "none");
    const file = keyFile(daemon, cat);
    renameSync(file, `${file}.away`);
    mkdirSync(file);
    assert.deepEqual(await cat.dial(), { closed: 1013 });
    assert.match((await daemon.json("status")).keyTrouble, /key file/);
    rmdirSync(file);
    renameSync(`${file}.away`, file);
    assert.deepEqual(await cat.dial(), ADMITTED);
    assert.equal((await daemon.json("status")).keyTrouble, undefined);
  });
}

test("the pairing.key of the original sctl works, and follows ScriptCat through its update", async (t) => {
  const [dataDir, key] = [temporaryDirectory("data"), randomBytes(32)];
  writeFileSync(join(dataDir, "pairing.key"), `${key.toString("hex")}\n`);
  let daemon = await start(t, { dataDir });
  const old = new StandIn(daemon, { key });
  assert.deepEqual(await old.dial(), ADMITTED);
  await online(daemon, "scriptcat");

  const updated = new StandIn(daemon, { key, name: "scriptcat" });
  assert.deepEqual(await updated.dial(), { closed: 1001, error: "CONFLICT" });
  assert.deepEqual(await names(daemon), ["scriptcat"]);
  updated.name = "home";
  assert.deepEqual(await updated.dial(), ADMITTED);
  await until(() => old.socket.readyState === old.socket.CLOSED);

  await daemon.stop();
  daemon = await start(t, daemon);
  assert.deepEqual([await names(daemon), existsSync(join(dataDir, "pairing.key"))], [["home"], false]);
  assert.deepEqual([await updated.dial(), await old.dial()], [ADMITTED, { closed: 1008 }]);
});

test("an older ScriptCat shares its key with an incognito copy, and loses it to the next that pairs", async (t) => {
  const daemon = await start(t);
  const regular = await pair(daemon);
  regular.library.put(userscript("Regular"));
  const incognito = new StandIn(daemon, regular);
  await incognito.dial();
  await incognito.hangUp(1001);
  assert.equal((await daemon.json("get"))[0].name, "Regular");

  await pair(daemon);
  await until(() => regular.socket.readyState === regular.socket.CLOSED);
  for (let tries = 0; tries < 3; tries++) assert.deepEqual(await regular.dial(), { closed: 1008 });
  const { security } = await daemon.json("status");
  assert.equal(security.filter(({ type }) => type === "handshake.failed").length, 1);
});

test("a taken name is refused without spending the code, and a reconnect renames", async (t) => {
  const daemon = await start(t);
  const first = await pair(daemon, { name: "work" });
  const code = await daemon.json("connect");
  const second = new StandIn(daemon, { name: "work" });
  assert.deepEqual(await second.dial(code), { closed: 1001, error: "CONFLICT" });
  second.name = "Not\u001ba name";
  assert.deepEqual(await second.dial(code), { closed: 1001, error: "INVALID_REQUEST" });
  second.name = "home";
  assert.deepEqual(await second.dial(code), ADMITTED);

  const earlier = first.socket;
  first.name = "office";
  assert.deepEqual(await first.dial(), ADMITTED);
  await until(() => earlier.readyState === earlier.CLOSED);
  assert.deepEqual(await names(daemon), ["home", "office"]);
  assert.equal(second.socket.readyState, second.socket.OPEN);
});

test("among several, a listing merges and every other call names one", async (t) => {
  const daemon = await start(t);
  const client = await startClient({ daemon });
  t.after(() => client.stop());
  const cats = [];
  for (const [name, digit] of [["work", "1"], [], ["home", "2"]]) {
    cats.push(await pair(daemon, { name, instanceId: name && `aa${digit.repeat(30)}` }));
  }
  const [{ uuid }] = cats.map((cat) => cat.library.put(userscript(`In ${cat.name ?? "legacy"}`)));
  const { scripts } = await client.call("scripts_list");
  assert.deepEqual(
    scripts.map(({ name, scriptcat }) => [name, scriptcat]),
    [
      ["In home", { id: cats[2].instanceId, name: "home" }],
      ["In legacy", { name: "scriptcat" }],
      ["In work", { id: cats[0].instanceId, name: "work" }],
    ],
  );
  assert.match((await daemon.cli("get")).stdout, /^UUID +NAME +ENABLED +VERSION +SCRIPTCAT\n.* home\n/);
  assert.match((await daemon.cli("get", uuid)).stderr, /SCRIPTCAT_AMBIGUOUS.*\nhint: .*--scriptcat/);
  assert.equal((await daemon.json("get", uuid, "--scriptcat", "work")).name, "In work");
  assert.equal((await client.call("scripts_metadata_get", { uuid, scriptcat: "aa1" })).name, "In work");

  cats[1].beforeRequest = () => Promise.reject(new Error("broken"));
  await cats[2].hangUp(1001);
  await until(async () => !(await daemon.json("scriptcats"))[0].online);
  for (const [scriptcat, code] of [
    [undefined, "INTERNAL_ERROR"],
    ["aa", "SCRIPTCAT_AMBIGUOUS"],
    ["script", "SCRIPTCAT_NOT_FOUND"],
    ["home", "SCRIPTCAT_OFFLINE"],
  ]) {
    assert.equal((await client.fails("scripts_list", { scriptcat })).code, code);
  }
  assert.match((await daemon.cli("scriptcats", "forget", "aa1")).stderr, /SCRIPTCAT_NOT_FOUND/);
  assert.match(
    (await daemon.cli("scriptcats")).stdout,
    /^NAME +ID +STATUS +PRODUCT.*\nhome +aa2+ +offline +Chrome 140 +1\.6\.0/,
  );
});

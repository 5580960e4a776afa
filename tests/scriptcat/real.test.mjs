// Against the real extension. SCRIPTCAT_DIR names an unpacked ScriptCat of version 1.5 or later.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { after, before, describe, test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { startClient, startDaemon, startSite, temporaryDirectory, until } from "../support/stack.mjs";
import { startScriptCat } from "./extension.mjs";
import { quotes, userscript } from "./support.mjs";

const folder = process.env.SCRIPTCAT_DIR;

describe("the real ScriptCat", { skip: !folder && "set SCRIPTCAT_DIR to an unpacked ScriptCat" }, () => {
  let daemon, site, client, cat, uuid;
  const code = userscript("Hello", "one();\ntwo();\n");
  const approve = (...call) => cat.answer(client.call(...call), "approve");

  /** The far ends of the daemon's connections. A swap changes ScriptCat's. */
  function sockets() {
    const port = Number(daemon.address.split(":")[1]).toString(16).toUpperCase().padStart(4, "0");
    return readFileSync("/proc/net/tcp", "utf8")
      .match(new RegExp(`(?<=:${port} )\\S+(?= 01 )`, "g"))
      .sort()
      .join();
  }

  before(async () => {
    [daemon, site] = await Promise.all([startDaemon({ policy: "guarded" }), startSite()]);
    client = await startClient({ daemon });
    cat = await startScriptCat(resolve(folder), daemon);
  });
  after(() => Promise.all([client, cat, daemon, site].map((part) => part?.stop())));

  test("installs, lists, reads, searches, edits and turns off a script", async () => {
    ({ uuid } = await approve("scripts_install_request", { code }));
    assert.deepEqual(
      (await daemon.json("get")).map((script) => [script.uuid, script.name, script.enabled]),
      [[uuid, "Hello", true]],
    );
    assert.deepEqual((await client.call("scripts_metadata_get", { uuid })).matches, ["https://a.test/*"]);
    assert.equal((await approve("scripts_source_get", { uuid })).code, code);
    assert.equal((await cat.answer(daemon.cli("grep", uuid, "-iE", "^T"), "approve")).stdout, "8:two();\n");
    await approve("scripts_edit_request", { uuid, edits: [{ oldText: "two", newText: "$&" }] });
    assert.equal((await approve("scripts_source_get", { uuid, startLine: 8, endLine: 8 })).code, "$&();");
    assert.equal((await approve("scripts_toggle_request", { uuid, enable: false })).enabled, false);
  });

  test("changes nothing that the person rejects", async () => {
    const scripts = await daemon.json("get");
    for (const call of [
      ["scripts_install_request", { code: userscript("Unwanted") }],
      ["scripts_source_get", { uuid }],
      ["scripts_source_grep", { uuid, query: "one" }],
      ["scripts_edit_request", { uuid, edits: [{ oldText: "one", newText: "1" }] }],
      ["scripts_toggle_request", { uuid, enable: true }],
      ["scripts_delete_request", { uuid }],
    ]) {
      assert.equal((await cat.answer(client.fails(...call), "reject")).code, "USER_REJECTED", call[0]);
    }
    assert.deepEqual(await daemon.json("get"), scripts);
  });

  test("replaces a namesake, from a URL or with no namespace, and sctl says so", async () => {
    site.route("/hello.user.js", (_, response) => response.end(code.replace("1.0", "2.0")));
    const fetched = await approve("scripts_install_request", { url: `http://a.test:${site.port}/hello.user.js` });
    assert.deepEqual([fetched.uuid, fetched.replaced.version], [uuid, "1.0"]);
    const bare = await approve("scripts_install_request", { code: code.replace("// @namespace tests\n", "") });
    assert.deepEqual([bare.uuid, bare.replaced.version], [uuid, "2.0"]);
  });

  test("gives back a 2 MiB script full of quotes byte for byte", async () => {
    const file = join(temporaryDirectory("script"), "quotes.user.js");
    writeFileSync(file, quotes());
    const installed = await cat.answer(daemon.json("install", file), "approve");
    assert.ok((await cat.answer(daemon.cli("get", installed.uuid, "-o", "source"), "approve")).stdout === quotes());
  });

  test("answers on a new socket after its worker was stopped", async () => {
    const waiting = client.call("scripts_toggle_request", { uuid, enable: true });
    await cat.prompt();
    const before = sockets();
    await cat.stopWorker();
    await daemon.json("get");
    await until(() => sockets().length === before.length && sockets() !== before);
    assert.equal((await cat.answer(waiting, "approve")).enabled, true);
  });

  test("deletes a script after two minutes with no debugger attached", async () => {
    let notices = 0;
    const waiting = client.call("scripts_delete_request", { uuid }, { timeout: 300_000, onprogress: () => notices++ });
    await cat.prompt();
    const { targetInfos } = await cat.cdp.send("Target.getTargets");
    assert.ok(!targetInfos.some(({ attached }) => attached));
    const before = sockets();
    // The passing of time is what is tested.
    await delay(120_000);
    assert.equal(sockets(), before, "the worker was kept awake");
    assert.deepEqual(await cat.answer(waiting, "approve"), { uuid, deleted: true });
    assert.ok(notices >= 12);
    assert.equal((await client.fails("scripts_metadata_get", { uuid })).code, "NOT_FOUND");
  });

  test("comes back after a restart of the daemon", async () => {
    await daemon.stop();
    daemon = await startDaemon(daemon);
    await until(async () => (await daemon.json("get")).length === 1);
  });
});

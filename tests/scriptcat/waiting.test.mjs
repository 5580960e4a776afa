// What can happen while an approval waits, in both dialects.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { startSite, until } from "../support/stack.mjs";
import { failure } from "./stand-in/library.mjs";
import { DIALECTS, online, startScene, userscript } from "./support.mjs";

/** Each case has a daemon of its own, so that those which must outwait ScriptCat do so side by side. */
function scenario(title, work, options) {
  for (const [dialect, name] of Object.entries(DIALECTS)) {
    test(`${title} (${dialect})`, async (t) => {
      const s = await startScene(name, options);
      t.after(() => s.stop());
      const { uuid } = s.cat.library.put(userscript("Hello"));
      await work({ ...s, t, uuid, turnOff: ["scripts_toggle_request", { uuid, enable: false }] });
    });
  }
}

describe("while an approval waits", { concurrency: 4 }, () => {
  scenario("a lost socket voids it, and its cancel follows on the next", async ({ cat, fails, turnOff, daemon }) => {
    const failed = fails(...turnOff);
    const { id } = await cat.prompt();
    await cat.hangUp();
    assert.equal((await failed).code, "OPERATION_EXPIRED");
    assert.equal((await fails("scripts_list")).code, "SCRIPTCAT_OFFLINE");
    assert.equal((await daemon.json("status")).extConnected, false);
    await cat.dial();
    await until(() => cat.cancels(id));
    assert.equal(cat.requests("scripts.toggle.request").length, 1);
  });

  scenario(
    "the daemon ends it at its deadline, and keeps ScriptCat's worker awake meanwhile",
    async ({ cat, daemon, uuid, audited }) => {
      const { status, stderr } = await daemon.cli("disable", uuid);
      assert.equal(status, 2);
      assert.match(stderr, /OPERATION_EXPIRED: the person did not answer in ScriptCat/);
      const [{ id }] = cat.requests("scripts.toggle.request");
      await until(() => cat.cancels(id) && cat.pending.size === 0);
      await until(() => cat.requests("$/cancelRequest").some(({ params }) => params.id !== id));
      await until(() => cat.requests("$session.ping").length > 0);
      await audited({ operation: "scripts_toggle_request", outcome: "OPERATION_EXPIRED" });
    },
    { env: { SCTL_TEST_SCRIPTCAT_WAIT_MS: "4000" } },
  );

  scenario("sockets are swapped, and the answer comes on a later one", async (s) => {
    const [before] = await s.daemon.json("scriptcats");
    const waiting = s.call(...s.turnOff);
    await s.cat.prompt();
    for (const overlap of [false, true, false]) assert.deepEqual(await s.cat.swap({ overlap }), { admitted: true });
    assert.equal((await s.approved(waiting)).enabled, false);
    assert.equal(s.cat.requests("scripts.toggle.request").length, 1);
    assert.deepEqual(await s.daemon.json("scriptcats"), [before]);
    assert.equal((await s.daemon.json("status")).securityCount, 1);

    const overtaking = s.call("scripts_delete_request", { uuid: s.uuid });
    s.cat.beforeCapabilities = (await s.cat.prompt()).approve;
    await s.cat.swap();
    assert.equal((await overtaking).deleted, true);
  });

  scenario("a listing that a swap swallowed is sent again", async ({ cat, call }) => {
    cat.beforeRequest = () => {
      cat.beforeRequest = undefined;
      cat.swap();
      return "lose";
    };
    assert.equal((await call("scripts_list")).scripts.length, 1);
  });

  scenario("the first of two responses counts, and strays are dropped", async ({ cat, fails, call, turnOff }) => {
    const failed = fails(...turnOff);
    const { id, approve } = await cat.prompt();
    cat.send({ id: "unknown", result: {} });
    cat.fail(id, failure("CONFLICT", "first"));
    cat.fail(id, failure("INTERNAL_ERROR", "second"));
    approve();
    assert.match(Object.values(await failed).join(), /^CONFLICT,.*first/);
    cat.send({ id: "ping", method: "$session.ping", params: {} });
    assert.deepEqual((await until(() => cat.frames.find((frame) => frame.id === "ping"))).result, {});
    assert.equal((await call("scripts_list")).scripts.length, 1);
  });

  scenario("a caller that leaves, or a pause, cancels it", async ({ cat, call, fails, daemon, ...s }) => {
    const leave = new AbortController();
    const left = assert.rejects(call(...s.turnOff, { signal: leave.signal }));
    await cat.prompt();
    await s.audited({ operation: "scripts_toggle_request", outcome: "started" });
    leave.abort();
    await until(() => cat.pending.size === 0);
    await left;
    await s.audited({ operation: "scripts_toggle_request", outcome: "cancelled" });

    const paused = fails(...s.turnOff);
    const { id } = await cat.prompt();
    await daemon.json("pause");
    assert.equal((await paused).code, "PAUSED");
    await until(() => cat.pending.size === 0);

    // The person's click crossed the cancel.
    cat.send({ id, result: { uuid: s.uuid, enabled: false } });
    await s.audited({ summary: "Done after its call had ended: Turn off the userscript “Hello”" });
  });

  scenario("a cancel that is lost during a download is repeated", async ({ t, cat, call }) => {
    const site = await startSite();
    t.after(() => site.stop());
    const requested = new Promise((resolve) => site.route("/slow.user.js", (_, response) => resolve(response)));
    const leave = new AbortController();
    const url = `http://127.0.0.1:${site.port}/slow.user.js`;
    const left = assert.rejects(call("scripts_install_request", { url }, { signal: leave.signal }));
    const download = await requested;
    leave.abort();
    await left;
    const [{ id }] = cat.requests("scripts.install.request");
    await until(() => cat.cancels(id));
    download.end(userscript("Slow"));
    await until(() => cat.asked.includes(id) && cat.pending.size === 0);
  });

  scenario("changes to one script take turns, and lookups do not wait", async ({ call, approved, cat, uuid }) => {
    const edit = (oldText, newText, options) =>
      call("scripts_edit_request", { uuid, edits: [{ oldText, newText }] }, options);
    const first = edit("run", "walk");
    await cat.prompt();
    let progress;
    const second = edit("walk", "rest", { onprogress: ({ message }) => (progress = message) });
    assert.match(await until(() => progress), /an earlier request/);
    await call("scripts_list");
    assert.equal(cat.pending.size, 1);
    (await cat.prompt()).approve();
    await Promise.all([first, approved(second)]);
    assert.equal(cat.library.scripts.get(uuid).code, userscript("Hello", "rest();\n"));
  });

  scenario("a twenty-first is refused, and turning ScriptCat off ends the rest", async ({ cat, fails, ...s }) => {
    const reads = Array.from({ length: 20 }, () => fails("scripts_source_get", { uuid: s.uuid }));
    await until(() => cat.pending.size === 20);
    assert.equal((await fails(...s.turnOff)).code, "RATE_LIMITED");
    cat.send({ method: "$session.shutdown", params: {} });
    for (const { code } of await Promise.all(reads)) assert.equal(code, "OPERATION_EXPIRED");
    assert.deepEqual(await cat.dial(), { admitted: true });
    await online(s.daemon, cat.name ?? "scriptcat");
  });
});

import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { run, startDaemon, startStack, temporaryDirectory, until } from "../support/stack.mjs";

// With the signal ignored, a write beyond the limit on file sizes fails as one to a full disk does.
const wrapper = ["sh", "-c", 'trap "" XFSZ; exec "$@"', "sh"];
const limitFiles = (size) => run("prlimit", ["--pid", `${s.daemon.pid}`, `--fsize=${size}:`]);

let s;
async function restart(signal) {
  await s.daemon.stop(signal);
  s.daemon = await startDaemon({ ...s.daemon, wrapper });
  await until(() => s.call("tabs_list"));
}
const audited = async (operation) => {
  const { rows } = await s.daemon.json("audit", "--client", "test-client");
  return rows.filter((row) => row.operation === operation).map(({ outcome }) => outcome);
};

before(async () => {
  s = await startStack();
  await s.daemon.json("rules", "block", "bank.test");
  await restart();
});
after(() => s.stop());

test("with the disk full, nothing runs unrecorded, and all goes on once there is room", async () => {
  const { id } = await s.call("bookmarks", { action: "add", url: "https://kept.test/" });
  await limitFiles(0);
  await s.call("windows_list").catch(() => {});
  const refusal = await until(() => s.fails("tabs_list"));
  assert.match(refusal.message, /audit log cannot be written.*disk has room/);
  assert.equal((await s.fails("bookmarks", { action: "edit", id, title: "Changed" })).code, "INTERNAL_ERROR");
  assert.match((await s.cli("rules", "block", "shop.test")).stderr, /disk has room/);

  await limitFiles("unlimited");
  assert.equal((await s.call("bookmarks", { action: "search", query: "Changed" })).nodes.length, 0);
  assert.equal((await audited("windows_list")).length, 1);
  assert((await audited("bookmarks")).includes("INTERNAL_ERROR"));
});

test("a daemon killed on a full disk keeps its pairing and its rules", async () => {
  await limitFiles(0);
  await until(() => s.fails("tabs_list"));
  await restart("SIGKILL");
  assert.equal((await s.fails("tabs_open", { url: s.site.url("/", "bank.test") })).code, "BLOCKED");
});

test("a daemon that cannot write does not start, and says why", async () => {
  const full = [...wrapper, "prlimit", "--fsize=0"];
  await assert.rejects(startDaemon({ wrapper: full }), /cannot use the data directory.*Make it writable/s);
});

test("whichever page of the database is damaged, the daemon says so or keeps every rule and pairing", async () => {
  await s.daemon.stop();
  const whole = readFileSync(join(s.daemon.dataDir, "sctl.db"));
  const pageSize = whole.readUInt16BE(16);
  let refused = 0;
  for (let start = 0; start < whole.length; start += pageSize) {
    const dataDir = temporaryDirectory("damaged");
    cpSync(s.daemon.dataDir, dataDir, { recursive: true, filter: (path) => !path.includes("browser-extension") });
    const damaged = Buffer.from(whole).fill(0xa5, start, start + pageSize);
    writeFileSync(join(dataDir, "sctl.db"), damaged);
    const daemon = await startDaemon({ dataDir }).catch((error) => error);
    if (daemon instanceof Error) {
      assert.match(daemon.message, /is damaged.*Restore it from a backup/s);
      refused++;
    } else {
      const [rules, browsers] = [await daemon.cli("rules"), await daemon.cli("browsers")];
      await daemon.stop();
      assert.match(rules.stdout, /bank\.test/);
      assert(browsers.stdout.includes(s.browser.info.name), browsers.stderr);
    }
  }
  assert(refused >= 3, "damage to the schema, the rules and the pairings went unnoticed");
});

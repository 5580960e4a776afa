// A managed browser from its launch to its end, however that comes.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { startClient, startDaemon, startSite, temporaryDirectory, until } from "../support/stack.mjs";
import { managedEnv, processesWith, profileOf, startStandalone } from "./support.mjs";

const site = await startSite();
after(() => site.stop());

/** A standalone server with a running browser, and a temporary folder of its own. */
async function running(t, options) {
  const temporary = temporaryDirectory("tmp");
  const server = await startStandalone({ env: { TMPDIR: temporary }, ...options });
  t.after(server.stop);
  const { mine } = await server.call("browser_open");
  return { ...server, ...mine, temporary, profile: profileOf(mine.chromePid) };
}

const gone = ({ profile }) =>
  until(() => processesWith(profile).length === 0 && !existsSync(profile), { what: "the browser's end" });

test("after kill -9 nothing is left, even of a Chrome that hangs, and a peer reaps the record", async (t) => {
  const owner = await running(t);
  const peer = await startStandalone({ dataDir: owner.dataDir });
  t.after(peer.stop);
  const ids = async (tool, list) => (await peer.call(tool))[list].map(({ id, status }) => [id, status]);
  assert.deepEqual(await ids("browser_reap", "others"), [[owner.id, "running"]]);

  process.kill(owner.chromePid, "SIGSTOP");
  process.kill(owner.pid, "SIGKILL");
  await gone(owner);
  assert.doesNotMatch(String(readdirSync(owner.temporary, { recursive: true })), /Singleton/);
  assert.deepEqual(await ids("browser_status", "orphans"), [[owner.id, "orphaned"]]);
  assert.deepEqual(await ids("browser_reap", "closed"), [[owner.id, "closed"]]);
  assert.equal((await peer.call("browser_status")).open, false);
});

test("reaping kills an orphan's Chrome, but only if its pid, start time and profile all match", async (t) => {
  const s = await running(t);
  const file = (id) => join(s.dataDir, "managed", `${id}.json`);
  const record = JSON.parse(readFileSync(file(s.id), "utf8"));
  const [chrome, profile] = record.chrome;
  // The owner's pid is in use, but by a process that started at another time.
  const orphan = (id, chrome) =>
    writeFileSync(file(id), JSON.stringify({ ...record, id, chrome, owner: { ...record.owner, startTime: 1 } }));

  writeFileSync(file("0"), "{ damaged");
  orphan("1", [chrome, `${profile}-other`]);
  orphan("2", [{ ...chrome, startTime: 1 }, profile.slice(0, -1)]);
  assert.equal((await s.call("browser_status")).orphans.length, 2);
  assert.equal((await s.call("browser_reap")).closed.length, 2);
  assert.equal((await s.call("page_snapshot")).notice, undefined);

  orphan("3", record.chrome);
  assert.equal((await s.call("browser_reap")).closed.length, 3);
  await gone(s);
});

test("a browser that dies is launched again, and the action that was running is not repeated", async (t) => {
  const s = await running(t);
  let payments = 0;
  site.route("/pay", () => {
    payments++;
    process.kill(s.chromePid, "SIGKILL");
  });
  await s.call("page_navigate", { action: "goto", url: site.page("Shop") });
  assert.equal(
    (await s.fails("page_eval", { expression: "fetch('/pay', { method: 'POST' })" })).code,
    "DEBUGGER_DETACHED",
  );
  await gone(s);
  const { open, mine } = await s.call("browser_status");
  assert.deepEqual([open, mine.status], [false, "chrome-dead"]);

  const { url: blank, notice } = await s.call("page_snapshot");
  assert.deepEqual([blank, payments], ["about:blank", 1]);
  assert.match(notice, /launched again/);
  assert.equal((await s.call("page_snapshot")).notice, undefined);

  const profile = profileOf((await s.call("browser_status")).mine.chromePid);
  await s.stop();
  await gone({ profile });
});

test("a flow tells of a relaunch too", async (t) => {
  const s = await running(t);
  process.kill(s.chromePid, "SIGKILL");
  const steps = [{ action: "navigate", url: site.page("Shop"), expectText: "Shop" }];
  assert.match((await until(() => s.call("run_flow", { steps }))).notice, /launched again/);
});

test("a window that cannot be had does not keep a headless browser from opening", async (t) => {
  const s = await startStandalone();
  t.after(s.stop);
  await s.fails("browser_open", { headed: true });
  assert.equal((await s.call("browser_open", { headed: false })).open, true);
});

test("the next server gives out other refs", async () => {
  const [dataDir, refs] = [temporaryDirectory("data"), new Set()];
  for (let run = 0; run < 2; run++) {
    const s = await startStandalone({ dataDir });
    await s.call("page_navigate", { action: "goto", url: site.page("<button>Go</button>") });
    refs.add(/ref=(e\d+)/.exec((await s.call("page_snapshot").finally(s.stop)).text)[1]);
  }
  assert.equal(refs.size, 2);
});

test("a browser that cannot start gives the cause and the remedy", async () => {
  const broken = join(temporaryDirectory("bin"), "my chrome");
  writeFileSync(broken, "#!/bin/sh\necho 'No usable sandbox!' >&2", { mode: 0o755 });
  for (const [program, message] of [
    ["/no/such/chrome", /SCTL_CHROME is \/no\/such\/chrome, and there is no such program/],
    [broken, /my chrome ended as it started.*SCTL_CHROME_ARGS=--no-sandbox.*No usable sandbox!/],
  ]) {
    const s = await startStandalone({ env: { SCTL_CHROME: program } });
    assert.match((await s.fails("page_snapshot").finally(s.stop)).message, message);
  }
});

test("through the daemon, only browser_open launches one, for its caller alone", async (t) => {
  let daemon = await startDaemon({ policy: "guarded", env: managedEnv() });
  const [one, other] = await Promise.all(["one", "other"].map((name) => startClient({ daemon, name })));
  t.after(() => Promise.all([one.stop(), other.stop(), daemon.stop()]));
  assert.match((await one.fails("tabs_list")).message, /no browser is paired.*browser_open/);

  const { mine } = await one.call("browser_open");
  assert.equal((await one.call("browser_open")).mine.id, mine.id);
  assert.equal(
    (await one.call("page_navigate", { action: "goto", url: site.page("<title>Mine</title>") })).title,
    "Mine",
  );
  assert.equal((await other.fails("tabs_list")).code, "NO_BROWSER_CONNECTED");
  assert.equal((await other.fails("browser_close", { browser: mine.id })).code, "CONFLICT");
  assert.equal((await other.call("browser_status")).others[0].id, mine.id);

  const leaving = profileOf((await other.call("browser_open")).mine.chromePid);
  await other.stop();
  await gone({ profile: leaving });

  // Its next call must not land in the person's browser.
  const profile = profileOf(mine.chromePid);
  await daemon.stop("SIGKILL");
  await gone({ profile });
  daemon = await startDaemon({ ...daemon, policy: "guarded" });
  assert.match((await one.fails("tabs_list")).message, /managed browser closed when sctl stopped/);
  await one.call("browser_close");
  assert.equal((await one.fails("tabs_list")).code, "NO_BROWSER_CONNECTED");
});

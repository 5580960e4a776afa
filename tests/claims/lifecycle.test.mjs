// Busy status, `sctl stop`, `sctl upgrade`, and what the daemon's log may hold.
import assert from "node:assert/strict";
import {
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fails, succeeds } from "../cli/support.mjs";
import {
  binary,
  launch,
  prepareDaemon,
  startClient,
  startDaemon,
  startPairedBrowser,
  startSite,
  temporaryDirectory,
  until,
} from "../support/stack.mjs";
import { connectControl } from "../trust/control.mjs";

const PRIVATE = "private-4711";
const program = join(temporaryDirectory("installed"), "sctl");

let daemon;
let serve;
let browser;
let client;
let site;
let tabId;

/** Replaces the program as installers do. */
function install(write) {
  write(`${program}.new`);
  renameSync(`${program}.new`, program);
}
const build = (path) => copyFileSync(binary("sctl"), path);
const status = () => daemon.json("status");

before(async () => {
  install(build);
  [daemon, site] = [await prepareDaemon(), await startSite()];
  serve = launch(program, [...daemon.flags, "--log-level", "debug", "serve", "--policy", "open"]);
  await until(async () => (await status()).pid);
  browser = await startPairedBrowser(daemon);
  client = await startClient({ daemon });
  ({ tabId } = await client.call("page_navigate", {
    action: "goto",
    url: `${site.page(`<input>${PRIVATE}`)}?${PRIVATE}`,
  }));
});
after(() => Promise.all([client, browser, serve, site].map((part) => part?.stop())));

test("status says who the daemon is and what it can do", async () => {
  const idle = await until(async () => [await status()].find(({ cdpPending }) => cdpPending === 0));
  assert.deepEqual(idle, {
    ...idle,
    requestsInFlight: 0,
    recordingActive: false,
    sensitivePhaseBlocked: false,
    taintedTabs: 0,
    cooperativeUpgrade: 1,
    vaultEntry: 1,
    vaultFill: 1,
    pid: serve.child.pid,
    stale: false,
  });
  assert.equal((await daemon.json("upgrade")).status, "current");
});

test("a call in flight or a recording refuses a stop", async () => {
  let answer;
  const url = site.route("/held", (_, response) => {
    answer = () => response.end();
  });
  const acting = client.call("page_eval", { expression: `fetch("${url}").then(() => 1)`, timeoutMs: 60_000 });
  await until(() => answer);
  const busy = await status();
  assert.ok(busy.requestsInFlight === 1 && busy.cdpPending >= 1);
  await fails(daemon.cli("stop"), /DAEMON_BUSY: .*in flight.*daemon_busy_or_recording/);
  answer();
  assert.equal((await acting).value, 1);

  await client.call("debug_start");
  assert.equal((await status()).recordingActive, true);
  assert.match(await succeeds(daemon.cli("status")), /busy: .*recorded/);
  await fails(daemon.cli("stop"), /DAEMON_BUSY: .*recorded/);
  await client.call("debug_stop");
});

test("an upgrade tries the new build first, and keeps the process, tabs and claims", async () => {
  const { code } = await status();
  install((path) => writeFileSync(path, "#!/bin/sh\nexit 1\n", { mode: 0o755 }));
  await fails(daemon.cli("upgrade"), /does not start, so the running daemon stays/);
  install(build);
  assert.match(await succeeds(daemon.cli("status")), /stale: .*sctl upgrade/);
  assert.equal((await daemon.json("upgrade")).status, "upgraded");
  const now = await until(async () => [await status()].find(({ browsers }) => browsers[0].online));
  assert.deepEqual([now.pid, now.stale, now.policy, now.code === code], [serve.child.pid, false, "open", false]);
  assert.equal((await client.fails("page_snapshot", { tabId, agentId: "other" })).code, "CLAIMED");
  assert.equal((await client.call("page_snapshot")).tabId, tabId);
});

test("the log holds nothing of pages, arguments or errors, and only its owner can read it", async () => {
  await client.call("page_fill", { selector: "input", text: PRIVATE });
  await client.fails("page_eval", { expression: `throw new Error("${PRIVATE}")` });
  await client.fails("page_navigate", { action: "goto", url: `http://${PRIVATE}.invalid/` });
  await fetch(`http://${daemon.address}/`, { headers: { origin: `https://${PRIVATE}.test` } });
  const logs = join(daemon.dataDir, "logs");
  await until(() => readFileSync(join(logs, "sctl.log"), "utf8").includes("origin.rejected"));
  assert.equal(statSync(logs).mode & 0o777, 0o700);
  for (const file of readdirSync(logs).map((name) => join(logs, name))) {
    assert.equal(statSync(file).mode & 0o777, 0o600);
    assert.ok(!readFileSync(file, "utf8").includes(PRIVATE), file);
  }
});

test("an idle daemon refuses new work once it has agreed to stop, and leaves the tabs open", async () => {
  const control = await connectControl(daemon);
  assert.deepEqual((await control.call("stop", {})).Ok.json, { stopping: true });
  const late = await control.call("tabs_list", {}).catch(() => undefined);
  // On a busy machine the daemon may be gone by now.
  if (late) assert.match(late.Err.message, /daemon_retiring/);
  control.close();
  assert.equal((await serve.exited).status, 0);
  const { targetInfos } = await browser.cdp.send("Target.getTargets");
  assert.equal(targetInfos.filter(({ type }) => type === "page").length, 2);
  assert.equal(await succeeds(daemon.cli("stop")), "sctl is not running\n");
});

test("a log that is a link is not followed, and sctl works and stops without it", async () => {
  for (const linked of ["logs", "logs/sctl.log"]) {
    const [dataDir, elsewhere] = [temporaryDirectory("data"), temporaryDirectory("elsewhere")];
    if (linked !== "logs") mkdirSync(join(dataDir, "logs"));
    symlinkSync(linked === "logs" ? elsewhere : join(elsewhere, "file"), join(dataDir, linked));
    const other = await startDaemon({ dataDir });
    assert.match(await succeeds(other.cli("stop")), /^stopped/);
    assert.equal((await other.json("status")).daemonVersion, "");
    assert.deepEqual(readdirSync(elsewhere), []);
  }
});

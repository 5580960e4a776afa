// The commands that need no browser.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, test } from "node:test";
import { binary, launch, prepareDaemon, run, startDaemon, temporaryDirectory, until } from "../support/stack.mjs";
import { fails, parseTable, succeeds } from "./support.mjs";

const absent = await prepareDaemon();
const daemon = await startDaemon();
after(() => daemon.stop());

const states = ({ stdout }) => Object.fromEntries(JSON.parse(stdout).checks.map(({ id, state }) => [id, state]));

test("a usage error exits 3 before any daemon is needed", async () => {
  for (const [line, reason] of [
    ["", /Usage/],
    ["dance", /unrecognized subcommand/],
    ["status -o source", /table, json/],
    ["status --log-level loud", /debug, info, warn, error/],
    ["serve --policy lax", /guarded, open/],
    ["tabs close", /TAB_ID/],
    ["tabs activate one", /invalid value 'one'/],
    ["tabs list --window 0", /invalid value '0'/],
    ["page click e1 --selector a", /cannot be used with/],
    ["page click e1 --tab 0", /invalid value '0'/],
    ["page click e1 --count 0", /invalid value '0'/],
    ["page click e1 --timeout 5", /500ms/],
    ["page click e1 --modifiers Hyper", /Alt, Control, Meta, Shift/],
    ["page click --x 1", /--y/],
    ["page fill e1", /then the text/],
    ["page fill --selector a e1 text", /not both/],
    ["page scroll --dy NaN", /pixels/],
    ["page wait", /required/],
    ["page wait --text a --url b", /cannot be used with/],
    ["page screenshot e1 --full", /cannot be used with/],
    ["page screenshot --selector=", /value is required/],
    ["page screenshot -f -", /never goes to stdout/],
    ["page detach --all --tab 1", /cannot be used with/],
    ["windows state 1 tiny", /normal, minimized, maximized, fullscreen/],
    ["groups edit 1 --collapse --expand", /cannot be used with/],
    ["reading-list list --read --unread", /cannot be used with/],
    ["bookmarks list --recursive --limit 5", /cannot be used with/],
    ["history search --limit 0", /invalid value '0'/],
    ["recent list --limit 26", /invalid value '26'/],
    ["browsing-data clear --types passwords --yes", /possible values: cache/],
    ["cookies list --domain=", /value is required/],
    ["cookies clear --yes", /--domain.*--all/],
    ["cookies set --url http://a.test --name a --value b --expires 7d", /give a time/],
    ["audit --since yesterday", /7d, 12h or 30m/],
    ["audit --since 1969-01-01T00:00:00Z", /before 1970/],
    ["audit --limit 1001", /1001/],
  ]) {
    await fails(absent.cli(...line.split(" ").filter(Boolean)), reason);
  }
  for (const address of ["8643", "127.0.0.1:0", "127.0.0.1:65536"]) {
    await fails(run(binary("sctl"), ["version", "--listen-address", address]), /invalid value/);
  }
});

test("help, version and completions", async () => {
  assert.match(await succeeds(absent.cli("page", "click", "-h")), /--selector.*--data-dir/s);
  const version = await absent.json("version");
  assert.deepEqual(Object.keys(version), ["version", "commit", "buildDate", "platform"]);
  assert.equal((await succeeds(absent.cli("version"))).split("\n")[0], `sctl ${version.version}`);
  for (const shell of ["zsh", "fish", "powershell"]) {
    assert.match(await succeeds(absent.cli("completions", shell)), /screenshot/);
  }
  const complete = 'source <("$0" completions bash); COMP_WORDS=(sctl page scre); COMP_CWORD=2; _sctl sctl scre page';
  const script = `${complete}; echo $COMPREPLY`;
  assert.equal(await succeeds(run("bash", ["-c", script, binary("sctl")])), "screenshot\n");
});

test("a closed stdout ends a command quietly, and a full one is an error", async () => {
  const closed = launch(binary("sctl"), ["completions", "bash"]);
  closed.child.stdout.destroy();
  const { status, stderr } = await closed.exited;
  assert.deepEqual([status, stderr], [0, ""]);
  await fails(run("sh", ["-c", '"$0" version > /dev/full', binary("sctl")]), /cannot write to stdout/);
});

test("with no daemon, status says so and the others say how to start it", async () => {
  assert.match(await succeeds(absent.cli("status")), /not running.*unreachable/);
  assert.deepEqual(await absent.json("status"), { daemonVersion: "", extConnected: false, securityCount: 0 });
  await fails(absent.cli("tabs", "list"), /^error: DAEMON_UNREACHABLE: .*sctl serve/);
  const doctor = await absent.cli("doctor");
  assert.equal(doctor.status, 3);
  assert.deepEqual(
    parseTable(doctor.stdout.split("\nAI clients:")[0]).map((row) => row.STATE),
    ["failed", "skipped", "skipped", "skipped", "skipped", "warning"],
  );
  assert.match(doctor.stderr, /^error: Daemon: .*Start the sctl app/);
});

test("before any pairing", async () => {
  const status = await succeeds(daemon.cli("status"));
  assert.match(
    status,
    /^daemon version: \d+\.\d+\.\d+\n.*policy: open\nkeys: in owner-only files.*extension connected: false/s,
  );
  assert.equal(await succeeds(daemon.cli("browsers")), "(no browsers)\n");
  assert.deepEqual(await daemon.json("browsers", "list"), []);
  await fails(daemon.cli("tabs", "list"), /^error: NO_BROWSER_CONNECTED: .*(pair|connect)/i);
  await fails(daemon.cli("browsers", "forget", "nobody"), /^error: BROWSER_NOT_FOUND/);
  assert.match(
    await succeeds(daemon.cli("connect")),
    /: [0-9A-HJKMNP-TV-Z]{4}-[0-9A-HJKMNP-TV-Z]{4}\n.*popup.*not share/s,
  );
  const doctor = await daemon.cli("doctor", "-o", "json");
  assert.deepEqual([states(doctor).token, states(doctor).browsers], ["ok", "failed"]);
  assert.match(doctor.stderr, /sctl browsers install/);
});

test("browsers install needs no daemon, and says whether it changed anything", async () => {
  const first = await absent.json("browsers", "install");
  const { version } = await absent.json("version");
  assert.deepEqual(first, { dir: join(absent.dataDir, "browser-extension"), version, changed: true });
  assert(existsSync(join(first.dir, "manifest.json")));
  assert.equal((await absent.json("browsers", "install")).changed, false);
  assert.match(await succeeds(absent.cli("browsers", "install")), /Load unpacked/);

  const file = join(temporaryDirectory("file"), "file");
  writeFileSync(file, "");
  await fails((await prepareDaemon({ dataDir: file })).cli("browsers", "install"), /cannot write.*--data-dir/);
});

test("the flag beats SCTL_DATA_DIR, and a wrong directory is pointed out", async () => {
  const status = (dir, ...flags) =>
    run(binary("sctl"), ["status", "--listen-address", daemon.address, ...flags], { env: { SCTL_DATA_DIR: dir } });
  await succeeds(status(daemon.dataDir));
  await succeeds(status(absent.dataDir, "--data-dir", daemon.dataDir));
  await fails(status(absent.dataDir), /^error: .*--data-dir/);

  const wrong = await prepareDaemon({ address: daemon.address });
  writeFileSync(join(wrong.dataDir, "control.token"), "ab".repeat(32));
  await fails(wrong.cli("tabs", "list"), /--data-dir/);
  const doctor = await wrong.cli("doctor", "-o", "json");
  assert.deepEqual([states(doctor).daemon, states(doctor).token], ["ok", "failed"]);
  assert.match(await succeeds(daemon.cli("status")), /security events: .*handshake\.failed=\d/);
});

test("a second daemon is turned away, and the first is unharmed", async () => {
  await fails(daemon.cli("serve"), /error: .*already/);
  await fails((await prepareDaemon({ dataDir: daemon.dataDir })).cli("serve"), /error: .*already/);
  await fails((await prepareDaemon({ address: daemon.address })).cli("serve"), /error: .*--listen-address/);
  assert((await daemon.json("status")).daemonVersion);
});

test("another program on the port is named as such", async (t) => {
  const other = createServer((_, response) => response.end("hello")).listen(0, "127.0.0.1");
  t.after(() => other.close());
  await once(other, "listening");
  const place = await prepareDaemon({ address: `127.0.0.1:${other.address().port}` });
  await fails(place.cli("serve"), /error: .*--listen-address/);
  await fails(place.cli("status"), /another program.*--listen-address/);
  await fails(place.cli("tabs", "list"), /another program/);
  assert.match((await place.cli("doctor")).stderr, /Daemon: another program/);
});

test("serve stays on loopback unless told otherwise", async () => {
  const place = await prepareDaemon({ address: absent.address.replace("127.0.0.1", "0.0.0.0") });
  await fails(place.cli("serve"), /--allow-remote/);
});

for (const signal of ["SIGINT", "SIGTERM"]) {
  test(`serve stops cleanly on ${signal}, having printed nothing to stdout`, async () => {
    const place = await prepareDaemon();
    const serve = launch(binary("sctl"), ["serve", ...place.flags]);
    await until(async () => (await place.json("status")).policy === "guarded");
    serve.child.kill(signal);
    assert.equal(await succeeds(serve.exited), "");
    assert(existsSync(join(place.dataDir, "logs/sctl.log")));
  });
}

test("rules are added, listed and removed", async () => {
  const line = (text) => succeeds(daemon.cli("rules", ...text.split(" ")));
  assert.equal(await line("list"), "(no rules)\n");
  assert.equal(await line("block https://www.bank.test/login"), "added bank.test: blocked, for all clients\n");
  await line("read-only *.mail.test --client editor");
  await line("ask shop.test");
  assert.deepEqual(
    parseTable(await line("list"))
      .map(Object.values)
      .sort(),
    [
      ["*.mail.test", "read-only", "editor"],
      ["bank.test", "blocked", "(all)"],
      ["shop.test", "ask", "(all)"],
    ],
  );
  await fails(daemon.cli("rules", "block", "not a site"), /INVALID_REQUEST/);
  assert.equal(await line("remove bank.test"), "removed bank.test: blocked, for all clients\n");
  assert.equal((await daemon.json("rules")).rules.length, 2);
});

test("pause stops calls until resume", async () => {
  assert.match(await succeeds(daemon.cli("pause")), /paused/);
  assert.match(await succeeds(daemon.cli("status")), /agents: paused/);
  await fails(daemon.cli("tabs", "list"), /^error: PAUSED/);
  assert.match((await daemon.cli("doctor")).stderr, /resume/);
  assert.deepEqual(await daemon.json("resume"), { paused: false });
});

test("audit filters, and follows until Ctrl-C", async () => {
  await daemon.cli("windows", "list");
  const rows = parseTable(await succeeds(daemon.cli("audit", "--since", "1h", "--client", "sctl-cli")));
  assert.deepEqual(Object.keys(rows[0]), ["TIME", "CLIENT", "SITE", "OPERATION", "OUTCOME", "DECISION", "SUMMARY"]);
  assert.match(rows[0].TIME, /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$/);
  assert.deepEqual([rows.at(-1).OPERATION, rows.at(-1).OUTCOME], ["windows_list", "NO_BROWSER_CONNECTED"]);
  assert.equal(await succeeds(daemon.cli("audit", "--client", "nobody")), "(no activity)\n");
  assert.deepEqual(await daemon.json("audit", "--since", "2999-01-01T00:00:00Z"), { rows: [] });

  const follow = launch(binary("sctl"), [...daemon.flags, "audit", "--follow", "--limit", "1", "-o", "json"]);
  const seen = () =>
    follow.output.stdout
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line).operation);
  await until(() => seen().length > 0);
  await daemon.cli("tabs", "list");
  await daemon.cli("tabs", "close", 1);
  await until(() => seen().includes("tabs_close"));
  follow.child.kill("SIGINT");
  assert.equal((await follow.exited).status, 2);
  assert.deepEqual(seen(), ["windows_list", "tabs_list", "tabs_close"]);
});

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { binary, launch, run, startDaemon, until } from "../support/stack.mjs";
import { prepareApp, startApp, WINDOW } from "./support/app.mjs";
import { startDesktop } from "./support/desktop.mjs";
import { findTray } from "./support/tray.mjs";

let desktop;
let place;
let tray;

before(async () => {
  desktop = await startDesktop();
  place = await prepareApp(desktop);
  tray = findTray(desktop);
});
after(() => desktop?.stop());

const launchAgain = (...args) => run(binary("sctl-app"), [...place.flags, ...args], { env: desktop.env });
const isRunning = async () => Boolean((await place.json("status")).daemonVersion);

async function inTray(t, options) {
  const app = await startApp(desktop, place, { args: ["--background"], ...options });
  t.after(() => app.stop());
  await tray.item("Quit");
  return app;
}

function webviews({ child: { pid } }) {
  const children = readdirSync(`/proc/${pid}/task`).map((id) =>
    readFileSync(`/proc/${pid}/task/${id}/children`, "utf8"),
  );
  const names = (children.join(" ").match(/\d+/g) ?? []).map((child) => readFileSync(`/proc/${child}/cmdline`, "utf8"));
  return names.filter((name) => name.includes("WebKitWebProcess")).length;
}

/** Starts the app where it cannot run, dismisses its dialog, and gives what it printed. */
async function refusal() {
  const app = launch(binary("sctl-app"), place.flags, { env: desktop.env });
  await desktop.press(await desktop.window(WINDOW), "Escape");
  const { status, stderr } = await app.exited;
  assert.equal(status, 3);
  return stderr;
}

test("a webview exists only while the window is open, and a second launch opens it", async (t) => {
  const app = await inTray(t);
  assert.equal((await launchAgain("--background")).status, 0);
  assert.deepEqual([await desktop.windows(WINDOW), webviews(app)], [[], 0]);

  assert.equal((await launchAgain()).status, 0);
  const window = await desktop.window(WINDOW);
  const code = join(place.dataDir, "browser-extension/pairing.json");
  await until(() => existsSync(code), { what: "the first-start guide to open pairing" });
  assert.equal(webviews(app), 1);
  await launchAgain();
  assert.deepEqual(await desktop.windows(WINDOW), [window]);

  await desktop.press(window, "alt+F4");
  await until(() => webviews(app) === 0, { what: "the webview to end" });
  await until(() => !existsSync(code), { what: "pairing to close with the window" });
  assert.equal(await isRunning(), true);

  await tray.choose("Open sctl");
  await desktop.window(WINDOW);
});

test("Quit and SIGTERM stop the daemon cleanly", async (t) => {
  for (const stop of [() => tray.choose("Quit"), (app) => app.child.kill("SIGTERM")]) {
    const app = await inTray(t);
    await stop(app);
    const { status, signal } = await app.exited;
    assert.deepEqual([status, signal], [0, null]);
    assert.equal(await isRunning(), false);
  }
});

test("the login entry starts the same app with no window, though its paths have spaces", async (t) => {
  const flags = ["--listen-address", place.address, "--log-level", "debug"];
  const first = await inTray(t, { flags, env: { SCTL_DATA_DIR: place.dataDir } });
  await tray.choose("Start at login");
  await until(async () => (await tray.item("Start at login")).ticked);
  await first.stop();

  // `gio launch` reads the entry as a desktop does. The shell keeps the process group alive for the app.
  const entry = join(desktop.home, ".config/autostart/sctl.desktop");
  assert.match(readFileSync(entry, "utf8"), /"--log-level" "debug"/);
  const session = launch("sh", ["-c", 'gio launch "$0" && exec sleep 600', entry], { env: desktop.env });
  t.after(() => session.stop());
  await until(isRunning);
  assert.equal((await tray.item("Start at login")).ticked, true);
  assert.deepEqual(await desktop.windows(WINDOW), []);

  await tray.choose("Start at login");
  await until(() => !existsSync(entry));
});

test("a desktop with no tray gets the window", async (t) => {
  const bare = await startDesktop({ tray: false });
  const app = await startApp(bare, await prepareApp(bare), { args: ["--background"] });
  t.after(() => app.stop().then(bare.stop));
  assert.ok(await bare.window(WINDOW));
});

test("when sctl serve holds the port, the app says so and leaves it running", async (t) => {
  const serve = await startDaemon({ dataDir: place.dataDir, address: place.address, policy: "guarded" });
  t.after(() => serve.stop());
  assert.match(await refusal(), /`sctl serve` is already running.*stop `sctl serve`/);
  assert.equal(await isRunning(), true);
});

test("when another program holds the port, the app names the port and the remedy", async (t) => {
  const squatter = createServer((socket) => socket.destroy()).listen(place.address.split(":")[1], "127.0.0.1");
  t.after(() => squatter.close());
  await once(squatter, "listening");
  assert.match(await refusal(), new RegExp(`${place.address}.*--listen-address`));
});

test("no display and a bad flag are messages, not panics", async () => {
  const cases = [
    [place.flags, /no display.*`sctl serve`/],
    [["--listen-address", "nonsense"], /host:port/i],
    [[...place.flags, "--log-level", "loud"], /debug, info, warn, error/],
  ];
  for (const [args, message] of cases) {
    const { status, stderr } = await run(binary("sctl-app"), args);
    assert.equal(status, 3);
    assert.match(stderr, message);
  }
});

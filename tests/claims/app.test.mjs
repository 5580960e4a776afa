// Stopping and upgrading the tray app.
import assert from "node:assert/strict";
import { copyFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fails, succeeds } from "../cli/support.mjs";
import { findDialog } from "../desktop/support/dialog.mjs";
import { startScene } from "../desktop/support/scene.mjs";
import { binary, launch, startPairedBrowser, temporaryDirectory, until } from "../support/stack.mjs";

const program = join(temporaryDirectory("installed"), "sctl-app");

let s;
before(async () => {
  s = await startScene();
  copyFileSync(binary("sctl-app"), program);
});
after(() => s?.stop());

async function start() {
  s.app = launch(program, [...s.place.flags, "--background"], { env: s.desktop.env });
  await s.tray.item("Quit");
}

test("the app is upgraded in place, and stops when it is asked to", async () => {
  await start();
  utimesSync(program, 1, 1);
  assert.equal((await s.place.json("upgrade")).status, "upgraded");
  const { pid, app } = await s.place.json("status");
  assert.deepEqual([pid, app], [s.app.child.pid, true]);
  await s.tray.item("Quit");
  await succeeds(s.place.cli("stop"));
  assert.equal((await s.app.exited).status, 0);
});

test("Quit asks while sctl is busy, Enter cancels, and the person can quit anyway", async () => {
  await start();
  s.browser = await startPairedBrowser(s.place, { headless: true });
  const cutOff = fails(
    s.place.cli("tabs", "open", s.site.page("Hello")),
    /DAEMON_UNREACHABLE.*may already have happened/,
  );
  await findDialog(s.desktop);
  await until(async () => (await s.tray.items()).some(({ label }) => label === "Waiting for you"));
  await s.tray.choose("Quit");
  await (await findDialog(s.desktop, "sctl")).press("Return");
  await s.desktop.noWindow("sctl");
  await fails(s.place.cli("stop"), /DAEMON_BUSY/);

  await s.tray.choose("Quit");
  await (await findDialog(s.desktop, "sctl")).press("alt+q");
  assert.equal((await s.app.exited).status, 0);
  await cutOff;
});

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { startDesktop } from "../desktop/support/desktop.mjs";
import { startDaemon, startPairedBrowser, until } from "../support/stack.mjs";

let desktop, keychain, daemon, browser;
async function restart() {
  await daemon.stop();
  daemon = await startDaemon({ ...daemon, env: desktop.env });
}
const trouble = () => until(async () => (await daemon.json("status")).keyTrouble);
const online = () => until(() => daemon.json("tabs", "list"));

before(async () => {
  desktop = await startDesktop({ tray: false });
  keychain = desktop.keychain;
  daemon = await startDaemon({ env: desktop.env });
  browser = await startPairedBrowser(daemon, { headless: true });
  assert.equal((await daemon.json("status")).keyStorage, "keychain");
});
after(() => Promise.all([browser, daemon, desktop].map((part) => part?.stop())));

test("a keychain that starts late is named, and the browser connects once it is there", async () => {
  await keychain.stop();
  await restart();
  assert.match(await trouble(), /keychain.*is not running/);
  assert.equal((await daemon.cli("tabs", "list")).status, 3);
  keychain = desktop.startKeychain();
  await online();
});

test("a locked keychain is named, lets no browser in, and costs no pairing", async () => {
  const lock = ["org.freedesktop.Secret.Service.Lock", "['/org/freedesktop/secrets/collection/login']"];
  await desktop.dbus("org.freedesktop.secrets", "/org/freedesktop/secrets", ...lock);
  await restart();
  assert.match(await trouble(), /keychain is locked/);
  assert.match((await daemon.cli("doctor")).stdout, /keychain is locked/);
  assert.equal((await daemon.cli("tabs", "list")).status, 3);

  await keychain.stop();
  keychain = desktop.startKeychain();
  // By itself, the daemon waits a minute before it may raise another prompt to unlock.
  await desktop.exec("gdbus", "wait", "--session", "org.freedesktop.secrets");
  await restart();
  await online();
});

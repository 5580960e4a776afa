// One browser's life with a daemon: pairing, restarts, an update, and being forgotten. The tests build on each other.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { badge, enterDeveloperMode, inWorker, openPopup, reloadExtension, stopWorker } from "../support/extension.mjs";
import { startBrowser, startDaemon, startDisplay, until } from "../support/stack.mjs";

let display, daemon, browser, folder, popup, paired;

before(async () => {
  [display, daemon] = await Promise.all([startDisplay(), startDaemon()]);
  folder = await daemon.install();
  browser = await startBrowser({ extensions: [folder], display });
  popup = await openPopup(browser);
});
after(async () => {
  await Promise.all([browser?.stop(), daemon?.stop()]);
  await display?.stop();
});

const listed = () => daemon.json("browsers", "list");

/** Waits until the same pairing, and no other, serves calls again. */
async function comesBack() {
  await until(async () => (await daemon.json("tabs", "list")).tabs.length > 0);
  assert.deepEqual(
    (await listed()).map(({ id }) => id),
    [paired.id],
  );
}

async function restartBrowser(signal) {
  await browser.stop(signal);
  await until(async () => !(await listed())[0].online);
  browser = await startBrowser({ extensions: [folder], display, profile: browser.profile });
}

test("an unpaired browser says how to pair, and serves nobody", async () => {
  await popup.shows(/Not paired yet.*sctl connect/s);
  await until(async () => (await badge(browser)) === "!");
  assert.match((await daemon.cli("tabs", "list")).stderr, /NO_BROWSER_CONNECTED/);
});

test("an open pairing window alone pairs nothing, and a wrong code gets the remedy", async () => {
  const { code } = await daemon.json("connect");
  await popup.shows(/Ready to pair/);
  await popup.enter("Pairing code", "ABC");
  await popup.shows(/8 letters and digits/);
  await popup.enter("Pairing code", (code[0] === "2" ? "3" : "2") + code.slice(1));
  await popup.shows(/wrong or has expired.*get a new one/s);
  assert.deepEqual(await listed(), []);
});

test("the code pairs as people type it: in lower case, spaced, with O for 0 and l for 1", async () => {
  const { code } = await daemon.json("connect");
  await popup.enter(
    "Pairing code",
    ` ${code.toLowerCase().replace("-", " ").replaceAll("0", "O").replaceAll("1", "l")} `,
  );
  await popup.shows(/Connected/);
  paired = await until(async () => (await listed()).find(({ online }) => online));
  assert.match(paired.name, new RegExp(`^chrom[a-z]+-${paired.id.slice(0, 4)}$`));
  await popup.shows(new RegExp(paired.name));
  await until(async () => (await badge(browser)) === "");
  await until(() => !existsSync(join(folder, "pairing.json")));
});

for (const signal of ["SIGTERM", "SIGKILL"]) {
  test(`it finds a daemon that restarts after ${signal}`, async () => {
    await daemon.stop(signal);
    await popup.shows(/sctl is not running.*sctl serve/s);
    daemon = await startDaemon({ dataDir: daemon.dataDir, address: daemon.address });
    await comesBack();
  });
}

test("a daemon with another data directory is named, and costs no pairing", async () => {
  await daemon.stop();
  const other = await startDaemon({ address: daemon.address });
  await popup.shows(/another data directory/).finally(other.stop);
  await popup.shows(/sctl is not running/);
  daemon = await startDaemon({ dataDir: daemon.dataDir, address: daemon.address });
  await comesBack();
});

test("a stopped worker comes back with nothing to wake it", async () => {
  await popup.close();
  const connections = () => daemon.log().split("is online").length;
  const before = connections();
  await stopWorker(browser);
  await until(() => connections() > before);
  await comesBack();
});

for (const signal of ["SIGTERM", "SIGKILL"]) {
  test(`it is back when the browser restarts after ${signal}`, async () => {
    await restartBrowser(signal);
    await comesBack();
  });
}

test("an outdated copy is refreshed and reloaded, and stays paired", async () => {
  await enterDeveloperMode(browser);
  const worker = join(folder, JSON.parse(readFileSync(join(folder, "manifest.json"))).background.service_worker);
  const current = readFileSync(worker, "utf8");
  const { digest } = JSON.parse(readFileSync(join(folder, "sctl-bundle.json")));
  await daemon.stop();
  writeFileSync(worker, `${current.replace(digest, "0".repeat(64))}; globalThis.outdated = true;`);
  await reloadExtension(browser);
  await until(() => inWorker(browser, "globalThis.outdated"));
  const run = () => until(async () => (await inWorker(browser, "chrome.storage.session.get()")).startedAt);
  const startedAt = await run();

  daemon = await startDaemon({ dataDir: daemon.dataDir, address: daemon.address });
  await comesBack();
  assert.equal(readFileSync(worker, "utf8"), current);
  assert.equal(await inWorker(browser, "globalThis.outdated"), undefined);
  assert.equal(await run(), startedAt, "tab IDs would be taken for those of an earlier run");
});

test("a forgotten browser is cut off and says so, and --accept pairs it again", async () => {
  popup = await openPopup(browser);
  assert.deepEqual(await daemon.json("browsers", "forget", paired.name), { forgot: paired.name });
  await popup.shows(/does not know this browser.*Pairing code/s);
  assert.deepEqual(await listed(), []);
  const again = await daemon.json("connect", "--accept");
  assert.deepEqual([again.id, again.online], [paired.id, true]);
  await popup.shows(/Connected/);
});

test("the popup's address points it at a daemon that does not keep its folder", async (t) => {
  const other = await startDaemon();
  t.after(() => other.stop());
  await popup.click("Connection");
  await popup.enter("Daemon address", "a.test");
  await popup.shows(/Enter an IP address or localhost, and a port/);
  await popup.enter("Daemon address", other.address);
  await popup.shows(/does not know this browser/);
  await popup.enter("Pairing code", (await other.json("connect")).code);
  await until(async () => (await other.json("browsers", "list"))[0].online);
  assert.equal((await listed())[0].online, false);
});

// Uninstalling an extension takes a click in the approval window, and another in Chrome's own dialog.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { approvalWindow, badge, noApprovalWindow, openPage } from "../support/extension.mjs";
import {
  launch,
  run,
  startClient,
  startDaemon,
  startDisplay,
  startStack,
  temporaryDirectory,
  until,
} from "../support/stack.mjs";

const NAMES = ["Confirmed", "Denied", "Cancelled", "Abandoned", "Closed", "Late", "Forgotten"];
let s, display, windowManager;

before(async () => {
  display = await startDisplay();
  windowManager = launch("openbox", [], { env: { DISPLAY: display.name } });
  await until(async () => (await xdotool("get_num_desktops")).status === 0);
  const extensions = NAMES.map((name) => {
    const folder = temporaryDirectory(name);
    writeFileSync(join(folder, "manifest.json"), JSON.stringify({ manifest_version: 3, name, version: "1" }));
    return folder;
  });
  s = await startStack({ display, extensions });
});
after(async () => {
  await Promise.all([s?.stop(), windowManager?.stop()]);
  await display?.stop();
});

const xdotool = (...args) => run("xdotool", args, { env: { DISPLAY: display.name } });
const installed = async (name) =>
  (await s.call("extensions", { action: "list" })).items.find((item) => item.name === name);

async function request(name, outcome, options) {
  await noApprovalWindow(s.browser);
  // A client that was just denied is not asked about again.
  await s.client.stop();
  s.client = await startClient({ daemon: s.daemon, name: `client-${name}` });
  const { id } = await installed(name);
  const result = s[outcome]("extensions", { action: "uninstall", id }, options);
  return { id, result, page: await approvalWindow(s.browser) };
}

async function clickUninstall(page) {
  await page.click("Uninstall");
  await page.shows(/browser’s own dialog/);
}

/** Chrome's dialog cannot be seen from here and ignores early input, so the key is repeated until our window goes. */
async function answerChrome(page, key) {
  await until(async () => {
    const { targetInfos } = await s.browser.cdp.send("Target.getTargets");
    if (!targetInfos.some(({ targetId }) => targetId === page.targetId)) return true;
    await xdotool("key", key);
  });
}

test("both confirmations uninstall it, even under the open policy", async () => {
  const { id, result, page } = await request("Confirmed", "call");
  await page.shows(/Confirmed/);
  await clickUninstall(page);
  assert(await installed("Confirmed"), "our click alone must not remove it");
  await answerChrome(page, "Return");
  assert.deepEqual(await result, { id, name: "Confirmed", contentTrust: "untrusted-page-content" });
  assert.equal(await installed("Confirmed"), undefined);
});

test("Deny keeps it", async () => {
  const { result, page } = await request("Denied", "fails");
  await page.click("Deny");
  assert.equal((await result).code, "USER_REJECTED");
  assert(await installed("Denied"));
});

test("cancelling Chrome's dialog keeps it", async () => {
  const { result, page } = await request("Cancelled", "fails");
  await clickUninstall(page);
  await answerChrome(page, "Escape");
  assert.equal((await result).code, "USER_REJECTED");
  assert(await installed("Cancelled"));
});

test("if the caller leaves while Chrome's dialog is up, that dialog stays and decides", async () => {
  const leaving = new AbortController();
  const { result, page } = await request("Abandoned", "call", { signal: leaving.signal });
  await clickUninstall(page);
  leaving.abort();
  await assert.rejects(result);
  await until(async () => (await badge(s.browser)) === "");
  await answerChrome(page, "Return");
  await until(async () => !(await installed("Abandoned")));
});

// On Linux, Chrome's dialog closes with our window, so its later Remove is played by the extension removing itself.
test("closing our window under Chrome's dialog is no answer: only the removal is", async () => {
  const { id, result, page } = await request("Closed", "call");
  await clickUninstall(page);
  await page.close();
  await noApprovalWindow(s.browser);
  const own = await openPage(s.browser, `chrome-extension://${id}/manifest.json`);
  await own.evaluate("setTimeout(() => chrome.management.uninstallSelf(), 100)");
  assert.equal((await result).name, "Closed");
});

test("the time runs out under Chrome's dialog too, whether or not our window is still there", async () => {
  await s.daemon.stop();
  s.daemon = await startDaemon({ ...s.daemon, env: { SCTL_PROMPT_TIMEOUT_MS: "6000" } });
  await until(() => installed("Late"));
  for (const name of ["Forgotten", "Late"]) {
    const { result, page } = await request(name, "fails");
    await clickUninstall(page);
    if (name === "Forgotten") await page.close();
    assert.equal((await result).code, "OPERATION_EXPIRED");
    assert(await installed(name));
  }
});

// The person's side of a taint and of a closed gate, in the real app.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { driveApp } from "../desktop/support/app.mjs";
import { startScene } from "../desktop/support/scene.mjs";
import { until } from "../support/stack.mjs";
import { broker, FILLED, FORM, PASSWORD, uncertain } from "./support.mjs";

let s;
let agent;
let vault;

before(async () => {
  s = await startScene();
  s.app = await driveApp(s.desktop, s.place);
  const name = await s.finishSetup();
  for (const control of ["Permissions", "Open", "Stop asking", "Browsers"]) await s.app.window.click(control);
  await until(async () => (await s.place.json("status")).policy === "open");
  agent = await s.client("agent");
  vault = broker({ daemon: s.place, browser: { info: { name } } }, `http://localhost:${s.site.port}`);
});
after(() => s?.stop());

async function signInTab() {
  const tab = await agent.call("tabs_open", s.pageOn("localhost", `${FORM}<button id="go">Go</button>`));
  await agent.call("page_wait", { selector: "#go" });
  return tab;
}

test("the person sees a taint, and lifts it after a warning", async () => {
  const { window } = s.app;
  assert.deepEqual(await vault.fill(await signInTab(), "password", "#pass", PASSWORD), FILLED);
  await window.sees(/A tab holds a secret.*localhost/s);
  await window.click("Lift…");
  await window.sees("They can read any password");
  assert.equal((await agent.fails("page_screenshot")).code, "TAB_TAINTED");
  await window.click("Lift");
  await until(async () => !(await window.text()).includes("holds a secret"));
  assert.ok((await agent.call("page_screenshot")).image);
});

test("a closed gate is shown on the first page, and the person recovers from it there", async () => {
  const { window } = s.app;
  await window.click("Activity");
  const tab = await signInTab();
  assert.deepEqual(await vault.submit(tab), uncertain("cleanup_unverified", true));
  await window.sees("All agents are blocked");
  await window.sees("Waiting for you");
  await window.click("Close and recover…");
  await window.click("Close tab");
  const { tabs } = await until(() => agent.call("tabs_list"));
  assert.ok(tabs.every(({ tabId }) => tabId !== tab.tabId));
  await window.sees("cleared its marker");
});

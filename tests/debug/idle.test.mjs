// With the five idle minutes cut to half a second, a recording's hour is six seconds.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inWorker } from "../support/extension.mjs";
import { startStack, until } from "../support/stack.mjs";

test("an idle tab is let go, but not before its recording has ended", async (t) => {
  const s = await startStack({ env: { SCTL_TAB_IDLE_MS: "500" } });
  t.after(s.stop);
  // A debug call would renew the recording.
  const attached = () =>
    inWorker(
      s.browser,
      "chrome.debugger.getTargets().then((all) => all.filter((it) => it.attached).map((it) => it.tabId))",
    );
  const recording = await s.open("");
  const began = Date.now();
  await s.call("debug_start");
  const idle = await s.open("");
  await until(async () => !(await attached()).includes(idle));
  await until(async () => !(await attached()).includes(recording));
  assert.ok(Date.now() - began >= 12 * 500 + 5000);
});

// A managed browser that somebody watches.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { run, startDisplay, startSite, until } from "../support/stack.mjs";
import { startStandalone } from "./support.mjs";

const [site, display] = await Promise.all([startSite(), startDisplay({ width: 1401, height: 900 })]);
after(() => Promise.all([site.stop(), display.stop()]));

async function headed(t, env, args) {
  const s = await startStandalone({ args, env: { DISPLAY: display.name, ...env } });
  t.after(s.stop);
  await s.call("page_navigate", { action: "goto", url: site.page("<title>Watched</title>") });
  const value = async (expression) => (await s.call("page_eval", { expression })).value;
  const placed = (...expected) =>
    until(async () => {
      const numbers = await value("[screenX, screenY, outerWidth, outerHeight]");
      // Without a window manager, Chrome keeps a window a pixel short of the screen's size.
      return numbers.every((number, index) => Math.abs(number - expected[index]) <= 1) || assert.fail(String(numbers));
    });
  return { ...s, value, placed };
}

const xdotool = (...args) =>
  run("xdotool", ["search", "--sync", "--name", "^Watched", ...args], { env: { DISPLAY: display.name } });

test("the window takes the left half of the screen, if the work area that was given is malformed", async (t) => {
  const s = await headed(t, { SCTL_HEADED: "", SCTL_WORK_AREA: "0,0,-5,600" });
  assert.equal((await s.call("browser_status")).mine.headed, true);
  await s.placed(0, 0, 700, 900);
});

test("a window that the person resizes stays so, and the next snapshot says so once", async (t) => {
  const s = await headed(t, { SCTL_WORK_AREA: "20,30,1201,700" }, ["--headed"]);
  await s.placed(20, 30, 600, 700);
  await s.call("page_emulate", { width: 400, height: 300 });
  await s.call("page_snapshot");
  assert.equal((await s.call("page_snapshot")).pageState, undefined);

  await xdotool("windowsize", "900", "640");
  const pageState = await until(async () => (await s.call("page_snapshot")).pageState);
  assert.deepEqual([pageState.resized, pageState.layout.width, pageState.layout.height], [true, 900, 640]);
  await until(async () => (await s.value("innerWidth")) > 800);
  await until(async () => (await s.call("page_snapshot")).pageState === undefined);
  await s.placed(20, 30, 900, 640);
  assert.equal((await s.call("watch_until", { kind: "event", value: "resize", timeout: 0 })).matched, true);
});

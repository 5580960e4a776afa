// Measures the release build of the tray app. docs/performance.md has the command and the method.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { binary, launch, until } from "../support/stack.mjs";
import { driveApp, startApp, WINDOW } from "./support/app.mjs";
import { DIALOG, findDialog } from "./support/dialog.mjs";
import { startScene } from "./support/scene.mjs";

const IDLE_SECONDS = 30;
const DIALOGS = 20;
const AUDIT_ROWS = 1_000_000;
const SEARCHES = ["send", "invoice 42", "shop300", "c", "clicked button sign", "cursor timeout", "absent", "9972 save"];

const report = (what, figure) => console.log(`| ${what} | ${figure} |`);

function spread(times) {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share) => `${sorted[Math.ceil(share * sorted.length) - 1].toFixed(0)} ms`;
  return `median ${at(0.5)}, 95th percentile ${at(0.95)}, slowest ${at(1)}`;
}

/** A process and all below it. */
function family(pid) {
  const children = threads(pid).flatMap((task) => readFileSync(`${task}/children`, "utf8").match(/\d+/g) ?? []);
  return [pid, ...children.flatMap(family)];
}

const threads = (pid) => readdirSync(`/proc/${pid}/task`).map((id) => `/proc/${pid}/task/${id}`);
const sum = (numbers) => numbers.reduce((total, number) => total + Number(number), 0);

async function idle(what, pid) {
  const cpuNanoseconds = () =>
    new Map(
      family(pid)
        .flatMap(threads)
        .map((task) => [task, Number.parseInt(readFileSync(`${task}/schedstat`, "utf8"), 10)]),
    );
  await delay(12_000);
  const before = cpuNanoseconds();
  await delay(IDLE_SECONDS * 1000);
  const spent = sum([...cpuNanoseconds()].map(([task, time]) => time - (before.get(task) ?? 0)));
  const kibibytes = family(pid).map(
    (id) => /^Anonymous: +(\d+)/m.exec(readFileSync(`/proc/${id}/smaps_rollup`, "utf8"))[1],
  );
  report(what, `${(spent / IDLE_SECONDS / 1e7).toFixed(3)}% CPU, ${(sum(kibibytes) / 1024).toFixed(1)} MiB`);
}

async function dialogs(s, client) {
  const focus = launch("stdbuf", ["-oL", "xprop", "-root", "-spy", "_NET_ACTIVE_WINDOW"], { env: s.desktop.env });
  const times = [];
  for (let round = 0; round < DIALOGS; round++) {
    await delay(500);
    const start = performance.now();
    const opening = client.fails("tabs_open", s.pageOn(`site${round}.test`));
    while (!/# 0x[1-9a-f]/.test((await once(focus.child.stdout, "data"))[0]));
    times.push(performance.now() - start);
    await (await findDialog(s.desktop)).press("Escape");
    await Promise.all([opening, s.desktop.noWindow(DIALOG)]);
  }
  await focus.stop();
  report("From the MCP call to a dialog with the keyboard", `first ${times[0].toFixed(0)} ms; ${spread(times)}`);
}

/** Runs in the window: the time from a new search text to the frame after the list has changed. */
async function search(text) {
  const field = document.querySelector("input[type=search]");
  const changed = new Promise((resolve) => {
    new MutationObserver(resolve).observe(document.querySelector(".log"), { childList: true, subtree: true });
  });
  const start = performance.now();
  field.value = text;
  field.dispatchEvent(new Event("input"));
  await changed;
  await new Promise(requestAnimationFrame);
  return performance.now() - start;
}

/** Runs in the window: the time of each frame while the list moves three rows a frame. */
async function scroll() {
  const list = document.querySelector("[role=listbox]");
  const times = [];
  for (let last = await new Promise(requestAnimationFrame); times.length < 400; ) {
    list.scrollTop += 102;
    const now = await new Promise(requestAnimationFrame);
    times.push(now - last);
    last = now;
  }
  return { times, rows: Math.round(list.scrollTop / 34) };
}

const s = await startScene();
try {
  s.app = await driveApp(s.desktop, s.place);
  await s.finishSetup();
  await s.app.stop();

  s.app = await startApp(s.desktop, s.place, { args: ["--background"] });
  const client = await s.client("bench");
  await until(async () => (await client.call("browsers_list")).browsers[0].online);
  await idle("Idle in the tray, with a browser and a client connected", s.app.child.pid);
  await dialogs(s, client);
  await s.tray.choose("Open sctl");
  await delay(3000);
  await s.desktop.press(await s.desktop.window(WINDOW), "alt+F4");
  await idle("The same, after the dialogs and a window", s.app.child.pid);
  await Promise.all([s.app.stop(), s.browser.stop()]);

  execFileSync(binary("examples/fill_audit"), [s.place.dataDir, `${AUDIT_ROWS}`]);
  s.app = await driveApp(s.desktop, s.place);
  const { window } = s.app;
  await window.sees("OK", "[role=listbox]");
  const { times, rows } = await window.evaluate(scroll);
  if (rows < 1000) throw new Error(`The list stopped after ${rows} rows: fill_audit must be built with the app.`);
  report(`A frame while scrolling through ${rows} rows of a million`, spread(times));
  const searches = [];
  for (const text of [...SEARCHES, ...SEARCHES, ...SEARCHES]) {
    await delay(200);
    searches.push(await window.evaluate(search, text));
  }
  report("From a search text to its rows, in a million", spread(searches));
} finally {
  await s.stop();
}

// What is measured. A row's `prepare(session)` gives a step, or nothing where the row does not apply to the server.
// A step gives one sample, `{ value, bytes? }`, and throws if the action did not take effect.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import { constants, inflateSync } from "node:zlib";
import { isolatedEnvironment } from "../support/stack.mjs";
import { FIELDS, form, table } from "./pages.mjs";

const rustDocs = () => join(execFileSync("rustc", ["--print", "sysroot"]).toString().trim(), "share/doc/rust/html");

export function servePages(site) {
  const pages = { "/form": form, "/table-2000": table(2000), "/table-20000": table(20_000) };
  for (const [path, html] of Object.entries(pages)) {
    site.route(path, (_, response) => response.writeHead(200, { "content-type": "text/html" }).end(html));
  }
  site.route("/poll", (_, response) => setTimeout(() => response.end(`Checked at ${Date.now()}`), 60));
  site.route("/beacon", (_, response) => response.writeHead(204).end());
}

let serial = 1000;

export async function timed(action) {
  const start = performance.now();
  const result = await action();
  return { value: performance.now() - start, result };
}

/** Prepares a step on a fresh copy of the form. */
const onForm = (step) => async (session) => {
  await session.load("/form");
  const find = await session.controls();
  return () => step(session, find);
};

async function click(session, find, obstacle = "") {
  const clicks = await session.observe(`${obstacle}; state.clicks`);
  const ref = find("button", "Add");
  const sample = await timed(() => session.actions.click(ref));
  await session.expect(`state.clicks === ${clicks + 1} && !state.strayClicks`, "the click did not reach the button");
  return sample;
}

async function fill(session, find) {
  const [ref, text] = [find("textbox", "Email"), `order-${++serial}@example.test`];
  const sample = await timed(() => session.actions.fill(ref, text));
  await session.expect(`state.typed === "${text}" && byId("email").value === "${text}"`, "the field has other text");
  return sample;
}

async function evaluate(session) {
  const n = ++serial;
  const sample = await timed(() => session.actions.evaluate(`(state.seen = ${n}) * 7919`));
  assert(sample.result.text.includes(String(n * 7919)), "the result is wrong");
  await session.expect(`state.seen === ${n}`, "the code did not run in the page");
  return sample;
}

async function screenshot(session) {
  const red = (++serial * 40) % 240;
  await session.observe(`byId("swatch").style.background = "rgb(${red} 0 0)"`);
  const sample = await timed(() => session.actions.screenshot());
  assert(sample.result.image, "no image came back");
  const png = Buffer.from(sample.result.image, "base64");
  // A PNG's first pixel follows one filter byte, and no filter changes it.
  const start = png.indexOf("IDAT");
  const data = png.subarray(start + 4, start + 4 + png.readUInt32BE(start - 4));
  assert(
    Math.abs(inflateSync(data, { finishFlush: constants.Z_SYNC_FLUSH })[1] - red) < 8,
    "the picture is out of date",
  );
  return sample;
}

async function navigate(session) {
  const url = session.freshUrl("/form");
  const sample = await timed(() => session.actions.goto(url));
  const loaded = await session.observe(`location.href === "${url}" && document.readyState === "complete"`);
  assert(loaded, "the page had not loaded");
  return sample;
}

async function order(session) {
  const { actions } = session;
  const values = Object.fromEntries(FIELDS.map((name) => [name, `${name} ${++serial}`]));
  const sample = await timed(async () => {
    await actions.goto(session.freshUrl("/form"));
    const find = await session.controls();
    for (const [name, value] of Object.entries(values)) await actions.fill(find("textbox", name), value);
    await actions.select(find("combobox", "Size"), "Large");
    await actions.click(find("checkbox", "Gift"));
    await actions.click(find("button", "Submit"));
  });
  const expected = JSON.stringify({ ...values, Size: "Large", Gift: "on" });
  await session.expect(`JSON.stringify(state.order) === '${expected}'`, "the order is not what was entered");
  return sample;
}

/** `isWhole` judges whether a snapshot holds all of the page. */
const snapshotOf = (path, isWhole) => async (session) => {
  if (!session.actions.snapshot) return undefined;
  await session.load(path);
  return async () => {
    const { value, result } = await timed(() => session.actions.snapshot());
    assert(isWhole(result.text), "part of the page is missing");
    return { value, bytes: Buffer.byteLength(result.text) };
  };
};
const mentions = (words) => (text) => words.every((word) => text.includes(word));
const tableSnapshot = (count) =>
  snapshotOf(`/table-${count}`, (text) =>
    [/Customer \d+/g, /button "Edit \d+"/g].every((pattern) => new Set(text.match(pattern)).size === count),
  );

function vecSnapshot(session) {
  assert(existsSync(rustDocs()), "the Rust documentation is missing: rustup component add rust-docs");
  session.site.folder("/rust", rustDocs());
  const isWhole = mentions([
    "contiguous growable array",
    "swap_remove",
    "try_reserve_exact",
    "Blanket Implementations",
  ]);
  return snapshotOf("/rust/std/vec/struct.Vec.html", isWhole)(session);
}

/** The hidden rows share one wait, which all the servers sit out together. */
const hidden = (step) => ({
  async prepare(session) {
    if (!session.actions.command) return undefined;
    if (!session.hiddenSince) {
      await session.load("/form");
      session.hiddenControls = await session.controls();
      await session.hide();
    }
    return () => step(session, session.hiddenControls);
  },
  ready: (sessions) => delay(Math.max(0, ...sessions.map((s) => s.hiddenSince + 60_000 - performance.now()))),
});

/** Starts a server afresh and lists its tools, with no client library in between. */
async function listTools([program, args, env]) {
  const start = performance.now();
  const child = spawn(program, args, { env: isolatedEnvironment(env), stdio: ["pipe", "pipe", "ignore"] });
  const exited = once(child, "exit");
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const clientInfo = { name: "bench", version: "1" };
  send({ id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } });
  try {
    for await (const line of createInterface(child.stdout)) {
      const value = performance.now() - start;
      const { id, result } = JSON.parse(line);
      if (id === 2 && result.tools.length > 0) return { value, bytes: Buffer.byteLength(line) };
      if (id !== 1) continue;
      send({ method: "notifications/initialized" });
      send({ id: 2, method: "tools/list" });
    }
    throw new Error("it listed no tools");
  } finally {
    child.kill("SIGKILL");
    await exited;
  }
}

function residentMiB(pid) {
  return Number(/^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;
}

const faster = (times) => ({ text: `${times}× faster`, limit: ({ peer }) => peer / times });
const smaller = { text: "half the bytes", limit: ({ peer }) => peer / 2 };
const noMore = (text) => ({ text, limit: ({ peer }) => peer });
const under = (text, limit) => ({ text: `under ${text}`, limit: () => limit });
const nearAlone = { text: "within 1.2× of the browser alone", limit: ({ alone }) => alone * 1.2 };
const nearFront = (id) => ({ text: "within 1.5× of a front tab", limit: ({ oursIn }) => oursIn(id) * 1.5 });

const obstructed = (obstacle) => async (session) =>
  session.actions.snapshot && onForm((...args) => click(...args, obstacle))(session);

/** `reps` is the number of samples, `size` a second line for the bytes returned, and `chart` a label in the chart. */
export const rows = [
  {
    id: "eval",
    label: "Evaluate",
    chart: "Evaluate",
    reps: 60,
    prepare: onForm(evaluate),
    target: { text: "within 2 ms of the browser alone", limit: ({ alone }) => alone + 2 },
  },
  { id: "click", label: "Click", chart: "Click", reps: 45, prepare: onForm(click), target: faster(3) },
  { id: "fill", label: "Fill", chart: "Fill", reps: 45, prepare: onForm(fill), target: faster(2) },
  {
    id: "busy",
    label: "Click, page busy with polling and timers",
    reps: 30,
    prepare: onForm(click),
    turn: (session, active) => session.observe(`setBusy(${active})`),
  },
  {
    id: "disabled",
    label: "Click, disabled for 300 ms",
    reps: 3,
    prepare: obstructed('obstruct("add", "disabled", true)'),
  },
  {
    id: "covered",
    label: "Click, covered for 300 ms",
    reps: 3,
    prepare: obstructed('obstruct("cover", "hidden", false)'),
  },
  { id: "form", label: "Ten-step form", chart: "Ten-step form", reps: 9, prepare: onForm(order), target: faster(2) },
  { id: "navigate", label: "Navigate", reps: 15, prepare: onForm(navigate), target: nearAlone },
  { id: "screenshot", label: "Screenshot", reps: 15, prepare: onForm(screenshot), target: nearAlone },
  {
    id: "snapshot-form",
    label: "Snapshot, small form",
    reps: 45,
    prepare: snapshotOf("/form", mentions([...FIELDS, "Size", "Gift", "Submit", "Add"])),
    target: noMore("no slower"),
    size: { target: noMore("no larger") },
  },
  { id: "hidden-first", label: "First click in a tab hidden for a minute", reps: 1, cold: true, ...hidden(click) },
  { id: "hidden-click", label: "Click in that tab", reps: 15, ...hidden(click), target: nearFront("click") },
  {
    id: "hidden-screenshot",
    label: "Screenshot of that tab",
    reps: 9,
    ...hidden(screenshot),
    target: nearFront("screenshot"),
  },
  {
    id: "snapshot-2000",
    label: "Snapshot, 2,000-row table",
    chart: "Snapshot of 2,000 rows",
    reps: 6,
    prepare: tableSnapshot(2000),
    target: faster(3),
    size: { target: smaller, chart: "Size of that snapshot" },
  },
  {
    id: "snapshot-vec",
    label: "Snapshot, Rust’s `Vec` page",
    reps: 6,
    prepare: vecSnapshot,
    target: faster(3),
    size: { target: smaller },
  },
  {
    id: "memory",
    label: "Memory after those pages",
    unit: "MiB",
    reps: 1,
    cold: true,
    prepare: ({ actions: { pids } }) =>
      pids && (() => ({ value: pids().reduce((sum, pid) => sum + residentMiB(pid), 0) })),
    target: under("40 MiB", 40),
  },
  { id: "snapshot-20000", label: "Snapshot, 20,000-row table", reps: 3, prepare: tableSnapshot(20_000), size: {} },
  {
    id: "start",
    label: "Start to `tools/list`",
    reps: 9,
    prepare: ({ actions: { command, compactCommand = command } }) => command && (() => listTools(compactCommand)),
    target: noMore("no slower"),
    size: { target: under("8 KiB", 8192) },
  },
];

// What recording a flood of console lines and requests costs calls on another tab, and the daemon.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { startStack } from "../support/stack.mjs";

const [LINES, REQUESTS] = [50_000, 5000];
const BETWEEN_CALLS_MS = 20;

export const servers = [
  { id: "alone", label: "Flooding tab not attached" },
  { id: "sctl", label: "sctl, recording it" },
];

/** `steady` logs ten lines with each request. `burst` logs all its lines in one loop, then makes its requests. */
const page = (shape) => `<link rel="icon" href="data:,"><script type="module">
  let [lines, requests] = [0, 0];
  const log = (count) => { while (count-- > 0) console.log("line", ++lines) };
  await fetch("/flood/start");
  if (${shape === "burst"}) log(${LINES});
  await Promise.all(Array.from({ length: 4 }, async () => {
    while (requests++ < ${REQUESTS}) {
      if (lines < ${LINES}) log(${LINES / REQUESTS});
      await (await fetch("/flood/item?" + requests)).text();
    }
  }));
  fetch("/flood/end");
</script>`;

async function flood(s, shape, recorded) {
  const requested = (path) => new Promise((resolve) => s.site.route(path, (_, response) => resolve(response)));
  const [start, end] = [requested("/flood/start"), requested("/flood/end")];
  s.site.route("/flood/item", (_, response) => response.end("ok"));
  const other = await s.open("<p>Another tab", { host: "other.test" });
  const { tabId } = await s.call("tabs_open", { url: s.site.page(page(shape), { host: "flood.test" }) });
  const gate = await start;
  if (recorded) await s.call("debug_start", { tabId });

  const waits = [];
  let ended = false;
  end.then(() => (ended = true));
  const began = performance.now();
  gate.end();
  while (!ended) {
    const asked = performance.now();
    await s.call("page_eval", { tabId: other, expression: "1", timeoutMs: 120_000 }, { timeout: 130_000 });
    waits.push(performance.now() - asked);
    await delay(BETWEEN_CALLS_MS);
  }
  const seconds = (performance.now() - began) / 1000;
  if (recorded) {
    const [{ console }] = (await s.call("debug_status", { tabId })).tabs;
    assert.equal(console.records + console.dropped, LINES);
  }
  await s.call("tabs_close", { tabIds: [other, tabId] });
  waits.sort((a, b) => a - b);
  const at = (share) => waits[Math.floor((waits.length - 1) * share)];
  return { median: at(0.5), p99: at(0.99), slowest: at(1), seconds };
}

/** A flood takes longer than a sample may, so a server's floods all run here and the rows only read the figures. */
export const opener =
  () =>
  async ({ id }) => {
    const s = await startStack();
    try {
      const figures = {
        steady: await flood(s, "steady", id === "sctl"),
        burst: await flood(s, "burst", id === "sctl"),
      };
      const peak = /^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${s.daemon.pid}/status`, "utf8"))[1] / 1024;
      return { ...figures, peak, product: s.browser.product, stop: async () => {} };
    } finally {
      await s.stop();
    }
  };

const row = (id, label, read, more) => ({
  id: `flood-${id}`,
  label,
  cold: true,
  prepare: (figures) => async () => ({ value: read(figures) }),
  ...more,
});
const target = { text: "under 50 ms more", limit: ({ alone }) => alone + 50 };

export const rows = [
  ...[
    ["steady", "Ten lines with each request"],
    ["burst", "All lines in one loop"],
  ].flatMap(([shape, label]) => [
    row(shape, `${label}: median call on another tab`, (figures) => figures[shape].median, { target }),
    row(`${shape}-p99`, "… 99th percentile", (figures) => figures[shape].p99, { target }),
    row(`${shape}-slowest`, "… slowest", (figures) => figures[shape].slowest, { target }),
    row(`${shape}-time`, "… the flood itself", (figures) => figures[shape].seconds, { unit: "s" }),
  ]),
  row("memory", "The daemon’s peak memory", ({ peak }) => peak, { unit: "MiB" }),
];

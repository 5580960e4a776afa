// SCTL_TEST_RUNS says how often each example is run. Default: 2.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { serveExamples } from "../../examples/serve.mjs";
import { repository } from "../support/processes.mjs";
import { jsonLines, sctl } from "./support.mjs";

const RUNS = Number(process.env.SCTL_TEST_RUNS ?? 2);

for (const example of ["shop", "bank"]) {
  test(`the ${example} flow passes ${RUNS} times on a slow server`, async (t) => {
    const site = await serveExamples({ delay: 300 });
    t.after(() => site.stop());
    const files = Array(RUNS).fill(join(repository, "examples", example, "flow.json"));
    const { status, stdout, stderr } = await sctl([
      "run",
      ...files,
      "--var",
      `site=${site.url}`,
      "--jobs",
      "2",
      "--json",
    ]);
    const reports = jsonLines(stdout);
    assert.deepEqual(
      reports.filter(({ ok }) => !ok),
      [],
    );
    assert.deepEqual([status, stderr, reports.length], [0, "", RUNS]);
    const order = { items: ["Blue mug"], street: "1 Harbour Road", shipping: "Express" };
    assert.deepEqual(
      site.orders.map(({ number, ...rest }) => rest),
      Array(example === "shop" ? RUNS : 0).fill(order),
    );
  });
}

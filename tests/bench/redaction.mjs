// What redaction adds to a snapshot of 1 MiB.
import assert from "node:assert/strict";
import { CODE, FILLED, FORM, PASSWORD, startVaultStack, USERNAME } from "../vault/support.mjs";

const SNAPSHOT_BYTES = 2 ** 20;
const [WARM_UPS, PAIRS] = [2, 25];

export const servers = [
  { id: "alone", label: "No secret held" },
  { id: "sctl", label: "Username, password and code filled" },
];

/** Every hundredth order shows the password. */
const PAGE = `<meta charset="utf-8">${FORM}<ul id="orders"></ul><script>
  for (let row = 0; row < 7600; row++) {
    const note = row % 100 ? "50% off, shipped by Müller & Sons on 2027-01-" + (10 + row % 20) : ${JSON.stringify(PASSWORD)};
    const item = orders.appendChild(document.createElement("li"));
    item.append(Object.assign(document.createElement("a"), { href: "#" + row, textContent: "Order " + row * 7919 }));
    item.append(" for customer number " + row + ": " + note);
  }
</script>`;

/** The two take turns call by call, in browsers of their own, so that a drift of the machine's speed hits both. */
async function compare() {
  const stacks = { alone: await startVaultStack(), sctl: await startVaultStack() };
  try {
    await stacks.alone.signInTab(PAGE);
    const tab = await stacks.sctl.signInTab(PAGE);
    for (const entry of [
      ["username", "#user", USERNAME],
      ["password", "#pass", PASSWORD],
      ["totp", "#code", CODE],
    ]) {
      assert.deepEqual(await stacks.sctl.fill(tab, ...entry), FILLED);
    }
    const times = { alone: [], sctl: [] };
    for (let pair = -WARM_UPS; pair < PAIRS; pair++) {
      for (const id of pair % 2 ? ["alone", "sctl"] : ["sctl", "alone"]) {
        const began = performance.now();
        const { text } = await stacks[id].call("page_snapshot", { maxBytes: SNAPSHOT_BYTES, timeoutMs: 60_000 });
        if (pair >= 0) times[id].push(performance.now() - began);
        assert.ok(Buffer.byteLength(text) > 0.99 * SNAPSHOT_BYTES, `only ${Buffer.byteLength(text)} bytes`);
        assert.equal(text.includes("Kx7"), id === "alone");
      }
    }
    return { times, product: stacks.sctl.browser.product };
  } finally {
    await Promise.all(Object.values(stacks).map((stack) => stack.stop()));
  }
}

export function opener() {
  let compared;
  return async ({ id }) => {
    compared ??= compare();
    const { times, product } = await compared;
    return { median: times[id].toSorted((a, b) => a - b)[PAIRS >> 1], product, stop: async () => {} };
  };
}

export const rows = [
  {
    id: "redaction-snapshot",
    label: "Snapshot of 1 MiB",
    cold: true,
    prepare:
      ({ median }) =>
      async () => ({ value: median }),
    target: { text: "under 10% more", limit: ({ alone }) => alone * 1.1 },
  },
];

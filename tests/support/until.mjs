import { setTimeout as delay } from "node:timers/promises";

/** Polls until `check` gives something truthy, and returns that. A check that throws counts as "not yet". */
export async function until(check, { timeout = 30_000, what = String(check) } = {}) {
  const deadline = performance.now() + timeout;
  for (let pause = 5; ; pause = Math.min(pause * 2, 100)) {
    let cause;
    try {
      const value = await check();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    if (performance.now() > deadline) throw new Error(`Gave up waiting for ${what}`, { cause });
    await delay(pause);
  }
}

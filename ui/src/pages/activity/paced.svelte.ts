import { untrack } from "svelte";
import { session } from "../../session.svelte.ts";

/** Runs `work` now and after the log changes, resting between runs: it reads much more than a page of rows. */
export function onActivity(work: () => Promise<void>, rest: number): void {
  let done = $state(-1);
  let resting = $state(false);
  $effect(() => {
    if (resting || done === session.activity) return;
    [done, resting] = [session.activity, true];
    untrack(work).finally(() => setTimeout(() => (resting = false), rest));
  });
}

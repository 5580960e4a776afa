// Chrome drops presses, keys and wheel turns, and still acknowledges them, while it holds back a new document's first
// picture: until the document has content to show, or for half a second.

import { whileWanted } from "./action.ts";
import { pause, poll, type Unmet, within } from "./clock.ts";

const LONGEST_HOLD_MS = 500;

let released = false;
let outwaiting = false;

/** An `<iframe>` that is out of view may get no frames, and still takes keys. */
const frame = (): Promise<unknown> =>
  window === top ? new Promise(requestAnimationFrame) : within(100, (happened) => requestAnimationFrame(happened));

export function drawn(): Unmet | undefined {
  // An entry is made once its picture has been shown.
  released ||= performance.getEntriesByType("paint").length > 0;
  if (released) return undefined;
  if (!outwaiting) void outwait();
  return { unmet: "the page has not been drawn yet" };
}

/** For an action that has no element to wait for. */
export async function untilDrawn(): Promise<void> {
  await poll(
    Number.POSITIVE_INFINITY,
    whileWanted(() => drawn() ?? {}),
  );
}

/** The hold has begun by the first frame, and by the load event. Only a frame ends it. */
async function outwait(): Promise<void> {
  outwaiting = true;
  await frame();
  const [timing] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const held = timing?.loadEventStart ? performance.now() - timing.loadEventStart : 0;
  await pause(LONGEST_HOLD_MS - held);
  await frame();
  await frame();
  released = true;
}

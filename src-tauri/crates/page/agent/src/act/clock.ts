// Ways to wait. None uses setTimeout, whose numbers are counted to notice the page's own timers.

declare const scheduler: {
  postTask(task: () => void, options: { priority: string; delay?: number; signal?: AbortSignal }): Promise<void>;
};

/** Longer than any frame of a tab that renders. */
const NO_FRAME_AFTER_MS = 1000;

/** Runs `task` ahead of the page's timers, once the running task has ended and `delay` has passed. */
export function later(task: () => void, delay = 0, signal?: AbortSignal): void {
  scheduler.postTask(task, { priority: "user-blocking", delay: Math.max(0, Math.ceil(delay)), signal }).catch(() => {});
}

export const pause = (delay = 0): Promise<void> => new Promise((resolve) => later(resolve, delay));

/** Waits for `subscribe` to call back, for `limit` ms at most, and tells whether it did. */
export function within(
  limit: number,
  subscribe: (happened: () => void, signal: AbortSignal) => void,
): Promise<boolean> {
  const over = new AbortController();
  return new Promise<boolean>((resolve) => {
    later(() => resolve(false), limit, over.signal);
    subscribe(() => resolve(true), over.signal);
  }).finally(() => over.abort());
}

export const nextFrame = (): Promise<boolean> =>
  within(NO_FRAME_AFTER_MS, (happened) => requestAnimationFrame(happened));

/** A condition that does not hold yet, as the end of a sentence. */
export interface Unmet {
  unmet: string;
  /** The tab draws no frames. */
  hidden?: boolean;
}

export const isUnmet = (result: object): result is Unmet => "unmet" in result;

/** Repeats `attempt` whenever the page may have changed, until it succeeds or `patience` ms have passed. */
export async function poll<T extends object>(
  patience: number,
  attempt: () => T | Unmet | Promise<T | Unmet>,
): Promise<T | Unmet> {
  const deadline = performance.now() + patience;
  for (;;) {
    const began = performance.now();
    const attempted = attempt();
    const cost = performance.now() - began;
    const result = await attempted;
    if (!isUnmet(result) || performance.now() >= deadline) return result;
    // On a large page, looking must leave the page time to work.
    if (cost > 4) await pause(cost * 2);
    await within(Math.min(50, deadline - performance.now()), (happened, signal) => {
      const observer = new MutationObserver(() => later(happened));
      observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
      signal.onabort = () => observer.disconnect();
      requestAnimationFrame(happened);
    });
  }
}

import { createSubscriber } from "svelte/reactivity";

/** A reactive `Date.now`, whose timer runs only while something on screen reads it. */
function clock(period: number): () => number {
  const subscribe = createSubscriber((update) => {
    const timer = setInterval(update, period);
    return () => clearInterval(timer);
  });
  return () => {
    subscribe();
    return Date.now();
  };
}

export const nowBySecond = clock(1000);
export const nowByMinute = clock(60_000);

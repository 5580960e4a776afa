// Follows what an action sets off. Code is "hot" while it runs because of the action: in an input event, or in the
// callback of a timer or request that hot code made. Only hot work is waited for, so polling slows nothing.

import type { Report } from "../main-world/probe.ts";
import { later, within } from "./clock.ts";

/** Allows for the time that a timer's creator and its callback take. */
const SLACK_MS = 60;
/** Frames and messages come in endless chains, of which only the start matters. */
const MOST_FRAMES = 3;
const MOST_MESSAGES = 20;
/** Enough for the promise chains that an event of the agent's own sets off. */
const MICROTASK_TURNS = 50;
const XHR_EVENTS = ["readystatechange", "load", "error"];

interface Work {
  /** When a timer fires. Other work has no such time. */
  due?: number;
  period?: number;
}

let channel = "";
let lastTimerSeen = 0;

export function useChannel(name: string): void {
  channel = name;
}

/** Timers are numbered in one sequence for all worlds, so a gap shows those that the probe did not see. */
function nextTimerNumber(): number {
  lastTimerSeen = setTimeout(() => {});
  clearTimeout(lastTimerSeen);
  return lastTimerSeen;
}

export class Effects {
  /** Fetches and XHRs that the probe saw, hot or not. */
  sent = 0;
  /** A link with a `download` attribute was followed. */
  download = false;
  readonly #horizon: number;
  readonly #causes: string[];
  readonly #over = new AbortController();
  readonly #pending = new Map<string, Work>();
  #hot: { firstTimer: number; timers: Set<string> } | undefined;
  #held = false;
  #unseenTimers = false;
  #frames = 0;
  #messages = 0;
  #lastAnswer = 0;
  #wake = () => {};

  /** `horizon` is the longest timer to wait for; `causes` are the input events that the action consists of. */
  constructor(horizon: number, causes: string[]) {
    this.#horizon = horizon;
    this.#causes = causes;
    const options = { capture: true, passive: true, signal: this.#over.signal };
    for (const type of causes) addEventListener(type, (event) => event.isTrusted && this.heat(), options);
    addEventListener(`${channel}:report`, (event) => this.#hear(String((event as CustomEvent).detail)), options);
    addEventListener("popstate", () => this.#ran("history"), options);
    const noteNavigation = (event: Event) => {
      // `hashchange` comes in a task of its own.
      if (this.#hot) this.#outlastQueue();
      this.download ||= typeof (event as { downloadRequest?: unknown }).downloadRequest === "string";
    };
    (window as { navigation?: EventTarget }).navigation?.addEventListener("navigate", noteNavigation, options);
    const isScriptLink = (step: EventTarget) => step instanceof HTMLAnchorElement && step.protocol === "javascript:";
    addEventListener("click", (event) => event.composedPath().some(isScriptLink) && this.#outlastQueue(), options);
    dispatchEvent(new Event(`${channel}:on`));
  }

  /** Counts the rest of the running task as the action's doing. */
  heat(firstTimer?: number): void {
    if (this.#hot) return;
    this.#hot = { firstTimer: firstTimer ?? nextTimerNumber(), timers: new Set() };
    later(() => this.#cool());
  }

  /** Counts everything as the action's doing, from when the last action ended until `settle`. */
  hold(ownTimers: number): void {
    this.#held = true;
    this.heat(lastTimerSeen + ownTimers);
  }

  async settle(): Promise<void> {
    // After input, Chrome holds every task back until its next frame, so none is waited for without need.
    for (let turn = 0; turn < MICROTASK_TURNS; turn++) await undefined;
    this.#held = false;
    this.#cool();
    const began = performance.now();
    const cap = began + 2 * this.#horizon;
    while (!this.#over.signal.aborted) {
      const limit = Math.max(began, this.#lastAnswer) + this.#horizon + SLACK_MS;
      const busy = this.#hot || [...this.#pending.values()].some(({ due = 0 }) => due <= limit);
      const left = (busy ? cap : this.#unseenTimers ? Math.min(limit, cap) : 0) - performance.now();
      if (left <= 0) return;
      await within(left, (happened) => {
        this.#wake = happened;
      });
    }
  }

  stop(): void {
    if (this.#over.signal.aborted) return;
    this.#over.abort();
    this.#wake();
    dispatchEvent(new Event(`${channel}:off`));
    nextTimerNumber();
  }

  #cool(): void {
    if (!this.#hot || this.#held || this.#pending.has("queue") || this.#over.signal.aborted) return;
    this.#unseenTimers ||= nextTimerNumber() - this.#hot.firstTimer - 1 > this.#hot.timers.size;
    this.#hot = undefined;
    this.#wake();
  }

  #hear(detail: string): void {
    const [report, key = "", delay, during = ""] = detail.split(" ") as [Report, ...string[]];
    if (report === "ran") {
      this.#ran(key);
    } else if (report === "cleared") {
      if (this.#pending.delete(key)) this.#wake();
    } else {
      if (report === "sent") this.sent++;
      // The page's listener may run before ours.
      if (!this.#hot && this.#isCause(during)) this.heat();
      if (this.#hot) this.#note(report, key, Number(delay));
    }
  }

  #isCause(event: string): boolean {
    const awaits = (family: string) => [...this.#pending.keys()].some((key) => key.startsWith(family));
    return (
      this.#causes.includes(event) ||
      (event === "message" && awaits("m")) ||
      (XHR_EVENTS.includes(event) && awaits("x"))
    );
  }

  #note(report: Report, key: string, delay: number): void {
    if (report === "timeout" || report === "interval") {
      if (this.#hot && !(Number(key.slice(1)) < this.#hot.firstTimer)) this.#hot.timers.add(key);
      const period = report === "interval" ? delay : undefined;
      if (delay <= this.#horizon) this.#pending.set(key, { due: performance.now() + delay, period });
    } else if (report === "request") {
      this.#pending.set(key, {});
    } else if (report === "frame" && this.#frames < MOST_FRAMES) {
      this.#pending.set(key, {});
    } else if (report === "traversal") {
      this.#pending.set("history", {});
    } else if (report === "message" && this.#messages < MOST_MESSAGES) {
      this.#afterQueue(`m${++this.#messages}`);
    }
  }

  /** Stays hot through the tasks that the browser has queued, and that nothing announces. */
  #outlastQueue(): void {
    if (this.#pending.has("queue")) return;
    this.#pending.set("queue", {});
    // They are queued once the event is over.
    later(() => this.#afterQueue("queue"));
  }

  #afterQueue(key: string): void {
    const { port1, port2 } = new MessageChannel();
    this.#pending.set(key, {});
    port1.onmessage = () => {
      port1.close();
      this.#ran(key);
      this.#cool();
    };
    port2.postMessage(0);
  }

  #ran(key: string): void {
    const work = this.#pending.get(key);
    if (!work) {
      // One of the page's own timers, so the action's task is over.
      if (/^[tf]/.test(key)) this.#cool();
      return;
    }
    if (work.period === undefined) this.#pending.delete(key);
    else work.due = performance.now() + work.period;
    if (key.startsWith("f") && !this.#hot) this.#frames++;
    if (/^[px]/.test(key)) this.#lastAnswer = performance.now();
    this.heat();
  }
}

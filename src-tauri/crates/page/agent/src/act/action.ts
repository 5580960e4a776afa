// One action at a time: begun when its target is ready, finished when what it set off has run.

import { fail } from "../fault.ts";
import { collectChanges, describe, isSecret, watchChanges } from "../read/index.ts";
import { cut } from "../vault/wary.ts";
import { later } from "./clock.ts";
import { Effects } from "./effects.ts";
import { elementAt, isFrame, type Point } from "./geometry.ts";

/** The longest timer that an action waits for. */
const HORIZON_MS = 500;
/** If the daemon goes away, the page gets its events back after this long. */
const ABANDONED_AFTER_MS = 15_000;

export interface Plan {
  target?: Element;
  /** The input events that the action consists of. */
  causes: string[];
  horizon?: number;
  /** Runs when the daemon says go, for an action that needs no input from the browser. */
  perform?(): void;
  /** Runs once the input has arrived. */
  follow?(): void | Promise<void>;
  /** What the page kept, if that is not what it was given. */
  readBack?(): string | undefined;
}

export interface Outcome {
  title: string;
  changes: string;
  sent: number;
  download: boolean;
  /** Why the browser's own validation stopped a form. */
  invalid?: string;
  value?: string;
  /** The input was kept from the page, because it would have gone elsewhere. */
  missed?: string;
}

let current: Action | undefined;

export class Action {
  missed: string | undefined;
  /** Where the pointer has come to in this document. */
  pointer: Point | undefined;
  /** Key presses and insertions that have arrived. */
  typed = 0;
  /** The focus has gone to another frame. */
  blurred = false;
  readonly effects: Effects;
  readonly #plan: Plan;
  readonly #guards = new AbortController();
  readonly #over = new AbortController();
  #refused: HTMLInputElement | undefined;
  #outcome: Promise<Outcome> | undefined;

  constructor(plan: Plan) {
    current?.stop();
    current = this;
    this.#plan = plan;
    watchChanges(plan.target);
    this.effects = new Effects(plan.horizon ?? HORIZON_MS, plan.causes);
    this.guard(["invalid"], ({ target }) => {
      const field = target as HTMLInputElement;
      // The browser also sends this when a script only asks, but it focuses the field only when it refuses a form.
      if (field.form && !field.form.noValidate) this.#refused ??= field;
    });
    later(() => this.stop(), ABANDONED_AFTER_MS, this.#over.signal);
  }

  /** Hears the browser's events ahead of the page's elements, until the input has arrived. */
  guard<K extends keyof WindowEventMap>(types: K[], listener: (event: WindowEventMap[K]) => void): void {
    const options = { capture: true, signal: this.#guards.signal };
    for (const type of types) addEventListener(type, (event) => event.isTrusted && listener(event), options);
  }

  /** For when the input has arrived. Asked again after a dialog, it gives the same outcome. */
  finish(): Promise<Outcome> {
    this.#outcome ??= this.#conclude();
    return this.#outcome;
  }

  stop(): void {
    this.#over.abort();
    this.#guards.abort();
    this.effects.stop();
  }

  async #conclude(): Promise<Outcome> {
    const { perform, follow, readBack } = this.#plan;
    try {
      if (perform) {
        this.effects.heat();
        perform();
      }
      this.#guards.abort();
      if (!this.missed && !this.#over.signal.aborted) {
        await follow?.();
        await this.effects.settle();
      }
      const field = this.#refused;
      const stopped = field && field === document.activeElement && !isSecret(field);
      const invalid = stopped ? `${labelOf(field)}: ${cut(field.validationMessage, 200)}` : undefined;
      const { sent, download } = this.effects;
      const changes = current === this ? collectChanges() : "";
      return { title: document.title, changes, sent, download, invalid, value: readBack?.(), missed: this.missed };
    } finally {
      this.stop();
    }
  }
}

export function suppress(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** For the audit log: `button “Send”`. */
export function labelOf(element: Element): string {
  const { role, name } = describe(element);
  const kind = role && role !== "generic" ? role : "element";
  return name ? `${kind} “${cut(name, 80)}”` : kind;
}

export const finish = (): Promise<Outcome> | undefined => current?.finish();

export function progress(): { hovered: boolean; typed?: number; blurred?: boolean; missed?: string } {
  const { pointer, typed, blurred, missed } = current ?? {};
  // The pointer's arrival can itself bring a frame under it.
  const hit = pointer && elementAt(pointer);
  return { hovered: Boolean(hit && !isFrame(hit)), typed, blurred, missed };
}

/** How many calls have been given up. */
let abandoned = 0;

/** Makes `look` fail once the running call has been given up, so that polling cannot begin its action after all. */
export function whileWanted<T>(look: () => T): () => T {
  const before = abandoned;
  return () => (abandoned === before ? look() : fail("INVALID_REQUEST", "the call was given up"));
}

export function abandon(): void {
  abandoned++;
  current?.stop();
}

/** Watches on, because the daemon saw a request that the probe did not. */
export function linger(): void {
  const action = new Action({ causes: [], perform() {} });
  // One timer belongs to the watch for changes.
  action.effects.hold(1);
}

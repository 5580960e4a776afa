// On a tainted tab the daemon redacts what the agent tells it. So the agent must not cut a text first, which would
// leave a piece too short to be recognised, and must not match a caller's guess against one.

import { fail } from "../fault.ts";

/** The inputs that a secret was filled into. */
export const filledFields = new WeakSet<Element>();

export let wary = false;

export function setWary(now: boolean): void {
  wary = now;
}

/** At most `length` characters of a page's text, and `mark` if that is not all. */
export function cut(text: string, length: number, mark = ""): string {
  if (text.length <= length) return text;
  return wary ? "…" : text.slice(0, length) + mark;
}

export function checkSelector(selector: string): void {
  if (wary && /[~|^$*]=/.test(selector)) {
    fail(
      "TAB_TAINTED",
      "a secret was filled into this tab, so a selector may not match part of an attribute; use a ref",
    );
  }
}

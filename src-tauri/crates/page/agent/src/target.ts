import { fail } from "./fault.ts";
import { elementOf, idOf } from "./refs.ts";
import { checkSelector } from "./vault/wary.ts";

/** An element's number, or a CSS selector. */
export type Target = number | string;

export function queryAll(selector: string): NodeListOf<Element> {
  checkSelector(selector);
  try {
    return document.querySelectorAll(selector);
  } catch {
    return fail("INVALID_REQUEST", "the selector is not valid CSS; to find an element by its text, take a snapshot");
  }
}

/** Null while a selector matches nothing. */
export function find(target: Target): Element | null {
  if (typeof target === "number") {
    return elementOf(target) ?? fail("STALE_REF", "the element has left the page; take a new snapshot");
  }
  const matches = queryAll(target);
  if (matches.length > 1) {
    fail("TARGET_AMBIGUOUS", `the selector matches ${matches.length} elements; narrow it, or use a ref`);
  }
  return matches[0] ?? null;
}

export function identify(target: Target): number {
  return idOf(find(target) ?? fail("NOT_FOUND", "no element of the main document matches the selector"));
}

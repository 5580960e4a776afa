// The checks around the filling of one field. The value never comes here: the browser types it.

import { suppress } from "../act/action.ts";
import { editable, enabled, isVisible } from "../act/conditions.ts";
import { focusedElement } from "../read/shadows.ts";
import { elementOf } from "../refs.ts";
import { filledFields } from "./wary.ts";

export type Kind = "username" | "password" | "totp";

/** A receipt's code, or null if all is well. */
type Refusal = string | null;

const TYPES: Record<Kind, string[]> = {
  username: ["text", "email", "tel"],
  password: ["password"],
  totp: ["text", "tel", "number", "password"],
};

let guard: AbortController | undefined;

export function unfit(element: Element, kind: Kind): Refusal {
  if (!(element instanceof HTMLInputElement && TYPES[kind].includes(element.type))) return "element_kind_mismatch";
  if (enabled(element) || editable(element)) return "element_not_editable";
  return isVisible(element) ? null : "element_not_visible";
}

export function checkField(id: number, kind: Kind, origins: string[]): Refusal {
  const element = elementOf(id);
  if (!element) return "element_not_found";
  // A script can make a blob that has its page's origin.
  if (!origins.includes(self.origin) || location.protocol === "blob:") return "origin_mismatch";
  return unfit(element, kind);
}

const hasFocus = (element: Element | null): boolean => focusedElement() === element && document.hasFocus();

export function focusField(id: number, kind: Kind, origins: string[]): Refusal {
  const refusal = checkField(id, kind, origins);
  if (refusal) return refusal;
  const field = elementOf(id) as HTMLInputElement;
  field.focus();
  if (!hasFocus(field)) return "focus_failed";
  field.select();
  return checkField(id, kind, origins) ?? (hasFocus(field) ? null : "focus_failed");
}

/** From now until `confirmField`, the document takes text only in this field. */
export function armField(id: number, kind: Kind, origins: string[]): Refusal {
  const refusal = focusField(id, kind, origins);
  if (refusal) return refusal;
  const field = elementOf(id) as HTMLInputElement;
  markFilled(field);
  guard?.abort();
  guard = new AbortController();
  // The daemon may die before it can call again.
  const signal = AbortSignal.any([guard.signal, AbortSignal.timeout(10_000)]);
  for (const type of ["beforeinput", "textInput"]) {
    addEventListener(type, (event) => focusedElement() === field || suppress(event), { capture: true, signal });
  }
  return null;
}

export function confirmField(id: number, kind: Kind, origins: string[], length: number): Refusal {
  guard?.abort();
  const field = elementOf(id) as HTMLInputElement;
  const refusal = checkField(id, kind, origins) ?? (hasFocus(field) ? null : "fill_focus_lost");
  return refusal ?? (field.value.length === length ? null : "fill_length_mismatch");
}

export function markFilled(field: Element): void {
  filledFields.add(field);
}

export const createdAt = (): number => performance.timeOrigin;

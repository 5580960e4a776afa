// What of an element is rendered.

import { attribute, boxOf, byTag, closest, matches, offsetHeight, offsetWidth } from "./dom.ts";
import { flatParent, focusedElement } from "./shadows.ts";

/** Scripts can nest elements deeper than the stack goes; Chrome's parser stops at 512. */
export const DEEPEST = 1000;

/** Whether the author took the element and all in it away from assistive technology. */
export function isWithheld(element: Element): boolean {
  return attribute(element, "aria-hidden")?.toLowerCase() === "true" || attribute(element, "inert") !== null;
}

export function hasArea(element: Element): boolean {
  if (element instanceof HTMLElement && offsetWidth(element) > 0 && offsetHeight(element) > 0) return true;
  const { width, height } = boxOf(element);
  return width > 0 && height > 0;
}

/** Whether neither the element nor an ancestor is hidden by CSS. It may still be empty, or covered. */
export function isRendered(element: Element): boolean {
  if (Element.prototype.checkVisibility.call(element, { visibilityProperty: true })) return true;
  const parent = flatParent(element);
  const boxless = getComputedStyle(element).display === "contents" || matches(element, "option, optgroup");
  return boxless && parent !== null && isRendered(parent);
}

/** Whether a snapshot of the whole document would reach the element. */
export function isExposed(element: Element): boolean {
  for (let ancestor: Element | null = element; ancestor; ancestor = flatParent(ancestor)) {
    if (isWithheld(ancestor)) return false;
    if (matches(ancestor, "dialog:modal")) break;
  }
  return isRendered(element);
}

/** Of open modal dialogs, the one that makes the rest of the document inert. */
export function topModal(dialogs: Iterable<Element> = byTag(document, "dialog")): Element | undefined {
  const candidates = [...dialogs].filter((dialog) => matches(dialog, ":modal"));
  if (candidates.length < 2) return candidates[0];
  // The top dialog's backdrop takes every hit, and only the top dialog can hold the focus.
  for (const hint of [Document.prototype.elementFromPoint.call(document, 0, 0), focusedElement()]) {
    const dialog = hint && closest(hint, "dialog:modal");
    if (dialog && candidates.includes(dialog)) return dialog;
  }
  return candidates.at(-1);
}

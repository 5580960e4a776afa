// Tells, for far less than a walk, that a document shows what it showed.

import { byTag, offsetHeight, offsetWidth } from "./dom.ts";
import { EVERY_CHANGE } from "./mutations.ts";
import { shadowRootOf } from "./shadows.ts";

const { checkVisibility } = Element.prototype;
const STRICTLY = { visibilityProperty: true };

let sizes: number[] | undefined;
const observer = new MutationObserver(() => {
  sizes = undefined;
  observer.disconnect();
});

export function noteLooks(): void {
  observer.disconnect();
  sizes = measure();
  if (sizes) observer.observe(document, EVERY_CHANGE);
}

/** Since `noteLooks`. False is no proof of a change. */
export function looksTheSame(): boolean {
  if (observer.takeRecords().length > 0) sizes = undefined;
  const now = sizes && measure();
  return now?.every((size, index) => size === sizes?.[index]) ?? false;
}

/** CSS alone can show, hide or reword an element, as with `:checked`. The observer does not see into shadow roots. */
function measure(): number[] | undefined {
  const measured: number[] = [];
  for (const element of byTag(document, "*")) {
    if (shadowRootOf(element)) return undefined;
    if (!checkVisibility.call(element, STRICTLY)) measured.push(-1);
    else measured.push(element instanceof HTMLElement ? offsetWidth(element) * 2 ** 26 + offsetHeight(element) : 0);
  }
  return measured;
}

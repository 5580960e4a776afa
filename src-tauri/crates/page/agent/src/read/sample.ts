// Chooses the part of a large page that is compared before and after an action: the target's surroundings, and the
// top of the tree.

import {
  documentElement,
  firstElementChild,
  lastElementChild,
  localName,
  nextElementSibling,
  parentNode,
  previousElementSibling,
} from "./dom.ts";
import { flatParent, shadowRootOf } from "./shadows.ts";

/** Elements walked before the action, and new ones after it. */
export const BUDGET = 600;
const NEIGHBOURHOOD = 250;
/** Of a long list, only this many at each end. */
const LIST_ENDS = 25;

export interface Sample {
  elements: Set<Element>;
  /** The chosen children of long lists, in order, so that nobody has to go through the others. */
  lists: Map<Element, Element[]>;
}

/** Undefined if the page is small enough to be compared whole. */
export function sampleAround(target: Element | null): Sample | undefined {
  const top = documentElement(document);
  if (!top || spread(top, new Set(), BUDGET, BUDGET)) return undefined;
  const elements = new Set<Element>();
  const nearby: Element[] = [];
  for (let ancestor = target; ancestor; ancestor = flatParent(ancestor)) {
    elements.add(ancestor);
    // The next row is likelier to change than the first.
    const [previous, next] = [previousElementSibling(ancestor), nextElementSibling(ancestor)];
    nearby.push(...[previous, ancestor, next].filter((near) => near !== null));
    for (const near of [ancestor, next, previous]) if (near) spread(near, elements, NEIGHBOURHOOD, LIST_ENDS);
  }
  spread(top, elements, BUDGET, LIST_ENDS);

  const lists = new Map<Element, Element[]>();
  for (const element of elements) {
    const { head, tail, whole } = endsOf(element, LIST_ENDS);
    if (whole || shadowRootOf(element)) continue;
    const middle = nearby.filter((near) => parentNode(near) === element && !tail.includes(near));
    lists.set(element, [...new Set([...head, ...middle, ...tail])]);
  }
  return { elements, lists };
}

/** Adds `root` and its descendants, breadth first, until `chosen` has `limit`. Tells whether all were added. */
function spread(root: Element, chosen: Set<Element>, limit: number, ends: number): boolean {
  const queue = [root];
  for (const element of queue) {
    if (chosen.size >= limit) return false;
    chosen.add(element);
    if (queue.length > 2 * limit || localName(element) === "head") continue;
    const shadowRoot = shadowRootOf(element);
    if (shadowRoot) queue.push(...Array.prototype.slice.call(shadowRoot.children, 0, 2 * ends));
    const { head, tail } = endsOf(element, ends);
    queue.push(...head, ...tail);
  }
  return true;
}

/** The first and the last `count` children, and whether those are all. */
function endsOf(parent: Element, count: number): { head: Element[]; tail: Element[]; whole: boolean } {
  const head: Element[] = [];
  const tail: Element[] = [];
  let next = firstElementChild(parent);
  for (; next && head.length < count; next = nextElementSibling(next)) head.push(next);
  let last = next && lastElementChild(parent);
  for (; last && last !== head.at(-1) && tail.length < count; last = previousElementSibling(last)) tail.push(last);
  return { head, tail: tail.reverse(), whole: !next || last === head.at(-1) };
}

// The flat tree: the page as it is rendered, with shadow roots entered and slots filled.

import {
  activeElement,
  all,
  closest,
  firstChild,
  isElement,
  nextSibling,
  openShadowRoot,
  parentNode,
  rootOf,
} from "./dom.ts";

const closedRoots = new WeakMap<Element, ShadowRoot>();

/** Makes a closed root, which only CDP can find, as readable as an open one. */
export function registerShadowRoot(root: ShadowRoot): void {
  closedRoots.set(root.host, root);
}

export function shadowRootOf(element: Element): ShadowRoot | null {
  return openShadowRoot(element) ?? closedRoots.get(element) ?? null;
}

/** The slot that shows `node`. Unlike `assignedSlot`, it also looks in registered closed roots. */
function slotOf(node: Node): HTMLSlotElement | null {
  const parent = parentNode(node);
  const root = parent && isElement(parent) ? shadowRootOf(parent) : null;
  const slots = root ? ([...all(root, "slot")] as HTMLSlotElement[]) : [];
  return slots.find((slot) => slot.assignedNodes?.().includes(node)) ?? null;
}

export function flatParent(node: Node): Element | null {
  const parent = slotOf(node) ?? parentNode(node);
  if (parent instanceof ShadowRoot) return parent.host;
  return parent && isElement(parent) ? parent : null;
}

export function* lineage(element: Element | null): Generator<Element> {
  for (let step = element; step; step = flatParent(step)) yield step;
}

export function isInside(inner: Element | null, outer: Element | null): boolean {
  return lineage(inner).some((step) => step === outer);
}

/** Whether the element, or one that it lies in, has this ARIA attribute set. */
export function isMarked(element: Element, name: string): boolean {
  const root = rootOf(element);
  return closest(element, `[${name}=true]`) !== null || (root instanceof ShadowRoot && isMarked(root.host, name));
}

export function eachFlatChild(element: Element, visit: (child: Node) => void): void {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : undefined;
  if (assigned?.length) {
    for (const child of assigned) visit(child);
    return;
  }
  for (let child = firstChild(shadowRootOf(element) ?? element); child; child = nextSibling(child)) visit(child);
}

export function focusedElement(): Element | null {
  let focused = activeElement(document);
  for (let inner = focused; inner; inner = shadowRootOf(inner)?.activeElement ?? null) focused = inner;
  return focused;
}

// The flat tree: the page as it is rendered, with shadow roots entered and slots filled.

import { activeElement, all, firstChild, isElement, nextSibling, openShadowRoot, parentNode } from "./dom.ts";

const closedRoots = new WeakMap<Element, ShadowRoot>();

/** Makes a closed root, which only CDP can find, as readable as an open one. */
export function registerShadowRoot(root: ShadowRoot): void {
  closedRoots.set(root.host, root);
}

export function shadowRootOf(element: Element): ShadowRoot | null {
  return openShadowRoot(element) ?? closedRoots.get(element) ?? null;
}

/** The slot that shows `node`. Unlike `assignedSlot`, it also looks in registered closed roots. */
export function slotOf(node: Node): HTMLSlotElement | null {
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

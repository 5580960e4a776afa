// Numbers for this document's elements. They keep no element alive.

import { isConnected, ownerDocument } from "./read/dom.ts";

const ids = new WeakMap<Element, number>();
const elements = new Map<number, WeakRef<Element>>();
let lastId = 0;
let sweepAt = 4096;

export function idOf(element: Element): number {
  let id = ids.get(element);
  if (id === undefined) {
    id = ++lastId;
    ids.set(element, id);
    elements.set(id, new WeakRef(element));
    if (elements.size > sweepAt) sweep();
  }
  return id;
}

/** Null once the element has left the document. */
export function elementOf(id: number): Element | null {
  const element = elements.get(id)?.deref();
  return element && isConnected(element) && ownerDocument(element) === document ? element : null;
}

function sweep(): void {
  for (const [id, element] of elements) if (!element.deref()) elements.delete(id);
  sweepAt = Math.max(4096, elements.size * 2);
}

// Two facts are hidden from every script world: closed shadow roots, and the page's event listeners. The daemon finds
// them over CDP (`read/probes.rs`); this says where to look and keeps what it found.

import { all, firstElementChild, localName, matches, ownerDocument, textContent } from "./dom.ts";
import { registerShadowRoot, shadowRootOf } from "./shadows.ts";

/** Asking about an element costs about 30 µs. Up to this many are asked about on every look. */
const ALWAYS_ASKED = 48;
/** On a page with more possible hosts than this, only those that look like one are asked about. */
const SMALL_PAGE = 400;
const HOST_TAGS = /^(div|span|p|section|article|aside|blockquote|body|footer|header|main|nav|h[1-6])$/;

const listening = new WeakSet<Element>();
const listenersByNodeId = new Map<number, WeakRef<Element>>();
/** How each element looked when it was found to have no closed root. */
const cleared = new WeakMap<Element, Look>();
let possibleHosts: Element[] = [];

type Look = "plain" | "hollow" | "undefined" | "custom";

export function hasClickListener(element: Element): boolean {
  return listening.has(element);
}

/** Takes what the daemon found. `found` holds the elements for `gained`, in order, and then closed roots. */
export function learn(gained: number[], lost: number[], ...found: (Node | null)[]): void {
  for (const nodeId of lost) {
    const element = listenersByNodeId.get(nodeId)?.deref();
    if (element) listening.delete(element);
    listenersByNodeId.delete(nodeId);
  }
  found.forEach((node, index) => {
    if (node instanceof ShadowRoot) {
      if (ownerDocument(node) !== document) return;
      registerShadowRoot(node);
      for (const element of all(node, "*")) notePossibleHost(element, localName(element));
    } else if (node instanceof Element) {
      listening.add(node);
      listenersByNodeId.set(gained[index] ?? 0, new WeakRef(node));
    }
  });
}

export function forgetPossibleHosts(): void {
  possibleHosts = [];
}

export function notePossibleHost(element: Element, tag: string): void {
  if ((HOST_TAGS.test(tag) || tag.includes("-")) && !shadowRootOf(element)) possibleHosts.push(element);
}

/** The elements met by the last walk that may have a closed root. */
export function suspects(): Element[] {
  const hosts = possibleHosts;
  possibleHosts = [];
  if (hosts.length <= ALWAYS_ASKED) return hosts;
  const likely: Element[] = [];
  const unasked: Element[] = [];
  for (const host of hosts) {
    const look = lookOf(host);
    if (look === "plain" && hosts.length > SMALL_PAGE) continue;
    if (cleared.get(host) !== look) unasked.push(host);
    else if (look !== "plain") likely.push(host);
    cleared.set(host, look);
  }
  // A root can be attached at any time, and leaves no trace.
  return likely.length <= ALWAYS_ASKED ? [...unasked, ...likely] : unasked;
}

function lookOf(host: Element): Look {
  if (localName(host).includes("-")) return matches(host, ":defined") ? "custom" : "undefined";
  const child = firstElementChild(host);
  // A child that no slot shows has no style at all.
  const hollow = child ? getComputedStyle(child).display === "" : !textContent(host)?.trim();
  return hollow ? "hollow" : "plain";
}

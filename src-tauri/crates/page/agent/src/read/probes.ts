// Two facts are hidden from every script world: closed shadow roots, and the page's event listeners. The daemon finds
// them over CDP (`read/probes.rs`); this says where to look and keeps what it found.

import { all, attribute, firstElementChild, isConnected, localName, matches, textContent } from "./dom.ts";
import { CONTROLS, roleOf } from "./roles.ts";
import { registerShadowRoot, shadowRootOf } from "./shadows.ts";

/** Asking about an element costs about 30 µs. Up to this many are asked about on every look. */
const ALWAYS_ASKED = 48;
/** Listing the listeners of a shadow root takes two commands. */
const ALWAYS_LISTED = 16;
/** On a page with more possible hosts than this, only those that look like one are asked about. */
const SMALL_PAGE = 400;
const HOST_TAGS = /^(div|span|p|section|article|aside|blockquote|body|footer|header|main|nav|h[1-6])$/;

const listening = new WeakSet<Element>();
const listenersByNodeId = new Map<number, WeakRef<Element>>();
/** How each element looked when it was found to have no closed root. */
const cleared = new WeakMap<Element, Guise>();
/** How many elements each shadow root had when its listeners were listed. */
const listedAtSize = new WeakMap<ShadowRoot, number>();
let possibleHosts: Element[] = [];
let shadowRoots: ShadowRoot[] = [];

type Guise = "plain" | "hollow" | "undefined" | "custom";

export function hasClickListener(element: Element): boolean {
  return listening.has(element);
}

/** Takes closed roots, or elements with listeners, that the daemon found. Tells whether a walk would now differ. */
export function learn(nodeIds: number[], ...nodes: (Node | undefined)[]): boolean {
  let news = false;
  nodes.forEach((node, index) => {
    if (node instanceof ShadowRoot) {
      registerShadowRoot(node);
      survey(node);
      news = true;
    } else if (node instanceof Element) {
      listening.add(node);
      listenersByNodeId.set(nodeIds[index] ?? 0, new WeakRef(node));
      news ||= listenerMatters(node);
    }
  });
  return news;
}

export function forgetListeners(nodeIds: number[]): boolean {
  const elements = nodeIds.flatMap((nodeId) => listenersByNodeId.get(nodeId)?.deref() ?? []);
  for (const nodeId of nodeIds) listenersByNodeId.delete(nodeId);
  for (const element of elements) listening.delete(element);
  return elements.some(listenerMatters);
}

function listenerMatters(element: Element): boolean {
  return isConnected(element) && attribute(element, "onclick") === null && !CONTROLS.has(roleOf(element));
}

/** Begins a look at the document. */
export function forgetSuspects(): void {
  possibleHosts = [];
  shadowRoots = [];
}

/** Notes the possible hosts of closed roots, as a walk does. */
export function surveyHosts(): void {
  forgetSuspects();
  survey(document, false);
}

function survey(root: Document | ShadowRoot, withRoots = true): void {
  for (const element of all(root, "*")) {
    const inner = shadowRootOf(element);
    if (!inner) notePossibleHost(element, localName(element));
    else survey(inner, withRoots);
    if (inner && withRoots) noteShadowRoot(inner);
  }
}

export function noteShadowRoot(root: ShadowRoot): void {
  shadowRoots.push(root);
}

export function notePossibleHost(element: Element, tag: string): void {
  if ((HOST_TAGS.test(tag) || tag.includes("-")) && !shadowRootOf(element)) possibleHosts.push(element);
}

/** Of what the last walk met: the elements that may have a closed root, and the roots that may have new listeners. */
export function suspects(): Node[] {
  const nodes = [...suspectHosts(possibleHosts), ...suspectRoots(shadowRoots)];
  forgetSuspects();
  return nodes;
}

function suspectRoots(roots: ShadowRoot[]): ShadowRoot[] {
  const changed = roots.filter((root) => {
    const size = all(root, "*").length;
    return listedAtSize.get(root) !== size && listedAtSize.set(root, size);
  });
  return roots.length <= ALWAYS_LISTED ? roots : changed;
}

function suspectHosts(hosts: Element[]): Element[] {
  if (hosts.length <= ALWAYS_ASKED) return hosts;
  const likely: Element[] = [];
  const unasked: Element[] = [];
  for (const host of hosts) {
    const guise = guiseOf(host);
    if (guise === "plain" && hosts.length > SMALL_PAGE) continue;
    if (cleared.get(host) !== guise) unasked.push(host);
    else if (guise !== "plain") likely.push(host);
    cleared.set(host, guise);
  }
  // A root can be attached at any time, and leaves no trace.
  return likely.length <= ALWAYS_ASKED ? [...unasked, ...likely] : unasked;
}

function guiseOf(host: Element): Guise {
  if (localName(host).includes("-")) return matches(host, ":defined") ? "custom" : "undefined";
  const child = firstElementChild(host);
  // A child that no slot shows has no style at all.
  const hollow = child ? getComputedStyle(child).display === "" : !textContent(host)?.trim();
  return hollow ? "hollow" : "plain";
}

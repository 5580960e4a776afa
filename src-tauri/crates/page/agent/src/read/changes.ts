// What an action changed: the same bounded part of the page is walked before and after, and the daemon compares the
// two. On a small page that part is everything. On a large one it is a sample, and mutation records point to what
// happened elsewhere.

import { collapse, isConnected, isElement, isText, localName, parentNode } from "./dom.ts";
import type { Span } from "./groups.ts";
import { EVERY_CHANGE, noteAction } from "./mutations.ts";
import { encode, type Fact, fact } from "./records.ts";
import { BUDGET, type Sample, sampleAround } from "./sample.ts";
import { guardSecrets } from "./secrets.ts";
import { flatParent, focusedElement, isInside } from "./shadows.ts";
import { type Scope, walk } from "./walk.ts";

const MOST_RECORDS = 1000;
/** Changed places outside the watched part that are looked at, and how many elements of each. */
const MOST_ELSEWHERE = 12;
const EACH_ELSEWHERE = 60;
/** A cancelled action never collects. */
const ABANDONED_AFTER_MS = 60_000;
const TELLING_ATTRIBUTES = /^(hidden|open|disabled|aria-(hidden|expanded|checked|selected|pressed|disabled|label))$/;

interface WatchedPage {
  facts: Fact[];
  spans: Span[];
  partial: boolean;
}

let current: Watch | undefined;

let watching = true;

/** Between the steps of a flow, nobody asks what changed. */
export function setWatching(on: boolean): void {
  watching = on;
}

export function watchChanges(target?: Element): void {
  current?.stop();
  if (watching) current = new Watch(target);
}

/** The page as it was when the running action began. */
export const watchedPage = (): WatchedPage | undefined => current?.page;

/** The facts from before and after, with an empty line between them; "" if they are the same. */
export function collectChanges(): string {
  const watch = current;
  watch?.stop();
  return watch?.collect() ?? "";
}

class Watch {
  readonly #target: Element | undefined;
  readonly #focused = focusedElement();
  /** Undefined when the whole page is watched. */
  readonly #watched: Sample | undefined;
  readonly #seen = new Set<Element>();
  readonly #hidden = new Set<Element>();
  readonly #records: MutationRecord[] = [];
  readonly #observer = new MutationObserver((records) => this.#keep(records));
  readonly #timer = setTimeout(() => this.stop(), ABANDONED_AFTER_MS);
  readonly page: WatchedPage;

  constructor(target: Element | undefined) {
    this.#target = target;
    const watched = sampleAround(target ?? this.#focused);
    this.#watched = watched;
    const observe = (root: Node) => {
      if (watched || root === document) this.#observer.observe(root, { ...EVERY_CHANGE, attributeOldValue: true });
    };
    observe(document);
    const scope: Scope = {
      admits: (element) => (!watched || watched.elements.has(element)) && Boolean(this.#seen.add(element)),
      hidden: (element) => this.#hidden.add(element),
      entered: observe,
      shortlist: (parent) => watched?.lists.get(parent),
    };
    guardSecrets(document);
    const spans: Span[] = [];
    this.page = { facts: walk(undefined, { scope, spans }), spans, partial: watched !== undefined };
  }

  stop(): void {
    this.#keep(this.#observer.takeRecords());
    this.#observer.disconnect();
    noteAction(this.#records);
    clearTimeout(this.#timer);
    current = undefined;
  }

  #keep(records: MutationRecord[]): void {
    this.#records.push(...records.slice(0, MOST_RECORDS - this.#records.length));
  }

  collect(): string {
    const added = new Set<Node>();
    for (const record of this.#records) {
      for (const node of Array.prototype.slice.call(record.addedNodes, 0, BUDGET)) added.add(node);
    }
    const fresh = new Set<Element>();
    const reached = new Set<Element>();
    const admits: Scope["admits"] = (element, parent) => {
      const isFresh = fresh.has(parent) || this.#hidden.has(parent) || added.has(element) || !this.#watched;
      if (!this.#seen.has(element)) {
        if (isFresh && fresh.size < BUDGET) fresh.add(element);
        else if (!this.#watched?.elements.has(element)) return false;
      }
      return Boolean(reached.add(element));
    };
    const shortlist = (parent: Element) =>
      this.#watched?.lists.get(parent)?.filter((child) => parentNode(child) === parent);
    // A click focuses its target, which is no news. Focus that moves elsewhere is.
    const focused = focusedElement();
    const moved = focused !== this.#focused && !(this.#target && related(focused, this.#target));
    guardSecrets(document);
    let after = walk(undefined, { scope: { admits, shortlist }, focused: moved ? focused : null });
    let before = this.page.facts;
    if (this.#watched) {
      after = after.concat(this.#changedElsewhere(reached));
      before = before.concat(this.#removedElsewhere());
    }
    const [old, now] = [encode(before), encode(after)];
    return old === now ? "" : `${old}\n${now}`;
  }

  #changedElsewhere(reached: Set<Element>): Fact[] {
    const places = new Set<Element>();
    for (const record of this.#records) {
      for (const node of changedNodes(record)) {
        const place = isElement(node) ? node : flatParent(node);
        if (place && places.size < MOST_ELSEWHERE && isConnected(place) && !reached.has(place)) places.add(place);
      }
    }
    return [...places].flatMap((place) => {
      if (reached.has(place)) return [];
      let left = EACH_ELSEWHERE;
      return walk(place, { scope: { admits: (element) => left-- > 0 && Boolean(reached.add(element)) } });
    });
  }

  /** A removed element has no style left to judge it by, so only its text is told. */
  #removedElsewhere(): Fact[] {
    const facts: Fact[] = [];
    for (const { target, removedNodes } of this.#records) {
      if (!isElement(target) || !Element.prototype.checkVisibility.call(target)) continue;
      for (const node of removedNodes) {
        if (facts.length >= MOST_ELSEWHERE) return facts;
        const wasWalked = this.#seen.has(isElement(node) ? node : target);
        const text = wasWalked || isConnected(node) ? "" : collapse(plainText(node));
        if (text) facts.push(fact(0, "", text));
      }
    }
    return facts;
  }
}

function changedNodes({ type, target, addedNodes, attributeName, oldValue }: MutationRecord): Node[] {
  if (type === "childList") return Array.prototype.slice.call(addedNodes, 0, MOST_ELSEWHERE);
  if (type === "characterData") return [target];
  const wasHidden =
    (attributeName === "style" && /display:\s*none|visibility:\s*hidden/.test(oldValue ?? "")) ||
    (attributeName === "class" && /hidden|hide|d-none|collapse/.test(oldValue ?? ""));
  return wasHidden || TELLING_ATTRIBUTES.test(attributeName ?? "") ? [target] : [];
}

function plainText(root: Node): string {
  if (isText(root)) return root.data;
  const texts = Document.prototype.createTreeWalker.call(document, root, NodeFilter.SHOW_TEXT);
  let text = "";
  for (let node = texts.nextNode(); node && text.length < 200; node = texts.nextNode()) {
    const parent = node.parentElement;
    if (parent && !/^(script|style|textarea|noscript)$/.test(localName(parent))) text += ` ${node.nodeValue}`;
  }
  return text;
}

/** Whether focus on `focused` is what acting on `target` brings by itself. */
function related(focused: Element | null, target: Element): boolean {
  const control = target instanceof HTMLLabelElement ? target.control : null;
  return isInside(focused, target) || isInside(target, focused) || focused === control;
}

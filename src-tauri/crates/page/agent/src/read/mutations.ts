// The document's latest changes, for its events. An action's are noted anyway; others only while somebody asks.

import { later } from "../act/clock.ts";

interface Mutation {
  type: "dom";
  kind: "added" | "removed" | "changed";
  target: string;
  timestamp: number;
}

const KEPT = 100;
const LONGEST_NAME = 100;
const INTEREST_MS = 60_000;
const OVERLAY = "SCTL-HUD";

let noted: Mutation[] = [];
let interest: AbortController | undefined;
const observer = new MutationObserver(note);
/** A form's fields and a document's images can shadow the property. */
const nodeName = Object.getOwnPropertyDescriptor(Node.prototype, "nodeName")?.get as (this: Node) => string;

export const EVERY_CHANGE = { subtree: true, childList: true, attributes: true, characterData: true };

/** Those since the last call. */
export function takeMutations(): Mutation[] {
  if (!interest) observer.observe(document, EVERY_CHANGE);
  interest?.abort();
  interest = new AbortController();
  later(loseInterest, INTEREST_MS, interest.signal);
  note(observer.takeRecords());
  return noted.splice(0);
}

export function noteAction(records: MutationRecord[]): void {
  if (!interest) note(records);
}

function loseInterest(): void {
  observer.disconnect();
  interest = undefined;
}

function note(records: MutationRecord[]): void {
  const timestamp = Date.now();
  for (const { type, target, addedNodes, removedNodes } of records.slice(-KEPT)) {
    const add = (kind: Mutation["kind"], nodes: ArrayLike<Node>) => {
      for (const node of Array.prototype.slice.call(nodes, -KEPT)) {
        const name = nodeName.call(node);
        if (name !== OVERLAY) noted.push({ type: "dom", kind, target: nameOf(name), timestamp });
      }
    };
    add("removed", removedNodes);
    add("added", addedNodes);
    if (type !== "childList") add("changed", [target]);
  }
  noted = noted.slice(-KEPT);
}

/** A page names its own elements. One that is too long is left out whole, since a part of a secret is not redacted. */
const nameOf = (name: string): string => (name.length > LONGEST_NAME ? "…" : name.toWellFormed());

// The facts that labels are bound against.

import { grouped, type Span } from "./groups.ts";
import type { Fact } from "./records.ts";
import { guardSecrets } from "./secrets.ts";
import { looksTheSame, noteLooks } from "./stillness.ts";
import { type WalkOptions, walk } from "./walk.ts";

/** What a label sees of a node. It keeps no element alive. */
type Sight = [depth: number, role: string, name: string, url: string, element: WeakRef<Element> | undefined];

let last: Sight[] = [];

function outlineFacts(options: WalkOptions): Fact[] {
  const spans: Span[] = [];
  return grouped(walk(undefined, { ...options, urls: true, spans }), spans);
}

/** A container's classes change with the focus, so only its tag counts. */
const wording = ({ role, name }: Fact): string => (role === "#" ? (name.split(" ")[0] ?? "") : name);

export function gatherOutline(options: WalkOptions): Fact[] {
  const facts = outlineFacts(options);
  last = facts.map((node) => [
    node.depth,
    node.role,
    wording(node),
    node.url,
    node.element && new WeakRef(node.element),
  ]);
  noteLooks();
  return facts;
}

/** Whether the page still has the last outline, but for values and states. */
export function outlineHolds(): boolean {
  if (looksTheSame()) return true;
  guardSecrets(document);
  const now = outlineFacts({});
  const isSame = (node: Fact, [depth, role, name, url, element]: Sight) =>
    node.depth === depth &&
    node.role === role &&
    wording(node) === name &&
    node.url === url &&
    node.element === element?.deref();
  const holds = now.length === last.length && now.every((node, index) => isSame(node, last[index] as Sight));
  if (holds) noteLooks();
  return holds;
}

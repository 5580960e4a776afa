// The containers that a snapshot leaves out. A label needs them to tell one card from the next.

import { attribute, localName } from "./dom.ts";
import { type Fact, fact } from "./records.ts";

/** The role of such a container. Its name is its tag, followed by its classes. */
const GROUP = "#";
const MOST_CLASSES = 8;

/** An element that has no node of its own, and the facts that it holds. Inner ones come first. */
export interface Span {
  element: Element;
  first: Fact;
  size: number;
}

/** Adds a node for each element that holds several nodes or a heading, and gives a lone text its element. */
export function grouped(facts: Fact[], spans: Span[]): Fact[] {
  const starting = Map.groupBy(spans, (span) => span.first);
  const result: Fact[] = [];
  const ends: number[] = [];
  facts.forEach((node, index) => {
    while ((ends.at(-1) ?? Number.POSITIVE_INFINITY) <= index) ends.pop();
    const around = starting.get(node) ?? [];
    let own = 1;
    while (around.length > 0 && (facts[index + own]?.depth ?? -1) > node.depth) own++;
    let outer = Number.POSITIVE_INFINITY;
    for (const { element, size } of around.toReversed()) {
      // Of wrappers around the same nodes, only the outermost has siblings.
      if (size < outer && (size > own || node.role === "heading")) {
        result.push(fact(node.depth + ends.length, GROUP, shapeOf(element)));
        ends.push(index + size);
      }
      outer = size;
    }
    const holder = node.role === "" && around[0]?.size === 1 ? around[0].element : undefined;
    result.push({ ...node, depth: node.depth + ends.length, element: node.element ?? holder });
  });
  return result;
}

function shapeOf(element: Element): string {
  const classes = attribute(element, "class")?.match(/\S+/g) ?? [];
  return [localName(element), ...classes.slice(0, MOST_CLASSES)].join(" ");
}

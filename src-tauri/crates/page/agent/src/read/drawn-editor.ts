// An editor built on EditContext, such as Monaco, takes input through an element with no size, and draws its text
// in a layer that it hides from assistive technology.

import { all, boxOf, innerText } from "./dom.ts";
import { flatParent } from "./shadows.ts";
import { hasArea } from "./sight.ts";

export interface DrawnEditor {
  /** What the person sees and clicks. */
  surface: Element;
  text: string;
}

export function drawnEditorOf(input: Element): DrawnEditor | undefined {
  if (!(input as { editContext?: unknown }).editContext) return undefined;
  let surface = flatParent(input);
  while (surface && !hasArea(surface)) surface = flatParent(surface);
  if (!surface) return undefined;
  // The layer of line numbers is narrow, and those of cursors and marks hold no text.
  const layers = [...all(surface, "[aria-hidden=true]")].filter((layer) => textOf(layer).trim());
  const [widest] = layers.sort((a, b) => boxOf(b).width - boxOf(a).width);
  if (!widest) return hasArea(input) ? undefined : { surface, text: "" };
  const lines = [...all(widest, ":scope > *")].sort((a, b) => boxOf(a).top - boxOf(b).top);
  return { surface, text: lines.map(textOf).join("\n").replaceAll("\u00a0", " ") };
}

function textOf(element: Element): string {
  return element instanceof HTMLElement ? innerText(element) : "";
}

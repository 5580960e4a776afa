// All of a document that could spell out a secret. The daemon does the comparing.

import { shadowRootOf } from "../read/shadows.ts";

const LONGEST_SCAN = 8_000_000;

/** Null while the document is loading, and for one that is too large. */
export function scanText(): string | null {
  if (document.readyState !== "complete") return null;
  const parts = [location.href];
  const roots: (Document | DocumentFragment)[] = [document];
  for (const root of roots) {
    // Joined, since a page may give each character an element of its own.
    let [text, values] = ["", ""];
    const walker = Document.prototype.createTreeWalker.call(document, root);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      if (node instanceof Text) text += node.data;
      else if (node instanceof CharacterData) parts.push(node.data);
      if (!(node instanceof Element)) continue;
      for (const name of Element.prototype.getAttributeNames.call(node)) {
        parts.push(name, Element.prototype.getAttribute.call(node, name) ?? "");
      }
      if (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement) values += node.value;
      const inner = node instanceof HTMLTemplateElement ? node.content : shadowRootOf(node);
      if (inner) roots.push(inner);
    }

    parts.push(text, values);
  }
  const whole = parts.join("|");
  return whole.length > LONGEST_SCAN ? null : whole.toWellFormed();
}

/** A reload would post the form that led here again, password and all. After this it only fetches the page. */
export function forgetPost(): void {
  history.replaceState(history.state, "");
}

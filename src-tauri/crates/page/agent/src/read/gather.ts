// What the daemon calls to read a document.

import { fail } from "../fault.ts";
import { find } from "../target.ts";
import { cut } from "../vault/wary.ts";
import { gatherContent } from "./content.ts";
import { all, closest, documentElement } from "./dom.ts";
import { Look } from "./look.ts";
import { Namer } from "./names.ts";
import { gatherOutline } from "./outline.ts";
import { forgetSuspects } from "./probes.ts";
import { encode } from "./records.ts";
import { roleOf } from "./roles.ts";
import { guardSecrets, scrubber } from "./secrets.ts";
import { focusedElement } from "./shadows.ts";
import { walk } from "./walk.ts";

const LONGEST_FACTS = 24 * 1024 * 1024;

interface Wanted {
  /** Text and formatting, for Markdown, instead of roles and names. */
  content: boolean;
  urls: boolean;
  boxes: boolean;
  /** For binding labels. */
  outline: boolean;
}

interface Gathered {
  facts: string;
  title: string;
  /** It is the browser's own page about a failed load. */
  failed?: boolean;
  layout?: Record<string, number>;
}

export function gather(rootId: number | null, { content, urls, boxes, outline }: Wanted): Gathered {
  forgetSuspects();
  guardSecrets(document);
  const root = rootId === null ? undefined : (find(rootId) ?? undefined);
  const top = root ?? documentElement(document);
  if (!top) return { facts: "", title: "" };
  const options = { urls, boxes, focused: focusedElement() };
  const facts = encode(content ? gatherContent(top) : outline ? gatherOutline(options) : walk(root, options));
  if (facts.length > LONGEST_FACTS) fail("PAYLOAD_TOO_LARGE", "the page is too large to read whole; give a root");
  const failed = location.protocol === "chrome-error:";
  return { facts, title: scrubber()(document.title).toWellFormed(), failed, layout: boxes ? layout() : undefined };
}

function layout(): Record<string, number> {
  const page = document.scrollingElement;
  return {
    viewportWidth: innerWidth,
    viewportHeight: innerHeight,
    pageWidth: page?.scrollWidth ?? innerWidth,
    pageHeight: page?.scrollHeight ?? innerHeight,
    scrollX: Math.round(scrollX),
    scrollY: Math.round(scrollY),
  };
}

/** The node in which to look for event listeners. `chrome.debugger` turns a null argument into undefined. */
export function scopeOf(rootId?: number | null): (Node | null)[] {
  return [rootId ? find(rootId) : document];
}

/** What to call an element in the audit log. An editor's or field's content is no part of it. */
export function describe(element: Element): { role: string; name: string } {
  guardSecrets(document);
  const look = new Look(element);
  const role = roleOf(element, look.tag) || "generic";
  const namer = new Namer();
  const plain = role === "generic" && all(element, "*").length < 20;
  const typedIn =
    plain && (closest(element, "[contenteditable]") || all(element, "input, textarea, [contenteditable]")[0]);
  const name = namer.nameOf(look, role).text || (plain && !typedIn ? namer.contentOf(look) : "");
  return { role, name: cut(scrubber()(name), 200).toWellFormed() };
}

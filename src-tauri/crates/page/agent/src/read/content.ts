// The facts for `page_read`: text with its structure and formatting. The daemon picks the main content from them.

import { attribute, hasAttributes, innerText, isElement, isText, matches, textContent } from "./dom.ts";
import { Look } from "./look.ts";
import { notePossibleHost } from "./probes.ts";
import { type Fact, fact } from "./records.ts";
import { roleOf } from "./roles.ts";
import { guardSecrets, isSecret } from "./secrets.ts";
import { shadowRootOf } from "./shadows.ts";
import { DEEPEST, isRendered } from "./sight.ts";
import { levelOf } from "./states.ts";
import { urlOf } from "./walk.ts";

const FORMATS = new Map(
  Object.entries({
    b: "strong",
    br: "break",
    code: "code",
    em: "emphasis",
    hr: "separator",
    i: "emphasis",
    kbd: "code",
    pre: "pre",
    samp: "code",
    strong: "strong",
  }),
);
const KEPT = /^(article|blockquote|deletion|heading|iframe|image|link|list|listitem|main|row|table)$/;
const CELLS = /^(cell|gridcell|columnheader|rowheader)$/;
const ASIDE_ROLES = /^(banner|complementary|contentinfo|dialog|menu|menubar|navigation|search|toolbar)$/;
const ASIDE_NAMES =
  /(^|\s)((site|page|main|top|global)[-_]?)?(ads?|advert\w*|breadcrumbs?|cookie[\w-]*|footer|menu|nav|navbar|newsletter|promo|related[\w-]*|share|sidebar|social)(\s|$)/i;
/** A dialog hides the page behind it from assistive technology; an icon or a duplicate is shorter than this. */
const LONGEST_DECORATION = 300;

export function gatherContent(root: Element): Fact[] {
  const facts: Fact[] = [];
  if (isRendered(root)) visit(Look.ofRoot(root), 0, 0, facts);
  return facts;
}

function visit(look: Look, depth: number, nesting: number, facts: Fact[]): void {
  const { element, tag, display } = look;
  if (look.absent || nesting > DEEPEST || isDecoration(element)) return;
  const shadowRoot = shadowRootOf(element);
  if (shadowRoot) guardSecrets(shadowRoot);
  else notePossibleHost(element, tag);

  const node = nodeOf(look, depth);
  const standsAlone = node && (node.name || node.value || node.element);
  if (standsAlone && !look.shown) return;
  if (node) facts.push(node);
  if (standsAlone) return;

  const inner = node ? depth + 1 : depth;
  const addText = (text: string) => {
    const last = facts.at(-1);
    if (last?.role === "" && last.depth === inner) last.name += text;
    else facts.push(fact(inner, "", text));
  };
  const spaced = !node && display.startsWith("inline-");
  if (spaced) addText(" ");
  look.eachChild((child) => {
    if (isElement(child)) visit(look.child(child), inner, nesting + 1, facts);
    else if (!isText(child)) return;
    else if (!/\S/.test(child.data)) addText(" ");
    else if (look.shown) addText((look.masked ? look.transformed(child.data) : child.data).replace(/\s+/g, " "));
  });
  if (spaced) addText(" ");
}

function isDecoration(element: Element): boolean {
  if (!hasAttributes(element) || attribute(element, "aria-hidden") !== "true") return false;
  return (textContent(element)?.length ?? 0) < LONGEST_DECORATION && !matches(element, "main, :has(main, h1)");
}

function nodeOf({ element, tag, display, inline }: Look, depth: number): Fact | undefined {
  const block = !(inline || display.startsWith("inline"));
  const node = fact(depth, kindOf(element, tag, block));
  if (element instanceof HTMLTextAreaElement && !isSecret(element)) {
    return Object.assign(node, { role: "pre", value: element.value });
  }
  switch (node.role) {
    case "heading":
      node.states = String(levelOf(element, "heading", tag));
      break;
    case "list":
      if (element instanceof HTMLOListElement) node.states = String(element.start);
      break;
    case "cell":
      if (element instanceof HTMLTableCellElement && (element.colSpan > 1 || element.rowSpan > 1)) {
        node.states = `${element.colSpan} ${element.rowSpan}`;
      }
      break;
    case "link":
      node.url = urlOf(element, "href");
      break;
    case "image":
      node.name = (attribute(element, "alt") ?? attribute(element, "aria-label") ?? "").trim();
      node.url = urlOf(element, "src").replace(/^data:.*/s, "");
      break;
    case "pre":
      node.value = element instanceof HTMLElement ? innerText(element) : "";
      node.states = languageOf(element);
      break;
    case "iframe":
      node.element = element;
      break;
  }
  return node.role ? node : undefined;
}

function kindOf(element: Element, tag: string, block: boolean): string {
  const role = roleOf(element, tag);
  if (KEPT.test(role)) return role;
  if (CELLS.test(role)) return "cell";
  if (role === "grid" || role === "treegrid") return "table";
  const format = FORMATS.get(tag);
  if (format) return format;
  if (ASIDE_ROLES.test(role)) return "aside";
  if (!block) return "";
  const names = hasAttributes(element) ? `${attribute(element, "class") ?? ""} ${attribute(element, "id") ?? ""}` : "";
  return ASIDE_NAMES.test(names) ? "aside" : "block";
}

function languageOf(pre: Element): string {
  const classes = `${pre.className} ${pre.querySelector("code")?.className ?? ""}`;
  return /\blang(?:uage)?-([\w+#-]{1,20})/.exec(classes)?.[1] ?? "";
}

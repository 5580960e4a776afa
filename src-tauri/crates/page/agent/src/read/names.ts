// Accessible names, by the accname rules as Chrome applies them.

import {
  all,
  attribute,
  collapse,
  firstElementChild,
  hasAttributes,
  isElement,
  isText,
  localName,
  nextElementSibling,
  rootOf,
  textContent,
} from "./dom.ts";
import { NAME_BARRIERS, NAMED_BY_CONTENT, roleOf } from "./roles.ts";
import { eachFlatChild } from "./shadows.ts";
import { eachShownChild, isRendered, isWithheld, transformed } from "./sight.ts";
import { heldValue, showsValue } from "./states.ts";

export interface Name {
  text: string;
  /** The name holds the element's own text, which therefore need not be repeated. */
  fromContent: boolean;
}

interface Traversal {
  /** The element being named, which adds nothing to a label that contains it. */
  subject: Element;
  /** Within a label: containers count too. */
  inLabel: boolean;
  /** Within an `aria-labelledby` target, where further references are not followed. */
  referenced: boolean;
  /** Within a hidden target, all of whose content counts. */
  hidden: boolean;
}

const NO_NAME: Name = { text: "", fromContent: false };
const CAPTIONS = new Map([
  ["fieldset", "legend"],
  ["table", "caption"],
  ["svg", "title"],
]);
const LABELABLE = /^(input|button|select|textarea|meter|progress|output)$|-/;
const DEEPEST = 200;

/** Names elements. It caches, so it serves one look at an unchanged page. */
export class Namer {
  readonly #contents = new Map<Element, string>();
  readonly #labels = new Map<Node, Map<Element, Element[]>>();
  #depth = 0;

  nameOf(element: Element, role: string, tag: string): Name {
    const traversal = { subject: element, inLabel: false, referenced: false, hidden: false };
    const given = collapse(this.#givenName(element, tag, traversal));
    if (given) return { text: given, fromContent: false };
    if (NAMED_BY_CONTENT.has(role)) {
      const text = collapse(this.#content(element, tag, getComputedStyle(element), traversal));
      if (text) return { text, fromContent: true };
    }
    if (!role || !hasAttributes(element)) return NO_NAME;
    return { text: collapse(lastResort(element, tag)), fromContent: false };
  }

  /** The text that an element shows, as it would appear in a name. */
  contentOf(element: Element): string {
    const traversal = { subject: element, inLabel: true, referenced: false, hidden: false };
    return collapse(this.#content(element, localName(element), getComputedStyle(element), traversal));
  }

  /** A name from ARIA or from the host language. */
  #givenName(element: Element, tag: string, traversal: Traversal): string {
    if (hasAttributes(element)) {
      const referenced = traversal.referenced ? "" : this.#referencedName(element, traversal.subject);
      if (referenced.trim()) return referenced;
      const label = attribute(element, "aria-label");
      if (label?.trim()) return label;
    }
    if (LABELABLE.test(tag) && (element === traversal.subject || !traversal.inLabel)) {
      const inLabel = { ...traversal, subject: element, inLabel: true };
      const labels = this.#labelsOf(element).map((label) => this.#part(label, inLabel));
      if (labels.some((label) => label.trim())) return labels.join(" ");
    }
    if (tag === "img" || tag === "area") return attribute(element, "alt") ?? "";
    if (element instanceof HTMLInputElement) return buttonText(element);
    if (element instanceof HTMLOptionElement || element instanceof HTMLOptGroupElement) return element.label;
    const captionTag = element instanceof SVGElement ? "title" : CAPTIONS.get(tag);
    for (let child = captionTag ? firstElementChild(element) : null; child; child = nextElementSibling(child)) {
      if (localName(child) !== captionTag) continue;
      return captionTag === "title" ? (textContent(child) ?? "") : this.#part(child, { ...traversal, inLabel: true });
    }
    return "";
  }

  #referencedName(element: Element, subject: Element): string {
    if (attribute(element, "aria-labelledby") === null) return "";
    const targets: Iterable<Element> =
      Reflect.get(Element.prototype, "ariaLabelledByElements", element) ?? byIds(element);
    return Array.from(targets, (target) => {
      const hidden = !isRendered(target) || isWithheld(target);
      const traversal = { subject, inLabel: true, referenced: true, hidden };
      if (target !== subject) return this.#part(target, traversal);
      const tag = localName(target);
      return this.#givenName(target, tag, traversal) || this.#content(target, tag, getComputedStyle(target), traversal);
    }).join(" ");
  }

  /** `element.labels` searches the whole tree for each control, which is quadratic on a long form. */
  #labelsOf(element: Element): Element[] {
    const root = rootOf(element);
    let byControl = this.#labels.get(root);
    if (!byControl) {
      byControl = new Map();
      this.#labels.set(root, byControl);
      for (const label of all(root as Document, "label")) {
        const control = label instanceof HTMLLabelElement ? label.control : null;
        if (control) byControl.set(control, [...(byControl.get(control) ?? []), label]);
      }
    }
    return byControl.get(element) ?? [];
  }

  /** What an element adds to the name of another, with spaces around it unless it flows with its neighbours. */
  #part(element: Element, traversal: Traversal): string {
    const tag = localName(element);
    if (element === traversal.subject || tag === "br") return " ";
    if (tag === "script" || tag === "style") return "";
    const style = getComputedStyle(element);
    const { display } = style;
    if (!traversal.hidden && (display === "none" || isWithheld(element))) return "";
    const gap = display === "inline" || display === "contents" ? "" : " ";
    if (!traversal.hidden && style.visibility !== "visible") return gap;

    const role = roleOf(element, tag);
    const value = role ? heldValue(element, role) : undefined;
    if (value) return ` ${value} `;
    if (role && value === undefined && showsValue(element, role)) return ` ${this.contentOf(element)} `;
    const decorative = tag === "img" && !role;
    const given = decorative ? "" : this.#givenName(element, tag, traversal);
    if (given.trim()) return ` ${given} `;
    const barred = value !== undefined || (!traversal.referenced && NAME_BARRIERS.has(role));
    const content = barred ? "" : this.#content(element, tag, style, traversal);
    if (content.trim() || !role) return gap + content + gap;
    const title = lastResort(element, tag);
    return title ? ` ${title} ` : gap + content;
  }

  #content(element: Element, tag: string, style: CSSStyleDeclaration, traversal: Traversal): string {
    const known = traversal.inLabel ? undefined : this.#contents.get(element);
    if (known !== undefined) return known;
    if (this.#depth > DEEPEST) return "";
    this.#depth++;
    let text = traversal.hidden ? "" : generated(element, "::before");
    let transform: string | undefined;
    const add = (child: Node) => {
      if (isText(child)) {
        transform ??= style.textTransform;
        text += transformed(child.data, transform);
      } else if (isElement(child)) {
        text += this.#part(child, traversal);
      }
    };
    if (traversal.hidden && tag !== "textarea") eachFlatChild(element, add);
    else eachShownChild(element, tag, style, add);
    if (!traversal.hidden) text += generated(element, "::after");
    this.#depth--;
    if (!traversal.inLabel) this.#contents.set(element, text);
    return text;
  }
}

function byIds(element: Element): Element[] {
  const root = rootOf(element);
  const ids = attribute(element, "aria-labelledby")?.split(/\s+/).filter(Boolean) ?? [];
  return ids.flatMap((id) => all(root as Document, `#${CSS.escape(id)}`)[0] ?? []);
}

function buttonText(input: HTMLInputElement): string {
  const value = attribute(input, "value");
  switch (input.type) {
    case "button":
      return value ?? "";
    case "submit":
      return value ?? "Submit";
    case "reset":
      return value ?? "Reset";
    case "image":
      return attribute(input, "alt") || value || attribute(input, "title") || "Submit";
    case "file":
      return input.multiple ? "Choose Files" : "Choose File";
    default:
      return "";
  }
}

function lastResort(element: Element, tag: string): string {
  const placeholder = tag === "input" || tag === "textarea" ? attribute(element, "placeholder") : null;
  return attribute(element, "title")?.trim() || placeholder || attribute(element, "aria-placeholder") || "";
}

/** The text of a `::before` or `::after`. The computed value is a list of strings, then maybe `/` and their alt text. */
export function generated(element: Element, pseudo: "::before" | "::after"): string {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (!content.includes('"') || style.display === "none" || style.visibility !== "visible") return "";
  let text = "";
  let gap = style.display === "inline" ? "" : " ";
  for (const [token, quoted] of content.matchAll(/[\w-]+\((?:"(?:\\.|[^"\\])*"|[^)])*\)|"((?:\\.|[^"\\])*)"|\//g)) {
    if (token === "/") [text, gap] = ["", " "];
    text +=
      quoted?.replace(/\\([\da-f]{1,6}) ?|\\(.)/gi, (_, code, c) => c ?? String.fromCodePoint(+`0x${code}`)) ?? "";
  }
  return text && gap + text + gap;
}

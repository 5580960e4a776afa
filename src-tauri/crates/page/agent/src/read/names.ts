// Accessible names, by the accname rules as Chrome applies them.

import {
  all,
  attribute,
  collapse,
  firstElementChild,
  isElement,
  isText,
  localName,
  nextElementSibling,
  rootOf,
  textContent,
} from "./dom.ts";
import { Look } from "./look.ts";
import { NAME_BARRIERS, NAMED_BY_CONTENT, roleOf } from "./roles.ts";
import { eachFlatChild } from "./shadows.ts";
import { isRendered, isWithheld } from "./sight.ts";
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
/** Chrome reads a `<wbr>` as a space. It is written as this one, to tell that the name differs from the text. */
const WORD_BREAK = "\u2029";

/** Names elements. It caches, so it serves one look at an unchanged page. */
export class Namer {
  readonly #contents = new Map<Look, string>();
  readonly #labels = new Map<Node, Map<Element, Element[]>>();
  #depth = 0;

  nameOf(look: Look, role: string): Name {
    const { element, tag } = look;
    const traversal = { subject: element, inLabel: false, referenced: false, hidden: false };
    const given = this.#givenName(look, traversal);
    if (given.trim()) return { text: collapse(given), fromContent: false };
    if (NAMED_BY_CONTENT.has(role)) {
      const content = this.#content(look, traversal);
      const text = collapse(content);
      if (text) return { text, fromContent: !content.includes(WORD_BREAK) };
    }
    return look.attributed ? { text: collapse(lastResort(element, tag)), fromContent: false } : NO_NAME;
  }

  /** The text that an element shows, as it would appear in a name. */
  contentOf(look: Look): string {
    return collapse(this.#content(look, { subject: look.element, inLabel: true, referenced: false, hidden: false }));
  }

  /** A name from ARIA or from the host language. */
  #givenName({ element, tag, attributed }: Look, traversal: Traversal): string {
    if (attributed) {
      const referenced = traversal.referenced ? "" : this.#referencedName(element, traversal.subject);
      if (referenced.trim()) return referenced;
      const label = attribute(element, "aria-label");
      if (label?.trim()) return label;
    }
    if (LABELABLE.test(tag) && (element === traversal.subject || !traversal.inLabel)) {
      const inLabel = { ...traversal, subject: element, inLabel: true };
      const labels = this.#labelsOf(element).map((label) => this.#part(new Look(label), inLabel));
      if (labels.some((label) => label.trim())) return labels.join(" ");
    }
    if (tag === "img" || tag === "area") return attribute(element, "alt") ?? "";
    if (element instanceof HTMLInputElement) return buttonText(element);
    if (element instanceof HTMLOptionElement || element instanceof HTMLOptGroupElement) return element.label;
    const captionTag = element instanceof SVGElement ? "title" : CAPTIONS.get(tag);
    for (let child = captionTag ? firstElementChild(element) : null; child; child = nextElementSibling(child)) {
      if (localName(child) !== captionTag) continue;
      if (captionTag === "title") return textContent(child) ?? "";
      return this.#part(new Look(child), { ...traversal, inLabel: true });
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
      const look = new Look(target);
      if (target !== subject) return this.#part(look, traversal);
      return this.#givenName(look, traversal) || this.#content(look, traversal);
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
  #part(look: Look, traversal: Traversal): string {
    const { element, tag } = look;
    if (element === traversal.subject || tag === "br") return " ";
    if (tag === "wbr") return WORD_BREAK;
    if (tag === "script" || tag === "style" || tag === "rt") return "";
    if (!traversal.hidden && (look.absent || (look.attributed && isWithheld(element)))) return "";
    const gap = look.inline ? "" : " ";
    if (!traversal.hidden && !look.visible) return gap + this.#content(look, traversal) + gap;

    const role = roleOf(element, tag);
    const value = role ? heldValue(element, role) : undefined;
    if (value) return ` ${value} `;
    if (role && value === undefined && showsValue(element, role)) return ` ${this.contentOf(look)} `;
    const decorative = tag === "img" && !role;
    const given = decorative ? "" : this.#givenName(look, traversal);
    if (given.trim()) return ` ${given} `;
    const barred = value !== undefined || (!traversal.referenced && NAME_BARRIERS.has(role));
    const content = barred ? "" : this.#content(look, traversal);
    if (tag === "q") return `“${content}”`;
    if (!role || content.trim()) return gap + content + gap;
    const title = lastResort(element, tag);
    return title ? ` ${title} ` : gap + content;
  }

  #content(look: Look, traversal: Traversal): string {
    const known = traversal.inLabel ? undefined : this.#contents.get(look);
    if (known !== undefined) return known;
    if (this.#depth > DEEPEST) return "";
    this.#depth++;
    let text = traversal.hidden ? "" : generated(look.pseudo("::before"));
    const add = (child: Node) => {
      if (isText(child)) text += traversal.hidden || look.visible ? look.transformed(child.data) : "";
      else if (isElement(child)) text += this.#part(look.child(child, true), traversal);
    };
    if (traversal.hidden && look.tag !== "textarea") eachFlatChild(look.element, add);
    else look.eachChild(add);
    if (!traversal.hidden) text += generated(look.pseudo("::after"));
    this.#depth--;
    if (!traversal.inLabel && this.#depth > 0) this.#contents.set(look, text);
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
function generated(style: CSSStyleDeclaration | undefined): string {
  const content = style?.content;
  if (!style || !content?.includes('"') || style.display === "none" || style.visibility !== "visible") return "";
  let text = "";
  let gap = style.display === "inline" ? "" : " ";
  for (const [token, quoted] of content.matchAll(/[\w-]+\((?:"(?:\\.|[^"\\])*"|[^)])*\)|"((?:\\.|[^"\\])*)"|\//g)) {
    if (token === "/") [text, gap] = ["", " "];
    text +=
      quoted?.replace(/\\([\da-f]{1,6}) ?|\\(.)/gi, (_, code, c) => c ?? String.fromCodePoint(+`0x${code}`)) ?? "";
  }
  return text && gap + text + gap;
}

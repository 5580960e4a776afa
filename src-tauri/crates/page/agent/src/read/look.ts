// How an element is rendered. Styles and sizes are the dearest things to ask for, so each is read once, when needed.

import { attribute, firstChild, hasAttributes, isElement, isText, localName, rootOf } from "./dom.ts";
import * as rules from "./rules.ts";
import { isMasked } from "./secrets.ts";
import { eachFlatChild, shadowRootOf } from "./shadows.ts";
import { hasArea } from "./sight.ts";

/** Elements whose children are source, fallback or a value, and not shown as they stand. */
const OPAQUE = new Set(
  "audio canvas desc defs iframe img input meter noscript progress script select style symbol textarea title video".split(
    " ",
  ),
);
/** Below this many elements, and with more than one rule to this many, indexing the style sheets does not pay. */
const LARGE_PAGE = 2000;
const ELEMENTS_PER_RULE = 4;

export class Look {
  readonly tag: string;
  readonly attributed: boolean;
  /** "" for an element that no slot shows. */
  readonly display: string;
  readonly #style: CSSStyleDeclaration;
  readonly #parent: Look | undefined;
  /** Undefined within and below shadow trees, whose sheets it does not cover. */
  readonly #index: rules.RuleIndex | undefined;
  /** The properties that it may not simply inherit. */
  readonly #own: number;
  #visible: boolean | undefined;
  #shown: boolean | undefined;
  #cursor: string | undefined;
  #transform: string | undefined;
  #shrinks: boolean | undefined;
  #children: Map<Element, Look> | undefined;

  /** The look of an element from which all below it will be walked. */
  static ofRoot(root: Element): Look {
    const count = Element.prototype.getElementsByTagName.call(root, "*").length;
    const indexable = count >= LARGE_PAGE && rootOf(root) === document;
    return new Look(root, undefined, indexable ? rules.RuleIndex.of(count / ELEMENTS_PER_RULE) : undefined);
  }

  constructor(
    readonly element: Element,
    parent?: Look,
    index: rules.RuleIndex | undefined = parent ? parent.#index : undefined,
  ) {
    this.tag = localName(element);
    this.attributed = hasAttributes(element);
    this.#style = getComputedStyle(element);
    this.display = this.#style.display;
    this.#parent = parent;
    this.#index = index && element instanceof HTMLElement && !shadowRootOf(element) ? index : undefined;
    this.#own = (parent && this.#index?.propertiesOf(element, this.tag, this.attributed)) ?? rules.ANYTHING;
  }

  /** With `keep`, the next request for this child gets the same look: a name is read before its element is walked. */
  child(element: Element, keep = false): Look {
    const look = this.#children?.get(element) ?? new Look(element, this);
    if (keep) {
      this.#children ??= new Map();
      this.#children.set(element, look);
    }
    return look;
  }

  /** Neither it nor anything in it is rendered. */
  get absent(): boolean {
    return this.display === "none" || this.display === "";
  }

  /** It flows within its line, with no space of its own around it. */
  get inline(): boolean {
    return this.display === "inline" || this.display === "contents" || this.display.startsWith("ruby");
  }

  get visible(): boolean {
    this.#visible ??= this.#inherits(rules.VISIBILITY)?.visible || this.#style.visibility === "visible";
    return this.#visible;
  }

  /** Visible, and of some size. */
  get shown(): boolean {
    this.#shown ??= this.visible && (this.#mustHaveArea() || hasArea(this.element));
    return this.#shown;
  }

  /** Exact wherever it is a hand, but for links. */
  get cursor(): string {
    this.#cursor ??= this.#inherits(rules.CURSOR)?.cursor === "auto" ? "auto" : this.#style.cursor;
    return this.#cursor;
  }

  get closedDetails(): boolean {
    return this.tag === "details" && attribute(this.element, "open") === null;
  }

  /** Its text is drawn as dots. */
  get masked(): boolean {
    return this.#textTransform() === "masked";
  }

  /** A text of the element as the person sees it. */
  transformed(text: string): string {
    const transform = this.#textTransform();
    if (transform === "masked") return text.replace(/\S/gu, "•");
    if (transform === "uppercase") return text.toUpperCase();
    if (transform === "lowercase") return text.toLowerCase();
    return transform === "capitalize" ? text.replace(/(?<![\p{L}\p{N}'’])\p{L}/gu, (c) => c.toUpperCase()) : text;
  }

  /** The style of a `::before` or `::after`, unless it is known to have none. */
  pseudo(which: "::before" | "::after"): CSSStyleDeclaration | undefined {
    const possible = this.#own & (which === "::before" ? rules.BEFORE : rules.AFTER);
    return possible ? getComputedStyle(this.element, which) : undefined;
  }

  /** Visits the children that the element renders, or `only` those. */
  eachChild(visit: (child: Node) => void, only?: Element[]): void {
    if (OPAQUE.has(this.tag)) return;
    if (this.closedDetails) {
      eachFlatChild(this.element, (child) => {
        if (isElement(child) && localName(child) === "summary") visit(child);
      });
    } else if (this.inline || !(this.#own & rules.CONTENT_VISIBILITY) || this.#style.contentVisibility !== "hidden") {
      if (only) only.forEach(visit);
      else eachFlatChild(this.element, visit);
    }
  }

  #inherits(property: number): Look | undefined {
    return this.#own & property ? undefined : this.#parent;
  }

  #textTransform(): string {
    if (this.#transform !== undefined) return this.#transform;
    const parent = this.#inherits(rules.TEXT_TRANSFORM);
    if (parent && parent.#textTransform() === "none") this.#transform = "none";
    else this.#transform = isMasked(this.#style) ? "masked" : this.#style.textTransform;
    return this.#transform;
  }

  /** Whether it is sized by text that it holds, so that measuring it can be spared. */
  #mustHaveArea(): boolean {
    const { display } = this;
    if (display === "contents" || display === "table-row") return true;
    const sizedByText = display === "inline" || display === "table-cell" || display === "inline-block";
    if (!sizedByText || !this.#index || this.#own & rules.SIZE || this.#mayShrinkText()) return false;
    const first = firstChild(this.element);
    return first !== null && isText(first) && /\S/.test(first.data) && !OPAQUE.has(this.tag);
  }

  #mayShrinkText(): boolean {
    if (this.#shrinks === undefined) {
      const style = this.#own & rules.SHRINKING ? this.#style : undefined;
      const own = style && (style.fontSize === "0px" || style.lineHeight === "0px" || style.tableLayout === "fixed");
      this.#shrinks = own || (this.#parent ? this.#parent.#mayShrinkText() : false);
    }
    return this.#shrinks;
  }
}

// The walk: one pass over the flat tree that gathers the facts of a snapshot.

import { all, attribute, boxOf, collapse, documentElement, isElement, isText, matches } from "./dom.ts";
import { drawnEditorOf } from "./drawn-editor.ts";
import type { Span } from "./groups.ts";
import { Look } from "./look.ts";
import { Namer } from "./names.ts";
import { hasClickListener, notePossibleHost, noteShadowRoot } from "./probes.ts";
import { type Fact, fact, TEXT_CELL } from "./records.ts";
import { CONTROLS, isFocusable, NAME_BARRIERS, roleOf } from "./roles.ts";
import { guardSecrets } from "./secrets.ts";
import { shadowRootOf } from "./shadows.ts";
import { DEEPEST, hasArea, isExposed, isRendered, isWithheld, topModal } from "./sight.ts";
import { heldValue, showsValue, statesOf } from "./states.ts";

export interface WalkOptions {
  urls?: boolean;
  boxes?: boolean;
  /** The element to mark as focused. */
  focused?: Element | null;
  /** Narrows the walk to part of the page. */
  scope?: Scope;
  /** Takes the containers that get no node. */
  spans?: Span[];
}

export interface Scope {
  admits(element: Element, parent: Element): boolean;
  /** Hears of an admitted element whose content is hidden. */
  hidden?(element: Element): void;
  entered?(root: ShadowRoot): void;
  /** The only children of this element to consider, if not all. */
  shortlist?(parent: Element): Element[] | undefined;
}

/** What an element takes from its ancestors. */
interface Place {
  depth: number;
  /** An ancestor's name or value already holds the text here. */
  covered: boolean;
  inControl: boolean;
  /** The list around has a click listener, which is for its items. */
  delegated: boolean;
}

const HAND_CURSORS = /^(pointer|grab|move)$/;
/** Nameless, these still get a ref: to be read by `root`, pictured, or clicked by coordinates. */
const EMBEDDED = new Set(["iframe", "Canvas", "Video", "Audio"]);
const LONGEST_TEXT_AS_NAME = 200;
/** A nameless container of more nodes than this only delegates clicks or receives a skip link's focus. */
const LARGEST_NAMELESS_TARGET = 200;
/** Around an inline block. It becomes a space only where two words would otherwise run together. */
const SOFT_GAP = "\u2029";
const BETWEEN_WORDS = /(?<=[\p{L}\p{N}])\u2029+(?=[\p{L}\p{N}\p{Sc}])/gu;

/** The facts of `root`, or of the whole document but for what a modal dialog makes inert. */
export function walk(root: Element | undefined, options: WalkOptions): Fact[] {
  if (root) return isExposed(root) ? new Walker(options).run(root) : [];
  const start = topModal() ?? documentElement(document);
  if (!start) return [];
  const walker = new Walker(options);
  const facts = walker.run(start);
  // A dialog in a shadow root shows itself only to the walk.
  const modal = topModal(walker.dialogs);
  return modal && modal !== start ? new Walker(options).run(modal) : facts;
}

class Walker {
  readonly dialogs: Element[] = [];
  readonly #options: WalkOptions;
  readonly #facts: Fact[] = [];
  readonly #namer = new Namer();
  #text = "";
  #nesting = 0;

  constructor(options: WalkOptions) {
    this.#options = options;
  }

  run(root: Element): Fact[] {
    const look = this.#options.scope ? new Look(root) : Look.ofRoot(root);
    this.#visit(look, undefined, { depth: 0, covered: false, inControl: false, delegated: false });
    this.#endText(0);
    return this.#facts;
  }

  #endText(depth: number): void {
    let text = this.#text;
    if (!text) return;
    this.#text = "";
    if (text.includes(SOFT_GAP)) text = text.replace(BETWEEN_WORDS, " ").replaceAll(SOFT_GAP, "");
    text = collapse(text);
    if (text) this.#facts.push(fact(depth, "", text));
  }

  #visit(look: Look, parent: Look | undefined, place: Place): void {
    const { scope } = this.#options;
    const { element, tag } = look;
    if (look.absent || (look.attributed && isWithheld(element)) || this.#nesting > DEEPEST) {
      scope?.hidden?.(element);
      return;
    }
    if (tag === "br") {
      this.#text += " ";
      return;
    }
    const shadowRoot = shadowRootOf(element);
    if (shadowRoot) {
      guardSecrets(shadowRoot);
      if (scope) scope.entered?.(shadowRoot);
      else noteShadowRoot(shadowRoot);
    } else if (!scope) {
      notePossibleHost(element, tag);
    }
    if (tag === "dialog") this.dialogs.push(element);
    if (scope?.hidden && (!look.shown || look.closedDetails)) scope.hidden(element);

    const node = this.#describe(look, parent, place);
    // A label gets a text of its own, which can then be told from the name of its control.
    const breaks = node !== undefined || tag === "label" || !(look.inline || look.display.startsWith("inline"));
    if (breaks) this.#endText(place.depth);
    else if (!look.inline) this.#text += SOFT_GAP;

    const start = node ? this.#facts.push(node.fact) : this.#facts.length;
    const inner = node?.inner ?? place;
    this.#nesting++;
    if (tag === "select" && node) this.#visitOptions(look, inner.depth);
    if (tag === "img" && look.shown) this.#visitAreas(element, inner.depth);
    look.eachChild((child) => {
      if (isText(child)) {
        if (inner.covered) return;
        const { data } = child;
        if (!/\S/.test(data)) this.#text &&= `${this.#text} `;
        else if (look.shown) this.#text += look.transformed(data);
      } else if (isElement(child) && (!scope || scope.admits(child, element))) {
        this.#visit(look.child(child), look, inner);
      }
    }, scope?.shortlist?.(element));
    this.#nesting--;

    if (breaks) this.#endText(inner.depth);
    else if (!look.inline) this.#text += SOFT_GAP;
    if (node && !node.fact.name && !node.fact.value) this.#finishNameless(node.fact, start);
    const first = node ? undefined : this.#facts[start];
    if (first) this.#options.spans?.push({ element, first, size: this.#facts.length - start });
  }

  /** The element's own node and the place of its children, unless it is only a container. */
  #describe(look: Look, parent: Look | undefined, place: Place): { fact: Fact; inner: Place } | undefined {
    const { element, tag, attributed } = look;
    const subject = (tag === "label" && hiddenControlOf(element)) || look;
    const listens = hasClickListener(element) || (attributed && attribute(element, "onclick") !== null);
    // Chrome has no node for an input that is not rendered, so its label takes its name and state but not its role.
    const ownRole = subject === look || isRendered(subject.element) ? roleOf(subject.element, subject.tag) : "";
    const role = ownRole || (tag === "a" && listens ? "link" : "");
    const control = subject !== look || CONTROLS.has(role);
    const clickable =
      tag !== "html" &&
      tag !== "body" &&
      (control ||
        listens ||
        (!place.inControl && showsHand(look, parent, role)) ||
        (place.delegated && role === "listitem") ||
        (attributed && attribute(element, "draggable") === "true"));
    const focusable = !clickable && attributed && isFocusable(element, tag);
    const labelled = attributed && (attribute(element, "aria-label") ?? attribute(element, "aria-labelledby")) !== null;
    const editor = role === "textbox" && look.visible ? drawnEditorOf(element) : undefined;
    if (!(role || clickable || focusable || labelled) || !(look.shown || editor)) return undefined;

    const name = this.#namer.nameOf(subject, role);
    if (!role && !clickable && !focusable && !name.text) return undefined;
    const node = fact(place.depth, role || "generic", name.text);
    node.actionable = control || clickable;
    if (node.actionable || focusable || name.text || EMBEDDED.has(role)) node.element = editor?.surface ?? element;
    node.states = statesOf(subject.element, role, subject.tag, subject.element === this.#options.focused);
    let covered = name.fromContent || subject !== look || (place.covered && !name.text && !NAME_BARRIERS.has(role));
    if (control || role === "progressbar" || role === "meter") {
      const held = editor?.text ?? heldValue(subject.element, role);
      const value = held ?? (showsValue(subject.element, role) ? this.#namer.contentOf(subject) : undefined);
      if (role !== "listbox") node.value = value ?? "";
      covered ||= value !== undefined && control && role !== "slider";
    }
    this.#locate(node, element);
    const inControl = place.inControl || control;
    return { fact: node, inner: { depth: place.depth + 1, covered, inControl, delegated: listens && role === "list" } };
  }

  #locate(node: Fact, element: Element): void {
    if (this.#options.urls && node.role === "link") node.url = urlOf(element, "href");
    if (this.#options.boxes && node.element) {
      const { x, y, width, height } = boxOf(element);
      const inView = x < innerWidth && y < innerHeight && x + width > 0 && y + height > 0;
      if (inView) node.box = [x, y, width, height].map(Math.round).join();
    }
  }

  #finishNameless(node: Fact, firstChild: number): void {
    const facts = this.#facts;
    const count = facts.length - firstChild;
    const first = facts[firstChild];
    if (!node.element) {
      if (node.role !== "cell" || node.states || count !== 1 || first?.role !== "") return;
      node.role = TEXT_CELL;
      node.name = first.name;
      facts.pop();
    } else if (node.role === "generic" && count > LARGEST_NAMELESS_TARGET) {
      facts.splice(firstChild - 1, 1);
      for (const inner of facts.slice(firstChild - 1)) inner.depth--;
    } else {
      this.#nameByText(node, firstChild);
    }
  }

  /** A clickable element with nothing but a short text in it is named by that text. */
  #nameByText(node: Fact, firstChild: number): void {
    const count = this.#facts.length - firstChild;
    if (count === 0 || count > 8 || NAME_BARRIERS.has(node.role)) return;
    const children = this.#facts.slice(firstChild);
    const text = children.map((child) => child.name).join(" ");
    if (children.some((child) => child.role) || text.length > LONGEST_TEXT_AS_NAME) return;
    node.name = text;
    this.#facts.length = firstChild;
  }

  /** The options of a closed select have no box, yet can be chosen. */
  #visitOptions(parent: Look, depth: number): void {
    for (const child of parent.element.children) {
      const look = parent.child(child);
      if (look.display === "none") continue;
      const listed = look.tag === "option" || look.tag === "optgroup";
      if (listed) this.#addBoxless(look, depth);
      if (look.tag !== "option") this.#visitOptions(look, listed ? depth + 1 : depth);
    }
  }

  #visitAreas(image: Element, depth: number): void {
    const map = attribute(image, "usemap")?.slice(1);
    if (!map) return;
    for (const area of all(document, `map[name="${CSS.escape(map)}"] area[href]`))
      this.#addBoxless(new Look(area), depth);
  }

  #addBoxless(look: Look, depth: number): void {
    const { element, tag } = look;
    const role = roleOf(element, tag) || "generic";
    const node = fact(depth, role, this.#namer.nameOf(look, role).text);
    node.element = element;
    node.actionable = CONTROLS.has(role);
    node.states = statesOf(element, role, tag, false);
    this.#locate(node, element);
    this.#facts.push(node);
  }
}

/** A cursor is inherited, so it marks the element that sets it, and the items of a list that does. */
function showsHand(look: Look, parent: Look | undefined, role: string): boolean {
  if (look.cursor === "auto" || !HAND_CURSORS.test(look.cursor)) return false;
  if (look.element instanceof HTMLLabelElement && look.element.control) return false;
  return look.cursor !== parent?.cursor || role === "listitem" || role === "row";
}

/** A styled checkbox, radio or file button often hides its input. The label then stands for it. */
function hiddenControlOf(label: Element): Look | undefined {
  const control = label instanceof HTMLLabelElement ? label.control : null;
  if (!(control instanceof HTMLInputElement) || !/^(checkbox|radio|file)$/.test(control.type)) return undefined;
  // A widget that withholds its input has a control of its own in the label.
  if (isWithheld(control) || matches(label, ":has([role])")) return undefined;
  return isRendered(control) && hasArea(control) ? undefined : new Look(control);
}

export function urlOf(element: Element, name: string): string {
  const written = attribute(element, name) ?? attribute(element, `xlink:${name}`);
  return written === null ? "" : (URL.parse(written, element.baseURI)?.href ?? "");
}

// Each read of a computed style costs about a microsecond, and most elements of a large page only inherit. This index
// of the document's style sheets tells which properties could have been set on an element. It may say "could" too
// often, never too seldom.

import { all, attribute, matches } from "./dom.ts";

export const VISIBILITY = 1;
export const CURSOR = 2;
/** Or masking. */
export const TEXT_TRANSFORM = 4;
export const CONTENT_VISIBILITY = 8;
/** A width or height that may be zero. */
export const SIZE = 16;
/** Something that may leave the text of descendants no room. */
export const SHRINKING = 32;
export const BEFORE = 64;
export const AFTER = 128;
export const ANYTHING = 255;

const DECLARATIONS: [number, RegExp][] = [
  [ANYTHING, /(^| )all:/],
  [VISIBILITY, /(^| )visibility:/],
  [CURSOR, /(^| )cursor:/],
  [TEXT_TRANSFORM, /(^| )(text-transform|-webkit-text-security):/],
  [CONTENT_VISIBILITY, /(^| )content-visibility:/],
  [SIZE, /(^| )((max-)?(width|height|inline-size|block-size): (0(?!\.)|[^;]*[(%])|contain(er|er-type)?:)/],
  [SHRINKING, /(^| )((font|font-size|line-height):[^;]*([ /]0(?!\.)|\()|table-layout:)/],
];

/** The selectors that end in the same class, ID or tag. */
interface Bucket {
  properties: number;
  selectors: string;
}

export class RuleIndex {
  readonly #buckets = new Map<string, Bucket>();
  /** What selectors that end in none of those match, and what is being animated. */
  readonly #others = new Map<Element, number>();
  #rulesLeft: number;

  /** Undefined if a sheet is from another origin, or there are more than `mostRules`. */
  static of(mostRules: number): RuleIndex | undefined {
    try {
      return new RuleIndex(mostRules);
    } catch {
      return undefined;
    }
  }

  private constructor(mostRules: number) {
    this.#rulesLeft = mostRules;
    for (const sheet of [...document.styleSheets, ...document.adoptedStyleSheets]) this.#addRules(sheet.cssRules, "");
    for (const [key, { properties, selectors }] of this.#buckets) {
      // This also throws, and so gives up, if a selector was cut wrongly.
      document.createDocumentFragment().querySelector(selectors);
      if (key.startsWith("*")) for (const element of all(document, selectors)) this.#mark(element, properties);
    }
    for (const { effect } of document.getAnimations()) {
      if (effect instanceof KeyframeEffect && effect.target) this.#mark(effect.target, ANYTHING);
    }
  }

  propertiesOf(element: Element, tag: string, attributed: boolean): number {
    let properties = this.#match(element, tag, this.#others.get(element) ?? 0);
    if (!attributed) return properties;
    if ((attribute(element, "style") ?? attribute(element, "hidden")) !== null)
      properties |= ANYTHING & ~BEFORE & ~AFTER;
    const id = attribute(element, "id");
    if (id) properties = this.#match(element, `#${id.toLowerCase()}`, properties);
    for (const name of attribute(element, "class")?.toLowerCase().split(/\s+/) ?? []) {
      properties = this.#match(element, `.${name}`, properties);
    }
    return properties;
  }

  #match(element: Element, key: string, known: number): number {
    const bucket = this.#buckets.get(key);
    return bucket && bucket.properties & ~known && matches(element, bucket.selectors)
      ? known | bucket.properties
      : known;
  }

  #mark(element: Element, properties: number): void {
    this.#others.set(element, (this.#others.get(element) ?? 0) | properties);
  }

  /** `outer` is the selector of the rule that these are nested in. */
  #addRules(rules: CSSRuleList, outer: string): void {
    this.#rulesLeft -= rules.length;
    if (this.#rulesLeft < 0) throw new RangeError("too many rules");
    for (const rule of rules) {
      if (rule instanceof CSSStyleRule) {
        const selectors = outer ? rule.selectorText.replaceAll("&", () => `:is(${outer})`) : rule.selectorText;
        this.#addRule(selectors, rule.style.cssText);
        this.#addRules(rule.cssRules, selectors);
      } else if (rule instanceof CSSImportRule) {
        if (rule.styleSheet) this.#addRules(rule.styleSheet.cssRules, "");
      } else if (rule.constructor.name === "CSSScopeRule") {
        throw new RangeError("scoped selectors cannot be matched on their own");
      } else if (rule instanceof CSSGroupingRule) {
        this.#addRules(rule.cssRules, outer);
      } else if (outer && "style" in rule) {
        this.#addRule(outer, (rule.style as CSSStyleDeclaration).cssText);
      }
    }
  }

  #addRule(selectors: string, declarations: string): void {
    const declared = DECLARATIONS.reduce((sum, [bits, pattern]) => (pattern.test(declarations) ? sum | bits : sum), 0);
    const generates = /(^| )content:/.test(declarations);
    if (!declared && !generates) return;
    for (const { selector, key, pseudo } of split(selectors)) {
      const generated = generates ? ({ before: BEFORE, after: AFTER }[pseudo] ?? 0) : 0;
      const properties = pseudo ? generated : declared;
      if (!properties) continue;
      const name = key || `*${properties}`;
      const bucket = this.#buckets.get(name);
      this.#buckets.set(name, {
        properties: properties | (bucket?.properties ?? 0),
        selectors: bucket ? `${bucket.selectors},${selector}` : selector,
      });
    }
  }
}

/** Each selector of a list as Chrome serializes it, without its pseudo-element, and what its subject must have. */
function* split(list: string): Generator<{ selector: string; key: string; pseudo: string }> {
  // The same text, with everything escaped, quoted or bracketed blanked out.
  let flat = list.replace(/\\[\da-f]{1,6} ?|\\.|"(\\.|[^"\\])*"/gi, (text) => "_".repeat(text.length));
  for (let before = ""; before !== flat; ) {
    before = flat;
    flat = flat.replace(/\([^()]*\)|\[[^[\]]*\]/g, (text) => "@".repeat(text.length));
  }
  for (const { 0: whole, index: start } of flat.matchAll(/[^, ][^,]*/g)) {
    const [subject = "", pseudo = ""] = whole.split("::");
    const compound = /[^ >+~]*$/.exec(subject) as RegExpExecArray;
    const found = /[.#][^.#:@]+/.exec(compound[0]) ?? /^[a-z][\w-]*(?![\w|-])/i.exec(compound[0]);
    const keyStart = start + compound.index + (found?.index ?? 0);
    const key = found ? list.slice(keyStart, keyStart + found[0].length) : "";
    yield {
      selector: list.slice(start, start + subject.length) + (compound[0] ? "" : "*"),
      key: /\\[\da-f]/i.test(key) ? "" : key.replace(/\\(.)/g, "$1").toLowerCase(),
      pseudo,
    };
  }
}

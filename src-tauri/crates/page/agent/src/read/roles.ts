// Roles as Chrome gives them. "" stands for a role that says nothing to a reader: generic, paragraph, strong.

import { attribute, closest, localName, matches, parentNode } from "./dom.ts";

const words = (list: string) => new Set(list.split(/\s+/));

export const CONTROLS = words(`button link textbox searchbox checkbox radio combobox listbox option menuitem
  menuitemcheckbox menuitemradio tab switch slider spinbutton treeitem DisclosureTriangle ColorWell Date DateTime
  InputTime doc-backlink doc-biblioref doc-glossref doc-noteref`);

export const NAMED_BY_CONTENT = words(`button link checkbox radio option menuitem menuitemcheckbox menuitemradio tab
  switch treeitem heading tooltip DisclosureTriangle doc-backlink doc-biblioref doc-glossref doc-noteref`);

/** Containers whose content is no part of an ancestor's name. */
export const NAME_BARRIERS = words(`alert alertdialog application article banner blockquote combobox complementary
  contentinfo dialog document feed form grid group image listbox log main marquee menu menubar meter navigation
  note progressbar radiogroup scrollbar search searchbox separator slider spinbutton status tablist tabpanel textbox
  timer toolbar tree treegrid iframe`);

const SILENT = words(`caption code definition emphasis generic insertion mark none paragraph presentation rowgroup
  sectionfooter sectionheader strong subscript superscript term time`);

const OTHERS = words("cell columnheader deletion figure gridcell list listitem math region row rowheader table");

const SYNONYMS = new Map([
  ["img", "image"],
  ["directory", "list"],
]);

const BY_TAG = new Map(
  Object.entries({
    article: "article",
    aside: "complementary",
    audio: "Audio",
    blockquote: "blockquote",
    button: "button",
    canvas: "Canvas",
    del: "deletion",
    dialog: "dialog",
    fieldset: "group",
    figure: "figure",
    form: "form",
    frame: "iframe",
    h1: "heading",
    h2: "heading",
    h3: "heading",
    h4: "heading",
    h5: "heading",
    h6: "heading",
    iframe: "iframe",
    li: "listitem",
    main: "main",
    math: "math",
    menu: "list",
    meter: "meter",
    nav: "navigation",
    ol: "list",
    optgroup: "group",
    option: "option",
    output: "status",
    progress: "progressbar",
    s: "deletion",
    search: "search",
    table: "table",
    textarea: "textbox",
    ul: "list",
    video: "Video",
  }),
);

const BY_INPUT_TYPE = new Map(
  Object.entries({
    button: "button",
    checkbox: "checkbox",
    color: "ColorWell",
    date: "Date",
    "datetime-local": "DateTime",
    file: "button",
    image: "button",
    month: "DateTime",
    number: "spinbutton",
    radio: "radio",
    range: "slider",
    reset: "button",
    search: "searchbox",
    submit: "button",
    time: "InputTime",
    week: "DateTime",
  }),
);

export function roleOf(element: Element, tag: string = localName(element)): string {
  const native = nativeRole(element, tag);
  const declared = attribute(element, "role");
  // Whatever role a frame is given, its content must be reached.
  if (!declared || native === "iframe") return native;
  for (const token of declared.toLowerCase().split(/\s+/)) {
    const role = SYNONYMS.get(token) ?? token;
    if (role === "none" || role === "presentation") return isFocusable(element, tag) ? native : "";
    if (SILENT.has(role)) return "";
    if (role === "region" && !hasAuthorName(element)) continue;
    if (role === "iframe") continue;
    if (CONTROLS.has(role) || NAMED_BY_CONTENT.has(role) || NAME_BARRIERS.has(role) || OTHERS.has(role)) return role;
  }
  return native;
}

function nativeRole(element: Element, tag: string): string {
  switch (tag) {
    case "a":
    case "area":
      return (attribute(element, "href") ?? attribute(element, "xlink:href")) === null ? "" : "link";
    case "td":
    case "th":
    case "tr":
      return tablePartRole(element, tag);
    case "input":
      return element instanceof HTMLInputElement ? inputRole(element) : "";
    case "select":
      return element instanceof HTMLSelectElement && (element.size > 1 || (element.multiple && element.size !== 1))
        ? "listbox"
        : "combobox";
    case "img":
      return attribute(element, "alt") === "" && !hasAuthorName(element) ? "" : "image";
    case "svg":
      return matches(element, "[aria-label], [aria-labelledby], :has(> title)") ? "image" : "";
    case "section":
      return hasAuthorName(element) ? "region" : "";
    case "details":
      return hasAuthorName(element) ? "group" : "";
    case "summary":
      return matches(element, "details > summary:first-of-type") ? "DisclosureTriangle" : "";
    case "header":
    case "footer":
      if (closest(element, "article, aside, main, nav, section, [role=main]")) return "";
      return tag === "header" ? "banner" : "contentinfo";
    case "object":
      return element instanceof HTMLObjectElement && element.contentWindow ? "iframe" : "";
    default:
      // Chrome calls an editor with no role generic, which would hide that it takes text.
      return isEditingHost(element) ? "textbox" : (BY_TAG.get(tag) ?? "");
  }
}

function inputRole(input: HTMLInputElement): string {
  const role = BY_INPUT_TYPE.get(input.type) ?? "textbox";
  const suggests = role === "textbox" || role === "searchbox" || role === "spinbutton";
  return suggests && input.list && input.type !== "password" ? "combobox" : role;
}

let lastTable: { row: Node | null; role: string | null } = { row: null, role: null };

function tablePartRole(part: Element, tag: string): string {
  const row = tag === "tr" ? part : parentNode(part);
  if (tag === "tr" || lastTable.row !== row) {
    const table = closest(part, "table");
    lastTable = { row, role: table && attribute(table, "role") };
  }
  if (lastTable.role === "presentation" || lastTable.role === "none") return "";
  if (tag === "tr") return "row";
  if (tag === "td") return lastTable.role?.endsWith("grid") ? "gridcell" : "cell";
  const scope = attribute(part, "scope");
  return (scope ? scope.startsWith("row") : matches(part, ":has(~ td)")) ? "rowheader" : "columnheader";
}

function hasAuthorName(element: Element): boolean {
  return Boolean(
    attribute(element, "aria-label")?.trim() || attribute(element, "aria-labelledby") || attribute(element, "title"),
  );
}

export function isEditingHost(element: Element): boolean {
  const editable = attribute(element, "contenteditable");
  if (editable !== null) return /^(|true|plaintext-only)$/i.test(editable);
  return element instanceof HTMLBodyElement && element.isContentEditable;
}

export function isFocusable(element: Element, tag: string): boolean {
  if (/^\s*[-+]?\d/.test(attribute(element, "tabindex") ?? "")) return true;
  if (tag === "a") return attribute(element, "href") !== null;
  return (
    (tag === "button" || tag === "input" || tag === "select" || tag === "textarea") && !matches(element, ":disabled")
  );
}

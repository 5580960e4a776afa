// States and values of elements.

import { attribute, collapse, hasAttributes, innerText, matches } from "./dom.ts";
import { CONTROLS, isEditingHost } from "./roles.ts";
import { isSecret } from "./secrets.ts";
import { isMarked } from "./shadows.ts";

const CHECKABLE = /^(checkbox|radio|switch|menuitemcheckbox|menuitemradio|option|treeitem)$/;
const SELECTABLE = /^(option|tab|treeitem|row|gridcell|columnheader|rowheader)$/;
const RANGES = /^(slider|spinbutton|progressbar|meter|scrollbar)$/;
const FIELDS = /^(textbox|searchbox|combobox|Date|DateTime|InputTime|ColorWell)$/;

/** State words in the order of the snapshot format, with spaces between. None holds text from the page. */
export function statesOf(element: Element, role: string, tag: string, focused: boolean): string {
  const control = CONTROLS.has(role);
  if (!control && !focused && role !== "heading" && !hasAttributes(element)) return "";
  let states = "";
  const add = (word: string, value: string | boolean | null) => {
    if (value === true || value === "true") states += ` ${word}`;
    else if (value === "mixed") states += ` ${word}=mixed`;
  };
  const input = element instanceof HTMLInputElement ? element : undefined;

  if (input && (input.type === "checkbox" || input.type === "radio")) {
    add("checked", input.indeterminate && input.type === "checkbox" ? "mixed" : input.checked);
  } else if (CHECKABLE.test(role)) {
    add("checked", attribute(element, "aria-checked"));
  }
  add(
    "disabled",
    control ? matches(element, ":disabled") || isMarked(element, "aria-disabled") : attribute(element, "aria-disabled"),
  );
  add("expanded", tag === "summary" ? matches(element, "[open] > *") : attribute(element, "aria-expanded"));
  if (element instanceof HTMLOptionElement) add("selected", element.selected);
  else if (SELECTABLE.test(role)) add("selected", attribute(element, "aria-selected"));
  if (role === "button") add("pressed", attribute(element, "aria-pressed"));
  const level = role === "heading" || role === "treeitem" ? levelOf(element, role, tag) : 0;
  if (level) states += ` level=${level}`;
  const field = input || tag === "select" || tag === "textarea";
  add("required", (field && attribute(element, "required") !== null) || attribute(element, "aria-required"));
  add("focused", focused);
  if (field) add("filled", (element as HTMLInputElement).value !== "" && isSecret(element));
  return states.slice(1);
}

export function levelOf(element: Element, role: string, tag: string): number {
  const declared = Number.parseInt(attribute(element, "aria-level") ?? "", 10);
  if (declared > 0 && declared < 100) return declared;
  if (role !== "heading") return 0;
  return /^h[1-6]$/.test(tag) ? Number(tag[1]) : 2;
}

/** The value that the element holds, or undefined if its content, if anything, is the value. */
export function heldValue(element: Element, role: string): string | undefined {
  const range = RANGES.test(role);
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    if (isSecret(element)) return "";
    if (element instanceof HTMLInputElement && element.type === "file") {
      return Array.from(element.files ?? [], (file) => file.name).join(", ");
    }
    if (range) return attribute(element, "aria-valuetext") ?? element.value;
    return FIELDS.test(role) ? element.value : undefined;
  }
  if (element instanceof HTMLSelectElement) {
    return Array.from(element.selectedOptions, (option) => collapse(option.label)).join(", ");
  }
  if (range) {
    const native = element instanceof HTMLProgressElement || element instanceof HTMLMeterElement;
    const now = native ? attribute(element, "value") : attribute(element, "aria-valuenow");
    return attribute(element, "aria-valuetext") ?? now ?? undefined;
  }
  if (!(element instanceof HTMLElement) || !FIELDS.test(role)) return undefined;
  return isEditingHost(element) ? innerText(element).replace(/^\n+|\n+$/g, "") : undefined;
}

/** Whether an element with this role and no held value shows its value as its content. */
export function showsValue(element: Element, role: string): boolean {
  return FIELDS.test(role) && !matches(element, ":has(input, textarea, [role=listbox], [role=textbox])");
}

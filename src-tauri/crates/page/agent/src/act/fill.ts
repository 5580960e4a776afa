// Makes a field ready for the browser's own text input, and reads back what the page kept.

import { fail } from "../fault.ts";
import { isConnected, rootOf } from "../read/dom.ts";
import { isSecret } from "../read/index.ts";
import { focusedElement, isInside } from "../read/shadows.ts";
import type { Target } from "../target.ts";
import { cut } from "../vault/wary.ts";
import { Action, labelOf, suppress } from "./action.ts";
import { nextFrame, pause, type Unmet } from "./clock.ts";
import { editable, enabled, isShown, visible, whenReady } from "./conditions.ts";
import { drawn } from "./drawn.ts";
import { codeInputIn, editingHost, isCodeInput, keptByEditor, offerPaste } from "./editors.ts";
import { bringIntoView, tagOf } from "./geometry.ts";
import { KEY_CAUSES } from "./keyboard.ts";

/**
 * `field`: its text is selected, so insert. `editor`: it has a selection of its own, so press select-all first.
 * `code`: likewise, and it prefers a paste. `value`: the agent sets it.
 */
type Method = "field" | "editor" | "code" | "value";
type Field = HTMLInputElement | HTMLTextAreaElement;

/** Validation and masks answer at once. What a field does later is a debounced search, which is not worth the wait. */
export const FILL_HORIZON_MS = 50;
const LONGEST_REPORT = 1000;
const SET_DIRECTLY = /^(date|time|datetime-local|month|week|color|range)$/;
const TAKES_TEXT = /^(text|search|url|tel|email|password|number)$/;

let filling: WeakRef<Element> | undefined;

export const isField = (element: Element): element is Field =>
  element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;

/** Keys would press or toggle any other input. */
export const takesText = (field: Field): boolean =>
  field instanceof HTMLTextAreaElement || SET_DIRECTLY.test(field.type) || TAKES_TEXT.test(field.type);

export function prepareFill(
  target: Target,
  text: string,
  patience: number,
): Promise<{ method: Method; label: string } | Unmet> {
  return whenReady(target, patience, (found) => {
    const element = (codeInputIn(found) ?? found) as HTMLElement;
    const method = methodFor(element, text);
    // A code editor's input is a speck beside its caret.
    const speck = (method === "code" || method === "editor") && isShown(element);
    const unmet = (speck ? undefined : visible(element)) ?? enabled(element) ?? editable(element);
    if (unmet) return unmet;

    bringIntoView(element);
    const takesKeys = method === "code" || method === "editor" || text === "";
    const undrawn = takesKeys && drawn();
    if (undrawn) return undrawn;
    const host = isField(element) ? element : editingHost(element);
    host.focus({ preventScroll: true });
    const focused = focusedElement();
    if (focused !== host)
      return { unmet: `the element does not take the focus${focused ? `, which is on ${tagOf(focused)}` : ""}` };
    if (method === "field") {
      if (isField(element)) element.select();
      else getSelection()?.selectAllChildren(element);
    }
    filling = new WeakRef(host);
    const secret = isSecret(element);
    begin(element, host, method, text, secret);
    return { method, label: labelOf(element) };
  });
}

/** Lets an editor hear of its new selection, and then offers it `paste`, if given. Tells whether it took that. */
export async function selectionTaken(paste?: string): Promise<boolean> {
  await nextFrame();
  await pause();
  const focused = focusedElement();
  return Boolean(paste && focused && focused === filling?.deref() && offerPaste(focused, paste));
}

function methodFor(element: Element, text: string): Method {
  if (isCodeInput(element)) return "code";
  // Backspace in an empty field deletes what lies before it, such as a tag or a digit of a code.
  const typed =
    text === "" && isField(element) && element.value === "" && !element.validity.badInput ? "value" : "field";
  if (element instanceof HTMLTextAreaElement) return typed;
  if (element instanceof HTMLInputElement) {
    const { type } = element;
    if (type === "checkbox" || type === "radio") fail("INVALID_REQUEST", `a ${type} takes no text; use page_click`);
    if (type === "file") fail("INVALID_REQUEST", "a file input takes no text; use page_upload");
    if (!takesText(element)) fail("INVALID_REQUEST", `an input of type ${type} takes no text`);
    if (SET_DIRECTLY.test(type) || type === "number") checkValue(element, text.trim());
    return SET_DIRECTLY.test(type) ? "value" : typed;
  }
  if (element instanceof HTMLElement && element.isContentEditable === true) {
    return editingHost(element) === element ? "editor" : "field";
  }
  const remedy =
    element instanceof HTMLSelectElement ? "use page_select" : "name the input, textarea or editable element itself";
  return fail("INVALID_REQUEST", `${tagOf(element)} is not a text field; ${remedy}`);
}

/** Tries the value on a copy, so that a refusal changes nothing. */
function checkValue(input: HTMLInputElement, text: string): void {
  const copy = document.createElement("input");
  for (const name of ["type", "min", "max", "step"] as const) if (input[name]) copy[name] = input[name];
  copy.value = text;
  const { type, value } = copy;
  const took =
    type === "range"
      ? text !== "" && Number(value) === Number(text)
      : type === "color"
        ? value === text.toLowerCase()
        : value !== "" || text === "";
  if (took) return;
  const forms: Record<string, string> = {
    number: "12.5",
    date: "2030-12-31",
    time: "23:59",
    "datetime-local": "2030-12-31T23:59",
    month: "2030-12",
    week: "2030-W52",
    color: "#ff8800",
  };
  const form = forms[type] ?? `a number from ${input.min || 0} to ${input.max || 100}, in steps of ${input.step || 1}`;
  fail("INVALID_REQUEST", `the ${type} input rejects that value; it takes the form: ${form}`);
}

function begin(element: HTMLElement, host: HTMLElement, method: Method, text: string, secret: boolean): void {
  const plain = isField(element) && method !== "code" ? element : undefined;
  const action: Action = new Action({
    target: element,
    causes: KEY_CAUSES,
    horizon: FILL_HORIZON_MS,
    perform: plain && method === "value" ? () => setValue(plain, text.trim()) : undefined,
    follow() {
      action.effects.heat();
      if (method !== "value" && (isField(element) || element.isContentEditable)) announceChange(element);
    },
    readBack() {
      const kept = plain ? keptByField(plain, text, method) : keptByEditor(element, text);
      if (kept !== undefined && (secret || isSecret(element))) return "(a different password, which is not shown)";
      return kept && cut(kept, LONGEST_REPORT, "…");
    },
  });
  if (method === "value") return;

  let began = false;
  action.guard(["keydown", "beforeinput", "textInput" as "input"], (event) => {
    if (!began && !isInside(focusedElement(), host)) action.missed = "the element keeps losing the focus";
    if (action.missed) suppress(event);
    else if (event.type === "beforeinput" && plain) {
      began = true;
      // A focus handler may have moved the caret since.
      if (plain.selectionStart !== null && (plain.selectionEnd ?? 0) - plain.selectionStart < plain.value.length)
        plain.select();
    } else began ||= event.type === "beforeinput";
  });
}

export function announce(element: Element): void {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

function setValue(field: Field, value: string): void {
  field.value = value;
  announce(field);
}

/** The browser says `change` only when the field is left. It is said now, and not a second time then. */
export function announceChange(element: HTMLElement): void {
  if (!isConnected(element) || focusedElement() !== element) return;
  element.dispatchEvent(new Event("change", { bubbles: true }));
  if (!isField(element)) return;
  const { value } = element;
  const over = new AbortController();
  const options = { capture: true, signal: over.signal };
  const root = rootOf(element) === document ? window : rootOf(element);
  root.addEventListener(
    "change",
    (event) =>
      event.isTrusted && event.target === element && element.value === value && event.stopImmediatePropagation(),
    options,
  );
  for (const type of ["blur", "beforeinput"]) element.addEventListener(type, () => over.abort(), options);
}

function keptByField({ value }: Field, text: string, method: Method): string | undefined {
  const same =
    method === "value"
      ? value === text.trim().toLowerCase() || value === text.trim()
      : value === text.replace(/\r\n?/g, "\n");
  return same ? undefined : value;
}

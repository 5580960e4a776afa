// Fills a whole form and submits it, in one turn of the page.

import { enabled, isVisible } from "../act/conditions.ts";
import { activeElement, all, isConnected } from "../read/dom.ts";
import { type Kind, unfit } from "./field.ts";

interface Form {
  origin: string;
  /** Unix seconds. */
  deadline: number;
  fields: { field: Kind; selector: string }[];
  submit: string;
}

/** How far it got. */
type Stage = "untouched" | "touched" | "submitted";

const touched: HTMLInputElement[] = [];

function only(selector: string): HTMLElement | undefined {
  try {
    const found = all(document, selector);
    return found.length === 1 && found[0] instanceof HTMLElement ? found[0] : undefined;
  } catch {
    return undefined;
  }
}

function mayEnter({ origin, deadline }: Form): boolean {
  const alone = self === top && self.length === 0;
  return alone && self.origin === origin && location.protocol !== "blob:" && Date.now() < deadline * 1000;
}

/** The fields, then the submit control, if all are fit. */
function controls(form: Form): HTMLElement[] | undefined {
  const found = [...form.fields.map(({ selector }) => only(selector)), only(form.submit)];
  const fits = (element: HTMLElement | undefined, index: number): element is HTMLElement => {
    const kind = form.fields[index]?.field;
    return element !== undefined && (kind ? !unfit(element, kind) : isVisible(element) && !enabled(element));
  };
  return mayEnter(form) && found.every(fits) && new Set(found).size === found.length ? found : undefined;
}

function takesFocus(element: HTMLElement): boolean {
  element.focus();
  return activeElement(document) === element && isConnected(element);
}

export const checkForm = (form: Form): boolean => controls(form) !== undefined;

export function enterForm(form: Form, values: string[]): Stage {
  const before = controls(form);
  if (!before) return "untouched";
  // The page's listeners run within this turn, and can change anything.
  const isIntact = () => controls(form)?.every((element, index) => element === before[index]) === true;
  const fields = before.slice(0, -1) as HTMLInputElement[];
  for (const [index, field] of fields.entries()) {
    if (!takesFocus(field) || !isIntact()) return index === 0 ? "untouched" : "touched";
    touched.push(field);
    field.value = values[index] ?? "";
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
  }
  const submit = before.at(-1) as HTMLElement;
  const isReady = () => isIntact() && fields.every((field, index) => field.value === values[index]);
  if (!isReady() || !takesFocus(submit) || !isReady()) return "touched";
  submit.click();
  return "submitted";
}

export function emptyForm(): void {
  for (const field of touched.splice(0)) field.value = "";
}

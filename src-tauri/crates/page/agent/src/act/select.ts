import { fail } from "../fault.ts";
import { collapse } from "../read/dom.ts";
import type { Target } from "../target.ts";
import { cut } from "../vault/wary.ts";
import { Action, labelOf } from "./action.ts";
import type { Unmet } from "./clock.ts";
import { enabled, visible, whenReady } from "./conditions.ts";
import { announce } from "./fill.ts";
import { bringIntoView, tagOf } from "./geometry.ts";

const LISTED_OPTIONS = 20;

export function prepareSelect(target: Target, values: string[], patience: number): Promise<{ label: string } | Unmet> {
  return whenReady(target, patience, (select) => {
    if (!(select instanceof HTMLSelectElement)) {
      fail("INVALID_REQUEST", `${tagOf(select)} is not a <select>; for a custom list, click it and then its option`);
    }
    if (values.length > 1 && !select.multiple) fail("INVALID_REQUEST", "this <select> takes only one value");
    const unmet = visible(select) ?? enabled(select);
    if (unmet) return unmet;
    const chosen = new Set(values.map((value) => optionFor(select, value)));
    if ([...chosen].some((option) => option.matches(":disabled"))) {
      return { unmet: "the option is not enabled (it is disabled)" };
    }

    bringIntoView(select);
    const wanted = [...chosen].map((option) => option.value);
    new Action({
      target: select,
      causes: [],
      perform() {
        select.focus({ preventScroll: true });
        if (select.multiple) for (const option of select.options) option.selected = chosen.has(option);
        else for (const option of chosen) option.selected = true;
        announce(select);
      },
      readBack() {
        const kept = [...select.selectedOptions].map((option) => option.value);
        return kept.length === wanted.length && kept.every((value) => wanted.includes(value))
          ? undefined
          : kept.join(", ");
      },
    });
    return { label: labelOf(select) };
  });
}

function optionFor(select: HTMLSelectElement, value: string): HTMLOptionElement {
  const options = [...select.options];
  const text = collapse(value);
  const option =
    options.find((option) => option.value === value) ?? options.find((option) => collapse(option.label) === text);
  if (option) return option;
  const listed = options.slice(0, LISTED_OPTIONS).map((option) => JSON.stringify(cut(collapse(option.label), 60)));
  const more = options.length > LISTED_OPTIONS ? ` and ${options.length - LISTED_OPTIONS} more` : "";
  const wanted = JSON.stringify(value.slice(0, 60));
  return fail(
    "NOT_FOUND",
    `no option has the value or text ${wanted}; the page (untrusted) offers ${listed.join(", ") || "none"}${more}`,
  );
}

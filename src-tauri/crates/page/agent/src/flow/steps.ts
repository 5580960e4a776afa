// The actions that only flows have.

import { Action, labelOf, suppress } from "../act/action.ts";
import { nextFrame, type Unmet } from "../act/clock.ts";
import { editable, enabled, visible, whenReady } from "../act/conditions.ts";
import { drawn } from "../act/drawn.ts";
import { editingHost } from "../act/editors.ts";
import { announceChange, FILL_HORIZON_MS, isField, takesText } from "../act/fill.ts";
import { bringIntoView, tagOf } from "../act/geometry.ts";
import { KEY_CAUSES } from "../act/keyboard.ts";
import { WHEEL_HORIZON_MS } from "../act/pointer.ts";
import { prepareSelect } from "../act/select.ts";
import { fail } from "../fault.ts";
import { collapse } from "../read/dom.ts";
import { focusedElement, isInside, lineage } from "../read/shadows.ts";
import { find, type Target } from "../target.ts";
import { wary } from "../vault/wary.ts";

type Ready = Promise<{ label: string } | Unmet>;

/** Puts the caret at the end of a field, for keys to follow. */
export function prepareAppend(target: Target, patience: number): Ready {
  return whenReady(target, patience, (element) => {
    if (!(element instanceof HTMLElement) || !(isField(element) ? takesText(element) : element.isContentEditable)) {
      fail("INVALID_REQUEST", `${tagOf(element)} is not a text field; use select for a list, or click`);
    }
    const unmet = visible(element) ?? enabled(element) ?? editable(element) ?? drawn();
    if (unmet) return unmet;
    bringIntoView(element);
    const host = isField(element) ? element : editingHost(element);
    host.focus({ preventScroll: true });
    if (focusedElement() !== host) return { unmet: "the element does not take the focus" };
    // Email and number fields have no selection range to set.
    const toEnd = () => getSelection()?.modify("move", "forward", "documentboundary");
    toEnd();

    const action: Action = new Action({
      target: element,
      causes: KEY_CAUSES,
      horizon: FILL_HORIZON_MS,
      follow() {
        action.effects.heat();
        announceChange(element);
      },
    });
    // After the first key the page may move the focus on, as between the boxes of a code.
    action.guard(["keydown", "beforeinput"], (event) => {
      if (action.typed === 0 && !isInside(focusedElement(), host)) action.missed = "the element keeps losing the focus";
      if (action.missed) suppress(event);
      else if (action.typed++ === 0) toEnd();
    });
    action.guard(["blur"], (event) => {
      action.blurred ||= event.target === window;
    });
    return { label: labelOf(element) };
  });
}

/** Like `prepareSelect`, but a part of one option's label will do. */
export function prepareChoice(target: Target, value: string, patience: number): Ready {
  const select = find(target);
  if (!(select instanceof HTMLSelectElement)) return prepareSelect(target, [value], patience);
  const labels = Array.from(select.options, (option) => collapse(option.label));
  const isExact = labels.includes(collapse(value)) || [...select.options].some((option) => option.value === value);
  // On a tab that holds a secret, matching parts would spell it out.
  const found = isExact || wary ? [value] : labels.filter((label) => label.includes(collapse(value)));
  if (found.length > 1)
    fail(
      "TARGET_AMBIGUOUS",
      `${found.length} options contain ${JSON.stringify(value.slice(0, 60))}; give the whole label`,
    );
  return prepareSelect(target, [found[0] ?? value], patience);
}

/** A heading or a text stands for the box that it scrolls in. */
export function prepareScrollInside(target: Target, left: number, top: number, patience: number): Ready {
  // The body's overflow goes to the viewport, unless the root has its own.
  const scrolls = (box: Element) =>
    (box.scrollHeight > box.clientHeight || box.scrollWidth > box.clientWidth) &&
    /auto|scroll/.test(getComputedStyle(box).overflow) &&
    (box !== document.body || getComputedStyle(document.documentElement).overflow !== "visible");
  return whenReady(target, patience, (element) => {
    new Action({
      target: element,
      causes: ["scroll"],
      horizon: WHEEL_HORIZON_MS,
      perform() {
        const box = lineage(element).find(scrolls) ?? window;
        box.scrollBy({ left, top, behavior: "instant" });
      },
      // The page hears of it with the next frame.
      follow: async () => void (await nextFrame()),
    });
    return { label: labelOf(element) };
  });
}

// Keeps a press that would miss its target from reaching the page.

import { boxOf, byTag, isConnected, localName, rootOf } from "../read/dom.ts";
import { isInside, lineage } from "../read/shadows.ts";
import { queryAll, type Target } from "../target.ts";
import { type Action, suppress } from "./action.ts";
import { later } from "./clock.ts";
import { enabled, isVisible, noteMovement } from "./conditions.ts";
import { belongsTo, elementAt, sameBox, tagOf } from "./geometry.ts";
import type { Gesture } from "./pointer.ts";

export const PRESS_EVENTS = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "auxclick",
  "dblclick",
  "contextmenu",
] as const;

export function guardPresses(action: Action, first: Element, gesture: Gesture, target?: Target): void {
  let element = first;
  let presses = 0;
  let blocked = false;
  let survivedPress = false;
  /** The press took the focus from a field while the target was still in its place. */
  let leftField = false;
  const present = new WeakSet(gesture.presses > 1 ? byTag(rootOf(first) as Document, localName(first)) : []);

  /** Why an event here would not be one on the target. */
  const objection = (event: MouseEvent): string | undefined => {
    if (target === undefined) return undefined;
    const hit = elementAt({ x: event.clientX, y: event.clientY });
    if (!isConnected(element)) {
      const again = typeof target === "string" ? queryAll(target) : [];
      // The first click of a double click often renders its target again. One that was there before is a neighbour.
      const twin =
        presses > 0
          ? lineage(hit).find((step) => localName(step) === localName(element) && !present.has(step))
          : undefined;
      element = (again.length === 1 ? again[0] : twin && tagOf(twin) === tagOf(element) ? twin : undefined) ?? element;
    }
    if (belongsTo(hit, element)) return enabled(element)?.unmet;
    if (!isConnected(element)) return "the element is not attached";
    const covered = hit && !isInside(element, hit) && sameBox(box, boxOf(element));
    return covered ? `the element is obscured by ${tagOf(hit)}` : noteMovement(element).unmet;
  };
  /** Why no click would follow this release, if something else than the press itself is the cause. */
  const lossOfClick = (event: MouseEvent): string | undefined => {
    if (isConnected(element)) {
      // A field that is left often shows a message, which pushes the button away.
      return leftField && isVisible(element) && !sameBox(box, boxOf(element)) ? objection(event) : undefined;
    }
    const replaced = survivedPress && typeof target === "string" && !objection(event);
    return replaced ? "the element is not stable (it keeps being replaced)" : undefined;
  };
  const box = boxOf(first);

  action.guard(["pointermove"], (event) => {
    action.pointer = { x: event.clientX, y: event.clientY };
  });
  if (gesture.presses === 0) return;
  action.guard(["blur"], () => {
    leftField = presses === 1 && sameBox(box, boxOf(element));
  });
  action.guard([...PRESS_EVENTS], (event) => {
    if (event.type === "pointerdown") {
      const reason = blocked ? undefined : objection(event);
      // Once a press has landed, the action must not be tried again.
      if (reason && presses === 0) action.missed = reason;
      blocked ||= reason !== undefined;
      presses++;
      later(() => {
        survivedPress = isConnected(element);
      });
    } else if (event.type === "pointerup") {
      const reason = gesture.kind === "click" && presses === 1 && !blocked ? lossOfClick(event) : undefined;
      action.missed ??= reason;
      blocked ||= reason !== undefined;
    }
    if (blocked) suppress(event);
  });
}

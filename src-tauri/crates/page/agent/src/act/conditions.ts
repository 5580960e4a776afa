// What an element must be before it is acted on.

import { attribute, boxOf, closest, matches, rootOf } from "../read/dom.ts";
import { isInside, isMarked, lineage } from "../read/shadows.ts";
import { find, type Target } from "../target.ts";
import { whileWanted } from "./action.ts";
import { nextFrame, poll, type Unmet } from "./clock.ts";
import { boxesOf, sameBox } from "./geometry.ts";

/** Script can move an element in steps that are several frames apart. */
const STILL_AFTER_MOVING_MS = 100;
const SCROLL_FADES_MS = 100;
const MOVES_ITSELF = /^(transform|translate|scale|rotate|offset[A-Z])/;
const MOVES_OTHERS = /^(left|top|right|bottom|inset|margin|padding|flex|grid|gap|fontSize|(m..)?([Ww]idth|[Hh]eight))/;
const PLACED_BY_SCRIPT = /(^|[;\s])(transform|translate|left|top|right|bottom|inset|margin[a-z-]*)\s*:/;

const lastMoved = new WeakMap<Element, number>();
let lastScroll = Number.NEGATIVE_INFINITY;

export const sinceScroll = (): number => performance.now() - lastScroll;

for (const type of ["scroll", "scrollend"]) {
  const note = () => {
    lastScroll = type === "scroll" ? performance.now() : Number.NEGATIVE_INFINITY;
  };
  addEventListener(type, note, { capture: true, passive: true });
}

/** Polls until the target exists and `attempt` accepts it. */
export function whenReady<T extends object>(
  target: Target,
  patience: number,
  attempt: (element: Element, present: () => Element | null) => T | Unmet | Promise<T | Unmet>,
): Promise<T | Unmet> {
  const present = whileWanted(() => find(target));
  return poll(patience, () => {
    const element = present();
    return element ? attempt(element, present) : { unmet: "no element matches the selector, so none is attached" };
  });
}

export function isShown(element: Element): boolean {
  if (getComputedStyle(element).visibility !== "visible") return false;
  const boxed = lineage(element).find((step) => getComputedStyle(step).display !== "contents");
  return boxed !== undefined && Element.prototype.checkVisibility.call(boxed);
}

export const isVisible = (element: Element): boolean => isShown(element) && boxesOf(element).length > 0;

export function visible(element: Element): Unmet | undefined {
  return isVisible(element) ? undefined : { unmet: "the element is not visible" };
}

export function enabled(element: Element): Unmet | undefined {
  const control = element instanceof HTMLLabelElement ? element.control : closest(element, "button, select, optgroup");
  const disabled = matches(element, ":disabled") || (control && matches(control, ":disabled"));
  return disabled || isMarked(element, "aria-disabled")
    ? { unmet: "the element is not enabled (it is disabled)" }
    : undefined;
}

export function editable(element: Element): Unmet | undefined {
  const locked = (element as HTMLInputElement).readOnly === true || isMarked(element, "aria-readonly");
  return locked ? { unmet: "the element is not editable (it is readonly)" } : undefined;
}

export function noteMovement(element: Element): Unmet {
  lastMoved.set(element, performance.now());
  return { unmet: "the element is not stable (it is moving)" };
}

/** Watching takes two frames, so it is done only when something could be moving the element. */
export function mayMove(element: Element): boolean {
  if (lastMoved.has(element) || sinceScroll() < SCROLL_FADES_MS) return true;
  const ancestors = [...lineage(element)];
  if (ancestors.some((step) => PLACED_BY_SCRIPT.test(attribute(step, "style") ?? ""))) return true;
  const roots = new Set(ancestors.map((step) => rootOf(step) as Document | ShadowRoot));
  const animations = [...roots].flatMap((root) => root.getAnimations());
  return animations.some(({ effect, playState }) => {
    if (playState !== "running" || !(effect instanceof KeyframeEffect) || !effect.target) return false;
    const carries = !effect.pseudoElement && isInside(element, effect.target);
    const moves = (property: string) => MOVES_OTHERS.test(property) || (carries && MOVES_ITSELF.test(property));
    return effect.getKeyframes().some((keyframe) => Object.keys(keyframe).some(moves));
  });
}

/** `present` gives the element anew, since a page may render it again in the same place. */
export async function stable(element: Element, present: () => Element | null): Promise<Unmet | undefined> {
  const before = boxOf(element);
  for (let frames = 0; frames < 2; frames++) {
    if (!(await nextFrame())) return { unmet: "the tab draws no frames", hidden: true };
    const now = present();
    if (!now || !sameBox(before, boxOf(now))) return noteMovement(element);
  }
  if (performance.now() - (lastMoved.get(element) ?? Number.NEGATIVE_INFINITY) < STILL_AFTER_MOVING_MS) {
    return { unmet: "the element is not stable (it has just moved)" };
  }
  lastMoved.delete(element);
  return undefined;
}

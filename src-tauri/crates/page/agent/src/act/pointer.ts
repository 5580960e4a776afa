// Aims the pointer.

import { fail } from "../fault.ts";
import { boxOf, closest, matches } from "../read/dom.ts";
import { isInside, lineage } from "../read/shadows.ts";
import { idOf } from "../refs.ts";
import { find, type Target } from "../target.ts";
import { Action, labelOf, suppress } from "./action.ts";
import { isUnmet, nextFrame, poll, type Unmet } from "./clock.ts";
import { enabled, isShown, mayMove, noteMovement, sinceScroll, stable, visible, whenReady } from "./conditions.ts";
import { drawn, untilDrawn } from "./drawn.ts";
import * as geometry from "./geometry.ts";
import { areasInView, belongsTo, bringIntoView, elementAt, type Point, pointIn, tagOf } from "./geometry.ts";
import { guardPresses, PRESS_EVENTS } from "./press.ts";

export interface Gesture {
  /** `survey` checks a drop target before the drag, and `drop` finds it during the drag. Neither begins an action. */
  kind: "click" | "hover" | "drag" | "survey" | "drop" | "wheel";
  presses: number;
  /** A middle click pastes on Linux. */
  middle: boolean;
}

interface Aim extends Point {
  label: string;
  /** The point lies in this `<iframe>`, and is in its document's pixels. Nothing has begun here. */
  frame?: number;
  editable?: boolean;
}

const CAUSES = {
  click: [...PRESS_EVENTS],
  hover: ["pointerover", "pointerout", "pointermove"],
  drag: ["pointerup", "drop", "dragend"],
  wheel: ["wheel", "scroll"],
};
const ALIGNMENTS = ["center", "end", "start"] as const;
/** After a wheel turn, only lazy loading is worth waiting for. */
export const WHEEL_HORIZON_MS = 100;
const LONGEST_SCROLL_MS = 1000;

/** `retry` counts the attempts that the frames around this one have refused. */
export function aimAtElement(target: Target, gesture: Gesture, retry: number, patience: number): Promise<Aim | Unmet> {
  let realigned = false;
  return whenReady<Aim>(target, patience, async (first, present) => {
    if (first instanceof HTMLOptionElement && closest(first, "select") && !isShown(first)) {
      fail("INVALID_REQUEST", "an option of a closed <select> takes no pointer; use page_select on the <select>");
    }
    const usable = (element: Element) =>
      visible(surfaceOf(element)) ??
      (gesture.kind === "click" || gesture.kind === "drag" ? enabled(element) : undefined);
    const unusable = usable(first);
    if (unusable) return unusable;

    if (retry > 0) geometry.scrollTo(first, ALIGNMENTS[(retry - 1) % ALIGNMENTS.length] ?? "center");
    let scrolled = bringIntoView(surfaceOf(first));
    // Only now, because a frame of another origin is not drawn while it is out of view.
    const undrawn = drawn();
    if (undrawn) return undrawn;
    if (gesture.kind === "drop") {
      // What is being dragged covers it, and a list makes way for that, so neither is waited out.
      const [area = boxOf(first)] = areasInView(first);
      return { ...onScreen(pointIn(area)), label: labelOf(first) };
    }
    let point = reach(first);
    if (isUnmet(point) && !realigned) {
      realigned = true;
      // Another part of the viewport may be clear of the sticky bar or banner.
      const before = boxOf(first);
      for (const block of [...ALIGNMENTS, "center"] as const) {
        geometry.scrollTo(first, block);
        point = reach(first);
        if (!isUnmet(point)) break;
      }
      scrolled ||= !geometry.sameBox(before, boxOf(first));
    }
    if (!scrolled && !mayMove(first)) {
      return isUnmet(point) ? point : begin(first, point, gesture, target);
    }
    // This also lets scroll events run first, which would otherwise close a menu that the click opens.
    const moving = await stable(first, present);
    const element = present();
    if (moving || !element) return moving ?? noteMovement(first);
    point = usable(element) ?? reach(element);
    return isUnmet(point) ? point : begin(element, point, gesture, target);
  });
}

/** A null point is the viewport's center. */
export async function aimAtPoint(given: Point | null, gesture: Gesture): Promise<Aim> {
  await untilDrawn();
  const point = given ?? pointIn(geometry.viewport());
  const hit = elementAt(point);
  if (!hit) {
    fail(
      "INVALID_REQUEST",
      `x,y lies outside the viewport, which is ${innerWidth}×${innerHeight} CSS pixels; scroll first`,
    );
  }
  return begin(hit, point, gesture);
}

/** Carries a point from an `<iframe>`'s document into this one, if the pointer would get through to the frame. */
export function passOut(frame: number, inner: Point, patience: number): Promise<Point | Unmet> {
  return poll<Point>(patience, async () => {
    const element = find(frame) as Element;
    const moving = mayMove(element) ? await stable(element, () => element) : undefined;
    if (moving) return moving;
    const { x, y, scaleX, scaleY } = geometry.projection(element);
    const point = { x: x + inner.x * scaleX, y: y + inner.y * scaleY };
    const hit = elementAt(point);
    if (hit === element) return onScreen(point);
    return { unmet: hit ? `the element is obscured by ${tagOf(hit)}` : "the element's frame is outside the viewport" };
  });
}

/** A styled checkbox hides its input, and shows its label. */
function surfaceOf(element: Element): Element {
  if (!(element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type) && isShown(element)))
    return element;
  const box = boxOf(element);
  const tucked =
    box.width <= 1 || box.height <= 1 || box.right + scrollX <= 0 || getComputedStyle(element).pointerEvents === "none";
  return (tucked && [...(element.labels ?? [])].find((label) => !visible(label))) || element;
}

function reach(element: Element): Point | Unmet {
  const areas = areasInView(surfaceOf(element));
  let cover: Element | null = null;
  for (const area of areas) {
    const hit = elementAt(pointIn(area));
    if (belongsTo(hit, element)) return pointIn(area);
    cover ??= hit;
  }
  // Nothing covers the center of a ring, or of a label that has a link there, yet the element is elsewhere.
  if (areas[0] && cover && (isInside(element, cover) || isInside(cover, surfaceOf(element)))) {
    const steps = [0.5, 0.3, 0.7, 0.1, 0.9, 0.02, 0.98];
    const points = steps.flatMap((down) => steps.map((across) => pointIn(areas[0] as DOMRect, across, down)));
    const point = points.find((point) => belongsTo(elementAt(point), element));
    if (point) return point;
  }
  return { unmet: cover ? `the element is obscured by ${tagOf(cover)}` : "the element stays outside the viewport" };
}

/** Input is measured from the visual viewport, which a phone's can leave behind. */
function onScreen({ x, y }: Point): Point {
  const view = geometry.viewport();
  return { x: x - view.left, y: y - view.top };
}

function begin(element: Element, point: Point, gesture: Gesture, target?: Target): Aim {
  const hit = elementAt(point) ?? element;
  const label = labelOf(element);
  if (geometry.isFrame(hit)) {
    const { x, y, scaleX, scaleY } = geometry.projection(hit);
    return { x: (point.x - x) / scaleX, y: (point.y - y) / scaleY, label, frame: idOf(hit) };
  }
  const editable = lineage(hit).some(
    (step) => matches(step, ":read-write") || (step as { editContext?: object }).editContext,
  );
  if (gesture.kind !== "survey" && gesture.kind !== "drop") {
    const wheel = gesture.kind === "wheel";
    const action = new Action({
      target: element,
      causes: CAUSES[gesture.kind],
      horizon: wheel ? WHEEL_HORIZON_MS : undefined,
      follow: wheel ? scrollEnded : undefined,
    });
    guardPresses(action, element, gesture, target);
    if (gesture.middle && !editable) action.guard(["paste"], suppress);
  }
  return { ...onScreen(point), label, editable };
}

async function scrollEnded(): Promise<void> {
  const began = performance.now();
  await nextFrame();
  while ((await nextFrame()) && sinceScroll() < 40 && performance.now() - began < LONGEST_SCROLL_MS);
}

export function scrollToElement(target: Target, patience: number): Promise<{ label: string } | Unmet> {
  return whenReady(target, patience, (element) => {
    const perform = () => void bringIntoView(element);
    new Action({ target: element, causes: CAUSES.wheel, horizon: WHEEL_HORIZON_MS, perform, follow: scrollEnded });
    return { label: labelOf(element) };
  });
}

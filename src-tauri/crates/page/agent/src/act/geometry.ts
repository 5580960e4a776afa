// Where an element is, and what the pointer would meet there.

import { attribute, boxOf, closest, localName, rootOf } from "../read/dom.ts";
import { flatParent, isInside, lineage, shadowRootOf } from "../read/shadows.ts";
import { cut } from "../vault/wary.ts";

export interface Point {
  x: number;
  y: number;
}

const MOST_LINES = 20;

export const isFrame = (element: Element): boolean =>
  element instanceof HTMLIFrameElement ||
  element instanceof HTMLFrameElement ||
  (element instanceof HTMLObjectElement && element.contentWindow !== null);

/** The element's boxes that have an area: one for each line if it wraps, its content's if it has none itself. */
export function boxesOf(element: Element): DOMRect[] {
  let boxes = Element.prototype.getClientRects.call(element);
  if (boxes.length === 0 && getComputedStyle(element).display === "contents") {
    const content = new Range();
    content.selectNodeContents(shadowRootOf(element) ?? element);
    boxes = content.getClientRects();
  }
  return [...boxes].filter(({ width, height }) => width > 0 && height > 0);
}

export function viewport(): DOMRect {
  const view = visualViewport;
  return view?.width
    ? new DOMRect(view.offsetLeft, view.offsetTop, view.width, view.height)
    : new DOMRect(0, 0, innerWidth, innerHeight);
}

function overlap(a: DOMRect, b: DOMRect): DOMRect | undefined {
  const [left, top] = [Math.max(a.left, b.left), Math.max(a.top, b.top)];
  const [width, height] = [Math.min(a.right, b.right) - left, Math.min(a.bottom, b.bottom) - top];
  return width > 0 && height > 0 ? new DOMRect(left, top, width, height) : undefined;
}

export const pointIn = (box: DOMRect, across = 0.5, down = 0.5): Point => ({
  x: box.left + box.width * across,
  y: box.top + box.height * down,
});

/** The parts of the element's boxes that no viewport or scrolling ancestor cuts off. */
export function areasInView(element: Element): DOMRect[] {
  let view: DOMRect | undefined = viewport();
  let position = getComputedStyle(element).position;
  for (const ancestor of lineage(flatParent(element))) {
    if (!view || ancestor === document.body || ancestor === document.documentElement) break;
    const style = getComputedStyle(ancestor);
    const contains = style.transform !== "none" || (position === "absolute" && style.position !== "static");
    if ((position === "fixed" || position === "absolute") && !contains) continue;
    position = style.position;
    if (style.overflow !== "visible" && !/^(inline|contents)$/.test(style.display))
      view = overlap(view, boxOf(ancestor));
  }
  // An element in the top layer escapes its ancestors, so the hit test has the last word.
  const areas = (clip: DOMRect | undefined) => boxesOf(element).flatMap((box) => (clip && overlap(box, clip)) ?? []);
  const clipped = areas(view);
  return (clipped.length > 0 ? clipped : areas(viewport())).slice(0, MOST_LINES);
}

/** The innermost element at a point, in the shadow roots that are known. */
export function elementAt({ x, y }: Point): Element | null {
  let hit = Document.prototype.elementFromPoint.call(document, x, y);
  for (;;) {
    const root = hit && shadowRootOf(hit);
    if (!root) return hit;
    // Over slotted text the answer is the host again, and the element that shows the text is only in the stack.
    let inner = root.elementFromPoint(x, y);
    if (inner === hit) inner = root.elementsFromPoint(x, y).find((element) => rootOf(element) === root) ?? null;
    if (!inner || inner === hit || !isInside(inner, hit as Element)) return hit;
    hit = inner;
  }
}

/** Whether a click on `hit` is a click on `target`. */
export function belongsTo(hit: Element | null, target: Element): boolean {
  if (!hit) return false;
  const control = closest(hit, "a[href], button, input, select, textarea, label, [role=button]");
  if (isInside(hit, target)) {
    // A link in a label takes the click away from the label's control.
    const own = target instanceof HTMLLabelElement ? target.control : null;
    return !(own && control && control !== own && control !== target && isInside(control, target));
  }
  if (control instanceof HTMLLabelElement) return control.control === target;
  // An icon in a button often leaves the pointer to the button.
  return control !== null && isInside(target, control) && isInside(target, hit) && !takesPointer(target);
}

const takesPointer = (element: Element): boolean => getComputedStyle(element).pointerEvents !== "none";

/** `div#id.class` */
export function tagOf(element: Element): string {
  const id = attribute(element, "id");
  const classes = (attribute(element, "class") ?? "").split(/\s+/).filter(Boolean);
  const tag = [localName(element) + (id ? `#${id}` : ""), ...classes].join(".");
  return cut(tag, 119, "…");
}

export function scrollTo(element: Element, block: ScrollLogicalPosition): void {
  const boxed = Element.prototype.getClientRects.call(element).length > 0;
  const subject = boxed ? element : (element.firstElementChild ?? flatParent(element) ?? element);
  const inline = block === "nearest" ? block : "center";
  Element.prototype.scrollIntoView.call(subject, { block, inline, behavior: "instant" });
}

export function sameBox(a: DOMRect, b: DOMRect): boolean {
  return (["left", "top", "right", "bottom"] as const).every((side) => Math.abs(a[side] - b[side]) < 0.05);
}

/** Scrolls only if some of the element is cut off, and tells whether anything moved. */
export function bringIntoView(element: Element): boolean {
  const before = boxOf(element);
  const view = viewport();
  const fills = (before.top <= view.top && before.bottom >= view.bottom) || before.height > view.height;
  if (!(fills && areasInView(element).length > 0 && window === top)) scrollTo(element, "nearest");
  if (sameBox(before, boxOf(element))) return false;
  // The edges are where sticky bars lie.
  if (!fills) scrollTo(element, "center");
  return true;
}

/** How an `<iframe>` lays its document's CSS pixels onto this viewport's. */
export function projection(frame: Element): { x: number; y: number; scaleX: number; scaleY: number } {
  const { offsetWidth, offsetHeight, clientLeft, clientTop } = frame as HTMLElement;
  const box = boxOf(frame);
  const style = getComputedStyle(frame);
  // offsetWidth is rounded, which is not a scale.
  const scale = (shown: number, laid: number) => (Math.abs(shown - laid) < 1 ? 1 : shown / laid);
  const [scaleX, scaleY] = [scale(box.width, offsetWidth), scale(box.height, offsetHeight)];
  const x = box.left + (clientLeft + Number.parseFloat(style.paddingLeft)) * scaleX;
  const y = box.top + (clientTop + Number.parseFloat(style.paddingTop)) * scaleY;
  return { x, y, scaleX, scaleY };
}

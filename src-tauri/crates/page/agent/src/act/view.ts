// Measures what a screenshot is to show, and hides what it must not.

import { boxOf } from "../read/dom.ts";
import { elementOf } from "../refs.ts";
import { find, type Target } from "../target.ts";
import { labelOf } from "./action.ts";
import { later, nextFrame, type Unmet } from "./clock.ts";
import { visible, whenReady } from "./conditions.ts";
import { boxesOf, bringIntoView, projection } from "./geometry.ts";

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** If the daemon goes away, hidden frames come back after this long. */
const MASKED_AT_MOST_MS = 60_000;

const REDRAW_MS = 50;

let unmasking: (() => void)[] = [];

const plain = ({ x, y, width, height }: Box): Box => ({ x, y, width, height });

export function view(): { title: string; density: number; viewport: Box; scrollX: number; scrollY: number } {
  const { pageLeft = scrollX, pageTop = scrollY, scale = 1 } = visualViewport ?? {};
  const [width, height] =
    scale === 1 ? [innerWidth, innerHeight] : [visualViewport?.width ?? 0, visualViewport?.height ?? 0];
  return {
    title: document.title,
    density: devicePixelRatio * scale,
    viewport: { x: pageLeft, y: pageTop, width, height },
    scrollX,
    scrollY,
  };
}

/** The border box, in the viewport. */
export function frameElement(target: Target, patience: number): Promise<{ area: Box; label: string } | Unmet> {
  return whenReady(target, patience, async (element) => {
    const unmet = visible(element);
    if (unmet) return unmet;
    // A frame's parents scroll a moment later.
    if (bringIntoView(element) || window !== top) await nextFrame().then(nextFrame);
    const box = boxOf(element);
    return { area: plain(box.width > 0 ? box : (boxesOf(element)[0] ?? box)), label: labelOf(element) };
  });
}

/** Carries a box from an `<iframe>`'s document into this one, less what the frame cuts off. */
export function boxOut(frame: number, inner: Box): Box {
  const element = find(frame) as Element;
  const { x, y, scaleX, scaleY } = projection(element);
  const outer = boxOf(element);
  const [left, top] = [x + Math.max(inner.x, 0) * scaleX, y + Math.max(inner.y, 0) * scaleY];
  const right = Math.min(x + (inner.x + inner.width) * scaleX, outer.right);
  const bottom = Math.min(y + (inner.y + inner.height) * scaleY, outer.bottom);
  return { x: left, y: top, width: right - left, height: bottom - top };
}

export function mask(frame: number): void {
  const { style } = (elementOf(frame) ?? {}) as Partial<HTMLElement>;
  if (!style) return;
  const over = new AbortController();
  // A transition would let the frame show for a while.
  const restorers = Object.entries({ transition: "none", "clip-path": "inset(50%)" }).map(([name, value]) => {
    const before = [style.getPropertyValue(name), style.getPropertyPriority(name)] as const;
    style.setProperty(name, value, "important");
    return () => style.setProperty(name, ...before);
  });
  unmasking.push(() => over.abort(), ...restorers);
  later(unmask, MASKED_AT_MOST_MS, over.signal);
}

export async function painted(): Promise<void> {
  await nextFrame().then(nextFrame);
}

/** Makes the page draw again, no differently. */
export function redraw(): void {
  document.documentElement?.animate({ clipPath: ["inset(-1e6px)", "inset(-2e6px)"] }, REDRAW_MS);
}

export function unmask(): void {
  for (const restore of unmasking.reverse()) restore();
  unmasking = [];
}

// Shows somebody who is watching where an action lands. It lives in a closed shadow root that takes no input and that
// no walk enters, and it is styled through the object model, which a page's content security policy leaves alone.

import { later, pause } from "../act/clock.ts";
import { areasInView, bringIntoView, type Point, pointIn, viewport } from "../act/geometry.ts";

export interface Cue {
  kind: "click" | "hover" | "field" | "scroll" | "key";
  /** The name of a key. Never a typed character. */
  key?: string;
  /** For a scroll: whether it goes up. */
  up?: boolean;
  /** The action waits for the cursor to arrive. */
  paced: boolean;
}

const GLIDE_MS = 220;
const EFFECT_MS = 650;
const IDLE_MS = 3000;
const CURSOR = 18;
const ACCENT = "#2563eb";
const SWIPES = /^(PageDown|PageUp|Space)$/;

interface Hud {
  host: HTMLElement;
  layer: HTMLElement;
  cursor: HTMLElement;
}

let hud: Hud | undefined;
let position: Point | undefined;
let idle = new AbortController();

function part(parent: Node, style: string): HTMLElement {
  const element = document.createElementNS("http://www.w3.org/1999/xhtml", "div") as HTMLElement;
  element.style.cssText = `all:initial;position:fixed;box-sizing:border-box;pointer-events:none;${style}`;
  return parent.appendChild(element);
}

const disc = ({ x, y }: Point, size: number): string =>
  `left:${x - size / 2}px;top:${y - size / 2}px;width:${size}px;height:${size}px;border-radius:50%;`;

/** Puts the overlay on top of everything, dialogs included, for a while. */
function raise(): Hud {
  if (!hud?.host.isConnected) {
    const host = document.createElementNS("http://www.w3.org/1999/xhtml", "sctl-hud") as HTMLElement;
    host.ariaHidden = "true";
    host.style.cssText = "all:initial!important;position:fixed!important;pointer-events:none!important";
    const layer = part(host.attachShadow({ mode: "closed" }), "inset:0");
    layer.popover = "manual";
    position ??= pointIn(viewport());
    const look = `background:${ACCENT};border:2px solid #fff;box-shadow:0 1px 5px #0008`;
    hud = { host, layer, cursor: part(layer, disc(position, CURSOR) + look) };
    document.documentElement.append(host);
  }
  const { host, layer } = hud;
  layer.togglePopover(false);
  layer.togglePopover(true);
  idle.abort();
  idle = new AbortController();
  later(() => host.remove(), IDLE_MS, idle.signal);
  return hud;
}

/** Tells whether the cursor had anywhere to go. */
function move(to: Point): boolean {
  const { cursor } = raise();
  const from = position ?? to;
  position = to;
  Object.assign(cursor.style, { left: `${to.x - CURSOR / 2}px`, top: `${to.y - CURSOR / 2}px` });
  cursor.animate(
    { translate: [`${from.x - to.x}px ${from.y - to.y}px`, "0 0"] },
    { duration: GLIDE_MS, easing: "ease-out" },
  );
  return from.x !== to.x || from.y !== to.y;
}

export async function glideTo(element: Element | null): Promise<void> {
  if (!element) return;
  bringIntoView(element);
  const [area] = areasInView(element);
  if (area && move(pointIn(area))) await pause(GLIDE_MS);
}

function flash(style: string, keyframes: PropertyIndexedKeyframes): HTMLElement {
  const element = part(raise().layer, style);
  element.animate(keyframes, { duration: EFFECT_MS, easing: "ease-out" }).onfinish = () => element.remove();
  return element;
}

function swipe(at: Point, up: boolean): void {
  const way = ["0 40px", "0 -40px"];
  flash(`${disc(at, 2 * CURSOR)}background:${ACCENT}`, { translate: up ? way.reverse() : way, opacity: [0.6, 0] });
}

export function show({ kind, key, up = false }: Cue, element: Element | null): void {
  if (kind === "key" && key) {
    const look = "padding:6px 14px;border-radius:8px;background:#111d;color:#fff;font:600 15px system-ui,sans-serif";
    flash(`left:50%;bottom:48px;translate:-50% 0;${look}`, { opacity: [1, 1, 1, 0] }).textContent = key;
    if (SWIPES.test(key)) swipe(pointIn(viewport()), key === "PageUp");
  }
  const [area] = element ? areasInView(element) : [];
  if (!area) return;
  const center = pointIn(area);
  move(center);
  if (kind === "click") {
    flash(`${disc(center, 3 * CURSOR)}border:3px solid ${ACCENT}`, { scale: [0.3, 1.2], opacity: [1, 0] });
  } else if (kind === "field") {
    const box = `left:${area.x - 4}px;top:${area.y - 4}px;width:${area.width + 8}px;height:${area.height + 8}px`;
    flash(`${box};border:3px solid ${ACCENT};border-radius:8px`, { opacity: [1, 1, 0] });
  } else if (kind === "scroll") {
    swipe(center, up);
  }
}

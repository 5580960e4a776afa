// The agent: what Rust can call in a frame's isolated world.

import { useChannel } from "./act/effects.ts";

export { abandon, finish, linger, progress } from "./act/action.ts";
export { prepareFill, selectionTaken } from "./act/fill.ts";
export { aimKeys } from "./act/keyboard.ts";
export { aimAtElement, aimAtPoint, passOut, scrollToElement } from "./act/pointer.ts";
export { prepareSelect } from "./act/select.ts";
export { addBytes, beginUpload, endFile, handOver, prepareUpload, uploadInput } from "./act/upload.ts";
export { boxOut, frameElement, mask, painted, redraw, unmask, view } from "./act/view.ts";
export { loaded, waitFor } from "./act/wait.ts";
export * from "./flow/index.ts";
export * from "./read/index.ts";
export { takeMutations } from "./read/mutations.ts";
export { elementOf, idOf } from "./refs.ts";
export { identify } from "./target.ts";
export * from "./vault/index.ts";

const [instance = 0] = crypto.getRandomValues(new Uint32Array(1));

export function hello(channel: string): { instance: number; origin: string; mac: boolean } {
  useChannel(channel);
  return { instance, origin: self.origin, mac: navigator.platform.startsWith("Mac") };
}

export const viewportSize = (): [number, number] => [innerWidth, innerHeight];

export const title = (): string => document.title;

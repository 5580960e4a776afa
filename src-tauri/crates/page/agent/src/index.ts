// The agent: what Rust can call in a frame's isolated world.

export * from "./read/index.ts";
export { elementOf, idOf } from "./refs.ts";
export { identify } from "./target.ts";

const instance = crypto.getRandomValues(new Uint32Array(1))[0];

export function hello(_channel: string): { instance: number | undefined; origin: string } {
  return { instance, origin: self.origin };
}

export function title(): string {
  return document.title;
}

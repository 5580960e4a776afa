// What the agent does for labels, flows and whoever watches them.

export { attend } from "./attend.ts";
export { prepareAppend, prepareChoice, prepareScrollInside } from "./steps.ts";

export function windowLayout(): Record<string, number> {
  const window = { x: screenX, y: screenY, width: outerWidth, height: outerHeight };
  return { ...window, viewportWidth: innerWidth, viewportHeight: innerHeight };
}

// What the agent does for labels, flows and whoever watches them.

export { attend } from "./attend.ts";
export { prepareAppend, prepareChoice, prepareScrollInside } from "./steps.ts";

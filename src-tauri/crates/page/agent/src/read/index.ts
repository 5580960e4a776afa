// The reading half of the agent.

export { collectChanges, watchChanges } from "./changes.ts";
export { describe, gather, scopeOf, surveyHosts } from "./gather.ts";
export { learn, suspects } from "./probes.ts";
export { isSecret } from "./secrets.ts";
export { flatParent, focusedElement, shadowRootOf, slotOf } from "./shadows.ts";

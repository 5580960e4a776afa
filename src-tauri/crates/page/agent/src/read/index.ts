// The reading half of the agent.

export { collectChanges, watchChanges } from "./changes.ts";
export { describe, gather, scopeOf } from "./gather.ts";
export { forgetListeners, learn, surveyHosts, suspects } from "./probes.ts";
export { isSecret } from "./secrets.ts";

// A link that nothing uses, with no test debugger on the worker to keep it awake.
import { setTimeout as delay } from "node:timers/promises";
import { startStack } from "../support/stack.mjs";

const AT_ONCE_MS = 250;

export async function idle({ seconds }) {
  const s = await startStack();
  const tabId = await s.open("<p>Idle");
  const connectedAt = async () => (await s.call("browsers_list")).browsers[0].connectedAt;
  const since = await connectedAt();
  await delay(seconds * 1000);

  const [figures, problems] = [{}, []];
  for (const [tool, args] of [
    ["tabs_list", {}],
    ["page_snapshot", { tabId }],
  ]) {
    const began = performance.now();
    await s.call(tool, args).catch((error) => problems.push(error.message));
    const ms = Math.round(performance.now() - began);
    figures[tool] = { "idle s": seconds, "first call ms": ms };
    if (ms > AT_ONCE_MS) problems.push(`${tool} took ${ms} ms`);
  }
  if (!since || (await connectedAt()) !== since) problems.push("the link was lost meanwhile");
  await s.stop();
  return { figures, problems };
}

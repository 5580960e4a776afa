// The runs that were started from the window. They go on while another page is shown.
import { SvelteMap } from "svelte/reactivity";
import { backend, messageOf } from "../../backend.ts";
import { sentence } from "../../format.ts";

type Run = { state: "running" | "passed" | "stopped" } | { state: "failed"; message: string };

export const runs = new SvelteMap<string, Run>();

export async function run(name: string, browser: string, vars: Record<string, string>): Promise<void> {
  runs.set(name, { state: "running" });
  try {
    runs.set(name, { state: (await backend.runFlow(name, browser, vars)) ? "passed" : "stopped" });
  } catch (failure) {
    runs.set(name, { state: "failed", message: sentence(messageOf(failure)) });
  }
}

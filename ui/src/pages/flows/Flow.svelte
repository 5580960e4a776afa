<script lang="ts">
import { backend } from "../../backend.ts";
import type { SavedFlow } from "../../bindings.ts";
import { ago, count } from "../../format.ts";
import { announce, attempt, perform } from "../../session.svelte.ts";
import { run, runs } from "./runs.svelte.ts";

const { flow, browser }: { flow: SavedFlow; browser: string | undefined } = $props();

const PILLS = {
  running: ["Running", "warn"],
  passed: ["Passed", "good"],
  failed: ["Failed", "bad"],
  stopped: ["Stopped", ""],
} as const;

const name = $derived(flow.name);
const last = $derived(runs.get(name));
const trouble = $derived(flow.problem ?? (last?.state === "failed" ? last.message : undefined));
const about = $derived([count(flow.steps.length, "step"), flow.origin, `saved ${ago(flow.savedAt)}`].filter(Boolean));
const given: Record<string, string> = $state({});

async function save(): Promise<void> {
  if (await attempt(backend.exportFlow(name))) announce(`Exported ${name}.`);
}

async function remove(): Promise<void> {
  const question = {
    title: `Delete ${name}?`,
    body: "Clients can no longer run it. Exported copies stay.",
    verb: "Delete",
  };
  if (await perform({ do: "deleteFlow", name }, question)) runs.delete(name);
}
</script>

<li>
  <div class="item wrap">
    <div class="grow">
      <strong class="clip">{name}</strong>
      <span class="clip muted">{about.join(" · ")}</span>
    </div>
    {#if last}
      <span class="pill {PILLS[last.state][1]}" role="status">{PILLS[last.state][0]}</span>
    {/if}
    {#if last?.state === "running"}
      <button type="button" aria-label="Stop {name}" onclick={() => perform({ do: "stopFlow", name })}>Stop</button>
    {:else}
      <button
        type="button"
        class="primary"
        aria-label="Run {name}"
        disabled={!browser || flow.problem !== null}
        onclick={() => browser && run(name, browser, given)}
      >
        {browser ? "Run" : "No browser online"}
      </button>
    {/if}
    <button type="button" aria-label="Export {name}" onclick={save}>Export</button>
    <button type="button" class="danger" aria-label="Delete {name}" onclick={remove}>Delete</button>
  </div>
  <div class="more stack">
    {#if trouble}
      <p class="well bad" role="alert"><bdi>{trouble}</bdi></p>
    {/if}
    {#each flow.vars as [variable, preset] (variable)}
      <label class="row">
        <code class="clip">{variable}</code>
        <input
          class="grow"
          aria-label={variable}
          bind:value={() => given[variable] ?? preset, (text) => (given[variable] = text)}
        >
      </label>
    {/each}
    {#if flow.steps.length > 0}
      <details>
        <summary class="muted">Steps</summary>
        <ol>
          {#each flow.steps as step, index (index)}
            <li><bdi>{step}</bdi></li>
          {/each}
        </ol>
      </details>
    {/if}
  </div>
</li>

<style>
li:has(> .item):not(:first-child) {
  border-top: 1px solid var(--line);
}

.item {
  gap: 8px;
  padding-bottom: 6px;
}

.more {
  padding: 0 16px 12px;
  overflow-wrap: anywhere;
}

code {
  width: 120px;
}

summary {
  width: fit-content;
  cursor: pointer;
}

ol {
  margin-top: 4px;
  padding-left: 32px;
  list-style: decimal;
}
</style>

<script lang="ts">
import { backend } from "../../backend.ts";
import type { Overview, SavedFlow } from "../../bindings.ts";
import Empty from "../../components/Empty.svelte";
import Page from "../../components/Page.svelte";
import { attempt, perform, session } from "../../session.svelte.ts";
import Flow from "./Flow.svelte";
import SaveFlow from "./SaveFlow.svelte";

const { overview }: { overview: Overview } = $props();

let flows = $state.raw<SavedFlow[]>();
let saving = $state(false);
let chosen = $state("");
const watchMode = $derived(overview.watchMode);
// It runs ahead of the daemon, and falls back if the change is not carried out.
let watching = $derived(watchMode);

const online = $derived(overview.browsers.map(({ info }) => info).filter((info) => info.online));
const browser = $derived(online.find(({ id }) => id === chosen)?.id ?? online[0]?.id);

async function load(): Promise<void> {
  flows = (await attempt(backend.flows())) ?? flows;
}

async function setWatching(on: boolean): Promise<void> {
  watching = on;
  if (!(await perform({ do: "setWatchMode", on }))) watching = watchMode;
}

// Saving and deleting leave a row in the log, but a file can also be changed behind sctl's back.
$effect(() => {
  void session.activity;
  load();
});
</script>

<svelte:window onfocus={load} />

<Page title="Flows" lead="Steps that replay with no model: from here, from any client by name, or in CI.">
  {#snippet actions()}
    {#if online.length > 1}
      <select aria-label="Browser to run in" bind:value={() => browser, (id) => (chosen = id ?? "")}>
        {#each online as { id, name } (id)}
          <option value={id}>{name}</option>
        {/each}
      </select>
    {/if}
    <button type="button" onclick={() => (saving = true)}>Save recent steps</button>
  {/snippet}
  {#if flows?.length}
    <ul class="card">
      {#each flows as flow (flow.name)}
        <Flow {flow} {browser} />
      {/each}
    </ul>
  {:else if flows}
    <div class="card">
      <Empty icon="flows" title="No flows yet" text="Have an agent do something once, then save its steps here." />
    </div>
  {/if}
  <div class="card">
    <label class="item">
      <span class="grow">
        <strong>Watch mode</strong><br>
        <span class="muted">Shows a cursor where agents act, and slows flows down so that you can follow them.</span>
      </span>
      <input type="checkbox" bind:checked={() => watching, setWatching}>
    </label>
  </div>
</Page>

{#if saving}
  <SaveFlow onclose={() => (saving = false)} />
{/if}

<style>
select {
  max-width: 160px;
}
</style>

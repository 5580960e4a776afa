<script lang="ts">
import type { ClientStatus, ToolSet } from "../../bindings.ts";
import { sentence } from "../../format.ts";
import { announce, perform } from "../../session.svelte.ts";
import Tools from "./Tools.svelte";

interface Props {
  client: ClientStatus;
  /** Recommended beside the client's own defaults. */
  extraTools: ToolSet[];
  connected: boolean;
  onchange: () => void;
}

const { client, extraTools, connected, onchange }: Props = $props();
const { id, name, file, configured, unreadable, stale } = $derived(client);
const defaultTools = $derived([...client.defaultTools, ...extraTools]);

/** What Add will write. */
let wanted = $state.raw<ToolSet[]>();
const tools = $derived(configured && client.tools.length > 0 ? client.tools : (wanted ?? defaultTools));

async function add(tools: ToolSet[]): Promise<void> {
  if (await perform({ do: "addClient", id, tools })) announce(`Saved. Restart ${name} to use sctl there.`);
  onchange();
}

async function remove(): Promise<void> {
  if (await perform({ do: "removeClient", id })) announce(`Removed sctl from ${name}.`);
  onchange();
}

function choose(chosen: ToolSet[]): void {
  wanted = chosen;
  if (configured) add(chosen);
}
</script>

<li class="item wrap">
  <div class="grow">
    <div class="row">
      <strong class="clip">{name}</strong>
      {#if unreadable}
        <span class="pill bad">Left alone</span>
      {:else if stale}
        <span class="pill warn">Out of date</span>
      {:else if configured}
        <span class="pill good">{connected ? "Connected" : "Added"}</span>
      {/if}
    </div>
    <p class="muted clip start" title={file}><bdi dir="ltr">{file}</bdi></p>
    {#if unreadable || stale}
      <p>{sentence(unreadable ?? stale ?? "")}</p>
    {/if}
  </div>
  {#if !unreadable}
    {#if stale}
      <button type="button" class="primary" aria-label="Update {name}" onclick={() => add(tools)}>Update</button>
    {:else}
      <Tools label="Tools of {name}" {tools} recommended={defaultTools} onchange={choose} />
    {/if}
    <button
      type="button"
      class={{ primary: !configured }}
      aria-label={configured ? `Remove from ${name}` : `Add to ${name}`}
      onclick={() => (configured ? remove() : add(tools))}
    >
      {configured ? "Remove" : "Add"}
    </button>
  {/if}
</li>

<style>
button {
  width: 84px;
}
</style>

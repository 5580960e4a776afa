<script lang="ts">
import { onMount } from "svelte";
import { backend } from "../../backend.ts";
import type { ClientStatus, Overview, ToolSet } from "../../bindings.ts";
import Copy from "../../components/Copy.svelte";
import Section from "../../components/Section.svelte";
import { attempt } from "../../session.svelte.ts";
import Client from "./Client.svelte";
import Tools from "./Tools.svelte";

const { overview }: { overview: Overview } = $props();

let clients = $state.raw<ClientStatus[]>();
let chosen = $state.raw<ToolSet[]>();
const extraTools = $derived<ToolSet[]>(overview.scriptcats.length > 0 ? ["scripts"] : []);
const recommended = $derived<ToolSet[]>(["compact", ...extraTools]);
const tools = $derived(chosen ?? recommended);
let configuration = $state("");
const found = $derived(clients?.filter((client) => client.installed || client.configured));

async function refresh(): Promise<void> {
  clients = await attempt(backend.clients());
}

onMount(refresh);
$effect(() => {
  attempt(backend.configuration(tools)).then((text) => (configuration = text ?? ""));
});
</script>

<!-- The person may have installed a client or mended its file meanwhile. -->
<svelte:window onfocus={refresh} />

{#if clients && found}
  <Section title="On this computer" hint="sctl changes only its own entry, and keeps a backup of the file.">
    <ul class="card">
      {#each found as client (client.id)}
        <Client
          {client}
          {extraTools}
          connected={overview.clients.some(({ label }) => label === client.label)}
          onchange={refresh}
        />
      {:else}
        <li class="item muted">None was found. sctl looks for {clients.map(({ name }) => name).join(", ")}.</li>
      {/each}
    </ul>
  </Section>
{/if}

<Section title="Any other client" hint="Paste this into its MCP settings. It holds no secret.">
  {#snippet actions()}
    <Tools label="Tools of the configuration" {recommended} {tools} onchange={(sets) => (chosen = sets)} />
    <Copy text={configuration} what="configuration" />
  {/snippet}
  <pre class="card">{configuration}</pre>
</Section>

<style>
pre {
  padding: 12px 16px;
  white-space: pre-wrap;
}
</style>

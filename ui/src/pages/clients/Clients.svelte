<script lang="ts">
import type { Overview } from "../../bindings.ts";
import Page from "../../components/Page.svelte";
import Section from "../../components/Section.svelte";
import { ago } from "../../format.ts";
import ClientSetup from "./ClientSetup.svelte";

const { overview }: { overview: Overview } = $props();
</script>

<Page title="Clients" lead="The AI apps that can use your browser through sctl.">
  <Section title="Connected now">
    <ul class="card">
      {#each overview.clients as { label, since }}
        <li class="item">
          <strong class="grow clip" title={label}>{label}</strong>
          <span class="muted">connected {ago(since)}</span>
        </li>
      {:else}
        <li class="item muted">No client is connected. Add sctl to one below, then restart that client.</li>
      {/each}
    </ul>
  </Section>
  <ClientSetup {overview} />
</Page>

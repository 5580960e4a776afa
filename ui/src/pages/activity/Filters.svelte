<script lang="ts">
import { backend } from "../../backend.ts";
import type { AuditFacets, AuditQuery } from "../../bindings.ts";
import { outcome } from "../../format.ts";
import { attempt } from "../../session.svelte.ts";
import { onActivity } from "./paced.svelte.ts";

type Field = "search" | "client" | "site" | "outcome";

let { filter = $bindable() }: { filter: AuditQuery } = $props();
let facets = $state.raw<AuditFacets>({ clients: [], sites: [], outcomes: [] });

onActivity(async () => {
  facets = (await attempt(backend.auditFacets())) ?? facets;
}, 2000);

function set(field: Field, value: string): void {
  filter = { ...filter, [field]: value || undefined };
}
</script>

{#snippet choice(field: Field, all: string, values: string[], label: (value: string) => string = String)}
  <select aria-label="Filter by {field}" bind:value={() => filter[field] ?? "", (value) => set(field, value)}>
    <option value="">{all}</option>
    {#each values as value (value)}
      <option {value}>{label(value)}</option>
    {/each}
  </select>
{/snippet}

<search class="row wrap">
  <input
    type="search"
    class="grow"
    aria-label="Search activity"
    placeholder="Search"
    spellcheck="false"
    bind:value={() => filter.search ?? "", (value) => set("search", value)}
  >
  {@render choice("client", "All clients", facets.clients)}
  {@render choice("site", "All sites", facets.sites)}
  {@render choice("outcome", "Any outcome", ["failed", ...facets.outcomes], outcome)}
</search>

<style>
select {
  width: 138px;
}
</style>

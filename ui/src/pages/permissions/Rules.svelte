<script lang="ts">
import type { Rule, RuleKind } from "../../bindings.ts";
import Section from "../../components/Section.svelte";
import { perform } from "../../session.svelte.ts";

const { rules, clients }: { rules: Rule[]; clients: Set<string> } = $props();

const kinds: Record<RuleKind, string> = { blocked: "Blocked", "read-only": "Read only", ask: "Ask every time" };

let site = $state("");
let kind = $state<RuleKind>("blocked");
let client = $state("");

async function add(event: SubmitEvent): Promise<void> {
  event.preventDefault();
  if (await perform({ do: "addRule", rule: { site: site.trim(), kind, client: client.trim() || null } })) site = "";
}

function remove(rule: Rule): void {
  const body = "Agents will be free to do there whatever your policy and your earlier answers allow.";
  perform({ do: "removeRule", rule }, { title: `Remove the rule for ${rule.site}?`, body, verb: "Remove" });
}
</script>

<Section title="Site rules" hint="A rule beats every answer above, under both policies.">
  <div class="card">
    <ul>
      {#each rules as rule (JSON.stringify(rule))}
        <li class="item">
          <div class="grow">
            <strong>{rule.site}</strong>
            <span class="clip muted">For <bdi>{rule.client ?? "all clients"}</bdi></span>
          </div>
          <span class="pill {rule.kind === "blocked" ? "bad" : "warn"}">{kinds[rule.kind]}</span>
          <button type="button" aria-label="Remove the rule for {rule.site}" onclick={() => remove(rule)}>
            Remove
          </button>
        </li>
      {:else}
        <li class="item muted">No rules yet. Add one for sites that agents should keep out of, such as your bank.</li>
      {/each}
    </ul>
    <form class="item wrap" aria-label="New rule" onsubmit={add}>
      <input
        class="grow"
        aria-label="Site"
        placeholder="example.com or *.example.com"
        required
        spellcheck="false"
        bind:value={site}
      >
      <select aria-label="Limit" bind:value={kind}>
        {#each Object.entries(kinds) as [value, label] (value)}
          <option {value}>{label}</option>
        {/each}
      </select>
      <input class="client" aria-label="Client" placeholder="All clients" list="clients" bind:value={client}>
      <datalist id="clients">
        {#each clients as label (label)}
          <option value={label}></option>
        {/each}
      </datalist>
      <button type="submit">Add rule</button>
    </form>
  </div>
</Section>

<style>
form {
  gap: 8px;
  border-top: 1px solid var(--line);
}

.client {
  width: 120px;
}
</style>

<script lang="ts">
import type { Policy } from "../../bindings.ts";
import Section from "../../components/Section.svelte";
import { perform } from "../../session.svelte.ts";

const { policy }: { policy: Policy } = $props();

const policies = [
  ["guarded", "Guarded", "Asks once for each client and site, and before anything personal. Recommended."],
  ["open", "Open", "Agents use every site that has no rule, without asking."],
] as const;

const warning = {
  title: "Stop asking?",
  body: "Any client will be able to read and act on every site you are signed in to, and to reach your cookies and files. A web page that misleads an agent could do the same.",
  verb: "Stop asking",
};

/** Runs ahead of the daemon while a choice is pending. */
let shown = $derived(policy);

async function choose(): Promise<void> {
  if (!(await perform({ do: "setPolicy", policy: shown }, shown === "open" ? warning : undefined))) shown = policy;
}
</script>

<Section title="Policy">
  <div class="card" role="radiogroup" aria-label="Policy">
    {#each policies as [value, name, meaning] (value)}
      <label class="item">
        <input type="radio" name="policy" {value} bind:group={shown} onchange={choose}>
        <span><strong>{name}</strong><br><span class="muted">{meaning}</span></span>
      </label>
    {/each}
  </div>
</Section>

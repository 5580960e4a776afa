<script lang="ts">
import { onMount } from "svelte";
import { backend } from "../backend.ts";
import type { Check } from "../bindings.ts";
import Section from "../components/Section.svelte";
import { sentence } from "../format.ts";
import { attempt } from "../session.svelte.ts";

const states: Record<Check["state"], [label: string, tone: string]> = {
  ok: ["OK", "good"],
  warning: ["Warning", "warn"],
  failed: ["Failed", "bad"],
  skipped: ["Skipped", ""],
};

let checks = $state.raw<Check[]>();

async function run(): Promise<void> {
  checks = undefined;
  checks = (await attempt(backend.doctor())) ?? [];
}

onMount(run);
</script>

<Section title="Checks" hint="Each link from your AI client to your browser, as sctl doctor sees it.">
  {#snippet actions()}
    <button type="button" onclick={run}>Check again</button>
  {/snippet}
  <ul class="card" aria-live="polite" aria-busy={!checks}>
    {#if checks}
      {#each checks as { title, state, detail, remedy }}
        <li class="item">
          <div class="grow">
            <strong>{title}</strong>
            <p class="muted">{sentence(detail)}</p>
            {#if remedy}
              <p>{sentence(remedy)}</p>
            {/if}
          </div>
          <span class="pill {states[state][1]}">{states[state][0]}</span>
        </li>
      {/each}
    {:else}
      <li class="item muted">Checking…</li>
    {/if}
  </ul>
</Section>

<script lang="ts">
import { untrack } from "svelte";
import { backend } from "../../backend.ts";
import type { ImportPreview } from "../../bindings.ts";
import Section from "../../components/Section.svelte";
import { count, sentence } from "../../format.ts";
import { announce, attempt } from "../../session.svelte.ts";
import { sitesOf } from "./sites.ts";

const { preview, done }: { preview: ImportPreview; done: () => void } = $props();

const usable = $derived(preview.rows.filter((row) => !row.problem));
const skipped = $derived(preview.rows.filter((row) => row.problem));
let ticks = $state(untrack(() => usable.map((row) => !row.doubt)));
const lines = $derived(usable.filter((_, index) => ticks[index]).map((row) => row.line));
let importing = $state(false);

async function store(): Promise<void> {
  importing = true;
  const imported = await attempt(backend.importLogins(preview.path, preview.digest, lines));
  if (imported !== undefined) {
    announce(`Imported ${count(imported, "login")}. Now delete the file: it holds your passwords in plain text.`);
  }
  done();
}
</script>

<Section title="Choose what to import" hint="Take only the logins that you want agents to be able to ask for.">
  {#snippet actions()}
    <button type="button" disabled={importing} onclick={done}>Cancel</button>
    <button type="button" class="primary" disabled={importing || lines.length === 0} onclick={store}>
      {importing ? "Importing…" : `Import ${count(lines.length, "login")}`}
    </button>
  {/snippet}
  <div class="card">
    <label class="item">
      <input
        type="checkbox"
        aria-label="All"
        checked={lines.length > 0 && lines.length === usable.length}
        indeterminate={lines.length > 0 && lines.length < usable.length}
        onchange={({ currentTarget }) => (ticks = usable.map(() => currentTarget.checked))}
      >
      All
    </label>
    {#each usable as row, index (row.line)}
      <label class="item">
        <input type="checkbox" aria-label="{row.label}, line {row.line}" bind:checked={ticks[index]}>
        <div class="grow">
          <strong class="clip">{row.label}</strong>
          <span class="clip muted">{sitesOf(row)} · <bdi>{row.username || "No username"}</bdi></span>
          {#each [row.doubt, row.caveat] as remark, place (place)}
            {#if remark}
              <p class="remark">{sentence(remark)}</p>
            {/if}
          {/each}
        </div>
        {#if row.hasTotp}
          <span class="pill">One-time code</span>
        {/if}
      </label>
    {/each}
  </div>
</Section>

{#if skipped.length > 0}
  <Section title="Cannot be imported">
    <ul class="card">
      {#each skipped as { line, label, problem } (line)}
        <li class="item">
          <div class="grow">
            <strong class="clip">{label}</strong>
            <p class="muted">Line {line}: {problem}</p>
          </div>
        </li>
      {/each}
    </ul>
  </Section>
{/if}

<style>
.remark {
  color: var(--warn);
}
</style>

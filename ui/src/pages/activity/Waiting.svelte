<!-- Dialogs on Windows and macOS cannot scroll, so this is where a long list can be read in full. -->
<script lang="ts">
import type { Prompt } from "../../bindings.ts";
import { count } from "../../format.ts";
import { perform } from "../../session.svelte.ts";

const { prompt }: { prompt: Prompt } = $props();
let open = $state(false);
</script>

<section class="card" aria-label="Waiting request">
  <div class="item">
    <strong class="grow">{prompt.title}</strong>
    {#if prompt.quoted.length > 0}
      <button type="button" aria-expanded={open} onclick={() => (open = !open)}>
        {open ? "Hide" : "Read"} {count(prompt.quoted.length, "line")}
      </button>
    {/if}
    {#if prompt.uninstall}
      <span class="muted">Answer in the browser</span>
    {:else}
      <button type="button" class="primary" onclick={() => perform({ do: "showPrompt" })}>Answer…</button>
    {/if}
  </div>
  {#if open && prompt.quoted.length > 0}
    <textarea readonly rows="8" aria-label="Quoted text" value={prompt.quoted.join("\n")}></textarea>
  {/if}
</section>

<style>
section {
  overflow: hidden;
  border-color: var(--warn);
  background: var(--warn-soft);
}

textarea {
  display: block;
  width: 100%;
  padding: 8px 16px;
  border: 0;
  outline-offset: -2px;
  background: var(--card);
  color: inherit;
  font: 12px / 1.55 var(--mono);
  resize: none;
}
</style>

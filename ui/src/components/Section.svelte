<script lang="ts">
import type { Snippet } from "svelte";

const { title, hint, actions, children }: { title: string; hint?: string; actions?: Snippet; children: Snippet } =
  $props();
const id = $props.id();
</script>

<section class="stack" aria-labelledby={id}>
  <div class="row">
    <div class="grow">
      <h2 {id}>{title}</h2>
      {#if hint}
        <p class="muted">{hint}</p>
      {/if}
    </div>
    {@render actions?.()}
  </div>
  {@render children()}
</section>

<script lang="ts">
import type { Snippet } from "svelte";

interface Props {
  title: string;
  lead: string;
  actions?: Snippet;
  /** The page fills the window and scrolls its own list. */
  fill?: boolean;
  children: Snippet;
}

const { title, lead, actions, fill = false, children }: Props = $props();
</script>

<main class={["grow", { fill }]} aria-labelledby="page-title">
  <header class="row">
    <div class="grow">
      <h1 id="page-title">{title}</h1>
      <p class="muted">{lead}</p>
    </div>
    {@render actions?.()}
  </header>
  {@render children()}
</main>

<style>
main {
  display: flex;
  flex-direction: column;
  gap: 22px;
  padding: 22px max(24px, (100% - 1104px) / 2) 24px;
  overflow-y: auto;
}

.fill {
  gap: 12px;
  padding-inline: 24px;
}
</style>

<script lang="ts">
import type { Snippet } from "svelte";
import Icon, { type IconName } from "./Icon.svelte";

const { icon, title, text, children }: { icon: IconName; title: string; text: string; children?: Snippet } = $props();
</script>

<div class="empty stack">
  <span class="badge"><Icon name={icon} size={24} /></span>
  <strong>{title}</strong>
  <p class="muted">{text}</p>
  {@render children?.()}
</div>

<style>
.empty {
  align-items: center;
  max-width: 440px;
  margin: auto;
  padding: 28px 16px;
  text-align: center;
}

.badge {
  display: flex;
  padding: 12px;
  border-radius: 50%;
  background: var(--accent-soft);
  color: var(--accent-text);
}

p {
  margin-top: -6px;
}
</style>

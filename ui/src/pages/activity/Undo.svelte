<script lang="ts">
import type { AuditRow } from "../../bindings.ts";

/** A row of the list is one stop for the keyboard, which reaches this button in the details instead. */
const { row, inList = false, onundo }: { row: AuditRow; inList?: boolean; onundo: (row: AuditRow) => void } = $props();
const verb = $derived(row.operation === "bookmarks" ? "Undo" : "Reopen");

function onclick(event: MouseEvent): void {
  event.stopPropagation();
  onundo(row);
}
</script>

{#if typeof row.undo === "number"}
  <button type="button" tabindex={inList ? -1 : 0} {onclick}>{verb}</button>
{/if}

<style>
button {
  height: 24px;
  padding: 0 10px;
  color: var(--accent-text);
  font-size: 12px;
}
</style>

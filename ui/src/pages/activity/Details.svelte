<script lang="ts">
import type { AuditRow } from "../../bindings.ts";
import Icon from "../../components/Icon.svelte";
import { count, duration, fullTime } from "../../format.ts";
import Undo from "./Undo.svelte";

const { row, onundo, onclose }: { row: AuditRow; onundo: (row: AuditRow) => void; onclose: () => void } = $props();

const facts = $derived(
  Object.entries({
    Time: fullTime(row.at),
    Client: row.client,
    Operation: row.operation,
    Outcome: row.outcome,
    Site: row.site,
    Browser: row.browser && (row.tabId === null ? row.browser : `${row.browser}, tab ${row.tabId}`),
    Decision: row.decision,
    Took: row.durationMs > 0 && `${duration(row.durationMs)}, ${count(row.resultBytes, "byte")}`,
  }).filter(([, value]) => value),
);
</script>

<section aria-label="Details">
  <div class="row">
    <h2 class="grow">{row.summary}</h2>
    <Undo {row} {onundo} />
    <button type="button" class="quiet" aria-label="Close details" onclick={onclose}><Icon name="close" /></button>
  </div>
  <dl>
    {#each facts as [name, value] (name)}
      <div>
        <dt class="muted">{name}</dt>
        <dd>{value}</dd>
      </div>
    {/each}
  </dl>
</section>

<style>
section {
  flex: none;
  max-height: 55%;
  padding: 6px 6px 12px 16px;
  overflow-y: auto;
  border-top: 1px solid var(--edge);
  background: var(--sunken);
}

h2,
dd {
  overflow: hidden;
}

dl {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(160px, 1fr));
  gap: 6px 12px;
  font-size: 13px;
}

dt {
  font-size: 12px;
}
</style>

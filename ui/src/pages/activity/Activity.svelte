<script lang="ts">
import { untrack } from "svelte";
import { backend } from "../../backend.ts";
import type { AuditQuery, AuditRow, ExportFormat, Overview } from "../../bindings.ts";
import Empty from "../../components/Empty.svelte";
import Page from "../../components/Page.svelte";
import { count } from "../../format.ts";
import { announce, attempt, perform, session } from "../../session.svelte.ts";
import MarkedTab from "../browsers/MarkedTab.svelte";
import SaveFlow from "../flows/SaveFlow.svelte";
import Chart from "./Chart.svelte";
import Details from "./Details.svelte";
import Filters from "./Filters.svelte";
import { Log } from "./log.svelte.ts";
import Rows from "./Rows.svelte";
import Waiting from "./Waiting.svelte";

const { overview }: { overview: Overview } = $props();
const stuck = $derived(overview.markedTabs.findLast((tab) => tab.needsRecovery));

const log = new Log();
let filter = $state.raw<AuditQuery>({});
let chosen = $state.raw<AuditRow>();
/** Rows hold still while the person has scrolled away from the newest, or points at one that can be undone. */
let live = $state(true);
let shownAt = $state(0);
let list = $state<Rows>();
let savingFlow = $state(false);

const paired = $derived(overview.browsers.length + overview.scriptcats.length > 0);
const filtered = $derived(Object.values(filter).some(Boolean));
const selected = $derived(chosen && (log.rows?.find((row) => row.id === chosen?.id) ?? chosen));

function showNewest(): void {
  shownAt = session.activity;
  log.showNewest(filter);
}

$effect(() => {
  void filter;
  untrack(() => {
    list?.scrollToTop();
    showNewest();
  });
});
$effect(() => {
  if (live && shownAt !== session.activity) untrack(showNewest);
});

async function save(format: ExportFormat): Promise<void> {
  const rows = await attempt(backend.exportAudit(filter, format));
  if (typeof rows === "number") announce(`Exported ${count(rows, "row")}.`);
}

async function undo(row: AuditRow): Promise<void> {
  if (typeof row.undo !== "number" || !(await perform({ do: "undo", id: row.undo }))) return;
  announce(row.operation === "bookmarks" ? "Restored the bookmarks." : "Reopened.");
  // Rows that are holding still would go on offering it.
  const undone = { ...row, undo: undefined };
  log.rows = log.rows?.map((other) => (other.id === row.id ? undone : other));
  if (chosen?.id === row.id) chosen = undone;
}

function closeDetails(): void {
  chosen = undefined;
  list?.focus();
}
</script>

<Page title="Activity" lead="What agents do, as it happens." fill>
  {#snippet actions()}
    <button type="button" disabled={!log.rows?.length} onclick={() => (savingFlow = true)}>Save as flow</button>
    <button type="button" disabled={!log.rows?.length} onclick={() => save("csv")}>Export CSV</button>
    <button type="button" disabled={!log.rows?.length} onclick={() => save("jsonl")}>Export JSON Lines</button>
  {/snippet}
  {#if overview.prompts[0]}
    <Waiting prompt={overview.prompts[0]} />
  {:else if stuck}
    <MarkedTab tab={stuck} />
  {:else}
    <Chart />
  {/if}
  <Filters bind:filter />
  <div class="log card">
    {#if log.rows?.length}
      <Rows
        bind:this={list}
        bind:selected={() => selected, (row) => (chosen = row)}
        bind:live
        rows={log.rows}
        complete={log.complete}
        onend={() => log.showOlder()}
        onundo={undo}
      />
      {#if !live && shownAt !== session.activity}
        <button type="button" class="news primary" onclick={() => list?.scrollToTop()}>Show new activity</button>
      {/if}
      {#if selected}
        <Details row={selected} onundo={undo} onclose={closeDetails} />
      {/if}
    {:else if log.rows && filtered}
      <Empty icon="search" title="Nothing matches" text="Search looks for words that begin with what you typed.">
        <button type="button" onclick={() => (filter = {})}>Clear filters</button>
      </Empty>
    {:else if log.rows}
      <Empty icon="activity" title="No activity yet" text="Ask your AI client to open a site. Each step appears here.">
        <button type="button" onclick={() => (session.page = paired ? "clients" : "pair")}>
          {paired ? "Connect a client" : "Pair a browser"}
        </button>
      </Empty>
    {/if}
  </div>
</Page>

{#if savingFlow}
  <SaveFlow from={selected} onclose={() => (savingFlow = false)} />
{/if}

<style>
.log {
  position: relative;
  display: flex;
  flex: 1;
  flex-direction: column;
  min-height: 200px;
  overflow: hidden;
}

.news {
  position: absolute;
  top: 2px;
  left: 50%;
  border-radius: 16px;
  translate: -50%;
}
</style>

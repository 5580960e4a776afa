<!-- Draws only the rows in view, so its cost does not grow with the log. -->
<script lang="ts">
import { untrack } from "svelte";
import type { AuditRow } from "../../bindings.ts";
import { nowByMinute } from "../../clock.ts";
import { clockTime, dayAndTime } from "../../format.ts";
import Outcome from "./Outcome.svelte";
import Undo from "./Undo.svelte";

interface Props {
  rows: AuditRow[];
  complete: boolean;
  selected: AuditRow | undefined;
  /** New rows may push these down. */
  live: boolean;
  /** The view is near the last row. */
  onend: () => void;
  onundo: (row: AuditRow) => void;
}

let { rows, complete, selected = $bindable(), live = $bindable(), onend, onundo }: Props = $props();

const ROW_HEIGHT = 34;
const SPARE_ROWS = 8;
const LOAD_AHEAD = 100;

let viewport: HTMLElement;
let height = $state(0);
let scrollTop = $state(0);
/** What the row under the pointer offers to undo. */
let aimedAt = $state<number>();
const perScreen = $derived(Math.ceil(height / ROW_HEIGHT));
const first = $derived(Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS));
const drawn = $derived(rows.slice(first, first + perScreen + 2 * SPARE_ROWS));
const midnight = $derived(new Date(nowByMinute()).setHours(0, 0, 0, 0));

$effect(() => {
  live = scrollTop < ROW_HEIGHT / 2 && (aimedAt === undefined || !rows.some((row) => row.undo === aimedAt));
});
$effect(() => {
  if (first + perScreen + LOAD_AHEAD > rows.length) onend();
});
// The details take their room from the list, and must not cover the row that they describe.
$effect(() => {
  if (height > 0) untrack(() => reveal(rows.findIndex((row) => row.id === selected?.id)));
});

export function scrollToTop(): void {
  viewport.scrollTop = scrollTop = 0;
}

export function focus(): void {
  viewport.focus();
}

function onkeydown(event: KeyboardEvent): void {
  if (event.key === "Escape") selected = undefined;
  const page = perScreen - 1;
  const move = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity }[event.key];
  if (move === undefined) return;
  event.preventDefault();
  const current = selected ? rows.findIndex((row) => row.id === selected?.id) : Math.ceil(scrollTop / ROW_HEIGHT) - 1;
  const index = Math.max(0, Math.min(rows.length - 1, current + move));
  selected = rows[index];
  reveal(index);
}

function reveal(index: number): void {
  if (index < 0) return;
  const top = index * ROW_HEIGHT;
  viewport.scrollTop = scrollTop = Math.max(Math.min(scrollTop, top), top + ROW_HEIGHT - height);
}
</script>

<div class="head line muted" aria-hidden="true">
  <span>Time</span><span>Client</span><span>What happened</span><span class="site">Site</span><span>Outcome</span>
</div>
<div
  class="viewport"
  role="listbox"
  aria-label="Activity, newest first"
  aria-activedescendant={selected && `row-${selected.id}`}
  tabindex="0"
  bind:this={viewport}
  bind:clientHeight={height}
  onscroll={() => (scrollTop = viewport.scrollTop)}
  {onkeydown}
>
  <div class="rows" style:height="{rows.length * ROW_HEIGHT}px" style:padding-top="{first * ROW_HEIGHT}px">
    {#each drawn as row, index (row.id)}
      <!-- svelte-ignore a11y_click_events_have_key_events, a11y_interactive_supports_focus (the list takes the keys) -->
      <!-- biome-ignore lint/a11y/useFocusableInteractive lint/a11y/useKeyWithClickEvents: the list takes the keys -->
      <div
        id="row-{row.id}"
        class="line"
        role="option"
        aria-selected={row.id === selected?.id}
        aria-posinset={first + index + 1}
        aria-setsize={complete ? rows.length : -1}
        style:height="{ROW_HEIGHT}px"
        onpointermove={() => (aimedAt = row.undo ?? undefined)}
        onpointerleave={() => (aimedAt = undefined)}
        onclick={() => (selected = row.id === selected?.id ? undefined : row)}
      >
        <span class="clip muted">{row.at < midnight ? dayAndTime(row.at) : clockTime(row.at)}</span>
        <span class="clip">{row.client}</span>
        <span class="row">
          <span class="clip" title={row.summary}>{row.summary}</span>
          <Undo {row} {onundo} inList />
        </span>
        <span class="clip start muted site"><bdi dir="ltr">{row.site}</bdi></span>
        <Outcome code={row.outcome} />
      </div>
    {/each}
  </div>
</div>

<style>
.viewport {
  flex: 1;
  min-height: 68px;
  overflow-y: auto;
  overflow-anchor: none;
  outline-offset: -2px;
  contain: strict;
}

.line {
  display: grid;
  grid-template-columns: 112px minmax(0, 1fr) minmax(0, 3fr) minmax(0, 1.2fr) 100px;
  gap: 12px;
  align-items: center;
  padding: 0 16px;
  border-bottom: 1px solid var(--line);
  font-size: 13px;
  cursor: default;
}

.head {
  flex: none;
  height: 30px;
  background: var(--sunken);
  font-size: 12px;
}

.rows .line:hover {
  background: var(--sunken);
}

.rows .line[aria-selected="true"] {
  background: var(--accent-soft);
}

@media (width < 880px) {
  .line {
    grid-template-columns: 112px minmax(0, 1fr) minmax(0, 2.6fr) 104px;
  }

  .site {
    display: none;
  }
}
</style>

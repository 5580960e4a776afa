<script lang="ts">
import { backend } from "../../backend.ts";
import { nowByMinute } from "../../clock.ts";
import { count, DAY, dayAndTime, HOUR, MINUTE } from "../../format.ts";
import { attempt } from "../../session.svelte.ts";
import { onActivity } from "./paced.svelte.ts";

const BARS = 60;
const spans = [
  { label: "Last hour", step: HOUR / BARS },
  { label: "Last day", step: DAY / BARS },
  { label: "Last 30 days", step: (30 * DAY) / BARS },
];

let step = $state(MINUTE);
let chart = $state.raw({ from: 0, step: MINUTE, calls: [] as number[] });
const startOf = (now: number): number => (Math.floor(now / step) + 1 - BARS) * step;
const from = $derived(startOf(nowByMinute()));
const total = $derived(chart.calls.reduce((sum, calls) => sum + calls, 0));
const peak = $derived(Math.max(1, ...chart.calls));

async function refresh(): Promise<void> {
  const asked = { from: startOf(Date.now()), step };
  const calls = await attempt(backend.auditChart(asked.from, asked.step, BARS));
  if (calls && asked.step === step) chart = { ...asked, calls };
}

onActivity(refresh, 1000);
$effect(() => {
  if (chart.calls.length > 0 && (from > chart.from || step !== chart.step)) refresh();
});
</script>

<div class="chart card row">
  <div class="total">
    <strong>{count(total, "event")}</strong>
    <select aria-label="Period of the chart" bind:value={step}>
      {#each spans as span (span.step)}
        <option value={span.step}>{span.label}</option>
      {/each}
    </select>
  </div>
  <div class="bars grow" role="img" aria-label="Calls and other events over time, {total} in all">
    {#each chart.calls as calls, index}
      <div
        class={{ none: calls === 0 }}
        style:height="{(100 * calls) / peak}%"
        title="{dayAndTime(chart.from + index * chart.step)}: {count(calls, "event")}"
      ></div>
    {/each}
  </div>
</div>

<style>
.chart {
  gap: 20px;
  padding: 10px 16px;
}

.total {
  min-width: 110px;
}

strong {
  display: block;
  font-size: 17px;
}

select {
  height: 22px;
  padding-left: 0;
  border: 0;
  color: var(--muted);
}

.bars {
  display: flex;
  gap: 2px;
  align-items: end;
  height: 44px;
}

.bars div {
  flex: 1;
  min-height: 3px;
  border-radius: 2px;
  background: var(--accent);
}

.bars .none {
  background: var(--line);
}

@media (height < 600px) {
  .chart {
    display: none;
  }
}
</style>

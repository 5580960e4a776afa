<script lang="ts">
import type { Overview } from "../bindings.ts";
import Copy from "../components/Copy.svelte";
import Page from "../components/Page.svelte";
import Section from "../components/Section.svelte";
import StartAtLogin from "../components/StartAtLogin.svelte";
import { count } from "../format.ts";
import { announce, perform } from "../session.svelte.ts";
import Checks from "./Checks.svelte";

const { overview, startAtLogin }: { overview: Overview; startAtLogin: boolean } = $props();

// These run ahead of the daemon while a choice is pending, and fall back if it is not carried out.
const retention = $derived(overview.retentionDays);
let days = $derived(retention);
let starts = $derived(startAtLogin);
const periods = $derived([...new Set([1, 7, 30, 90, 365, retention])].sort((a, b) => a - b));

async function setStarts(enabled: boolean): Promise<void> {
  starts = enabled;
  if (!(await perform({ do: "setStartAtLogin", enabled }))) starts = startAtLogin;
}

async function setDays(): Promise<void> {
  const title = `Keep activity for ${count(days, "day")}?`;
  const question = { title, body: "Everything older is deleted for good.", verb: "Delete older activity" };
  if (!(await perform({ do: "setRetention", days }, days < retention ? question : undefined))) days = retention;
}

async function clear(): Promise<void> {
  const body = "The whole log is deleted for good. You can export it first, from Activity.";
  if (await perform({ do: "clearAudit" }, { title: "Clear all activity?", body, verb: "Clear" })) {
    announce("Cleared the activity log.");
  }
}
</script>

<Page title="Settings" lead="sctl {overview.version}, listening on {overview.listenAddress}.">
  {#snippet actions()}
    <button type="button" onclick={() => perform({ do: "quit" })}>Quit sctl</button>
  {/snippet}
  <Section title="General">
    <div class="card">
      <StartAtLogin bind:checked={() => starts, setStarts} />
      <div class="item">
        <p class="grow">
          <strong id="retention">Keep activity for</strong><br>
          <span class="muted">The log holds no page content, typed text or cookies.</span>
        </p>
        <select aria-labelledby="retention" bind:value={days} onchange={setDays}>
          {#each periods as period (period)}
            <option value={period}>{count(period, "day")}</option>
          {/each}
        </select>
        <button type="button" class="danger" onclick={clear}>Clear activity</button>
      </div>
      <div class="item">
        <p class="grow">
          <strong>Data directory</strong><br>
          <code class="muted">{overview.dataDir}</code>
        </p>
        <Copy text={overview.dataDir} what="data directory’s path" />
        <button type="button" onclick={() => perform({ do: "openDataFolder" })}>Open folder</button>
      </div>
    </div>
  </Section>
  <Checks />
</Page>

<script lang="ts">
import logo from "../../../icons/app.svg";
import type { Overview, Status } from "../bindings.ts";
import { count } from "../format.ts";
import { perform, session } from "../session.svelte.ts";
import { statuses } from "../statuses.ts";
import Icon from "./Icon.svelte";

const { overview, status }: { overview: Overview; status: Status } = $props();

const pages = [
  ["activity", "Activity"],
  ["flows", "Flows"],
  ["browsers", "Browsers"],
  ["clients", "Clients"],
  ["endpoints", "Endpoints"],
  ["permissions", "Permissions"],
  ["logins", "Logins"],
  ["settings", "Settings"],
] as const;

const current = $derived(session.page === "pair" ? "browsers" : session.page);
const online = $derived([...overview.browsers, ...overview.scriptcats].filter(({ info }) => info.online).length);
const inScriptCat = $derived(overview.scriptcats.flatMap(({ waiting }) => waiting).length);
const summary = $derived(`${count(online, "browser")}, ${count(overview.clients.length, "client")}`);
</script>

<aside>
  <div class="brand row"><img src={logo} alt="" width="28" height="28"> sctl</div>
  <nav class="grow" aria-label="Pages">
    {#each pages as [page, label] (page)}
      <button type="button" aria-current={page === current ? "page" : undefined} onclick={() => (session.page = page)}>
        <Icon name={page} size={18} />
        {label}
      </button>
    {/each}
  </nav>
  {#if overview.prompts.length > 0}
    <button type="button" class="warn" onclick={() => perform({ do: "showPrompt" })}>
      {count(overview.prompts.length, "request")} waiting
    </button>
  {/if}
  {#if inScriptCat > 0}
    <button type="button" class="warn" onclick={() => (session.page = "browsers")}>
      {inScriptCat} waiting in ScriptCat
    </button>
  {/if}
  <div class="card stack">
    <div role="status">
      <strong class="row">
        <img src={statuses[status].icon} alt="" width="16" height="16">
        {statuses[status].label}
      </strong>
      <p class="muted">{summary}</p>
    </div>
    <button
      type="button"
      class={{ primary: overview.paused }}
      onclick={() => perform({ do: "setPaused", paused: !overview.paused })}
    >
      <Icon name={overview.paused ? "play" : "pause"} />
      {overview.paused ? "Resume agents" : "Pause agents"}
    </button>
  </div>
</aside>

<style>
aside {
  display: flex;
  flex: none;
  flex-direction: column;
  gap: 10px;
  width: 204px;
  padding: 16px 12px 12px;
  border-right: 1px solid var(--line);
  background: var(--side);
}

.brand {
  padding: 4px 8px 8px;
  font-size: 18px;
  font-weight: 700;
}

nav button {
  display: flex;
  gap: 10px;
  justify-content: start;
  width: 100%;
  height: 36px;
  margin-bottom: 2px;
  border: 0;
  background: none;
}

nav button:hover {
  background: var(--line);
}

nav button[aria-current] {
  background: var(--accent);
  color: #ffffff;
}

.card {
  padding: 12px;
}
</style>

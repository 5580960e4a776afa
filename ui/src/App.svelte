<script lang="ts">
import type { AppState } from "./bindings.ts";
import Confirm from "./components/Confirm.svelte";
import Notice from "./components/Notice.svelte";
import Sidebar from "./components/Sidebar.svelte";
import Activity from "./pages/activity/Activity.svelte";
import Browsers from "./pages/browsers/Browsers.svelte";
import Pair from "./pages/browsers/Pair.svelte";
import Clients from "./pages/clients/Clients.svelte";
import Endpoints from "./pages/endpoints/Endpoints.svelte";
import Flows from "./pages/flows/Flows.svelte";
import Logins from "./pages/logins/Logins.svelte";
import Permissions from "./pages/permissions/Permissions.svelte";
import Settings from "./pages/Settings.svelte";
import Setup from "./pages/Setup.svelte";
import { session } from "./session.svelte.ts";
</script>

{#snippet screen({ overview, status, grantPhrases, startAtLogin }: AppState)}
  {#if session.page === "setup"}
    <Setup {overview} />
  {:else}
    <Sidebar {overview} {status} />
    {#if session.page === "activity"}
      <Activity {overview} />
    {:else if session.page === "browsers"}
      <Browsers {overview} />
    {:else if session.page === "pair"}
      <Pair {overview} />
    {:else if session.page === "clients"}
      <Clients {overview} />
    {:else if session.page === "endpoints"}
      <Endpoints {overview} />
    {:else if session.page === "flows"}
      <Flows {overview} />
    {:else if session.page === "logins"}
      <Logins />
    {:else if session.page === "permissions"}
      <Permissions {overview} {grantPhrases} />
    {:else}
      <Settings {overview} {startAtLogin} />
    {/if}
  {/if}
{/snippet}

{#if session.state}
  {@render screen(session.state)}
{/if}
<Notice />
<Confirm />

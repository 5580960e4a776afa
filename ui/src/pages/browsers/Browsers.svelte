<script lang="ts">
import type { Overview } from "../../bindings.ts";
import Empty from "../../components/Empty.svelte";
import Icon from "../../components/Icon.svelte";
import Page from "../../components/Page.svelte";
import { session } from "../../session.svelte.ts";
import Browser from "./Browser.svelte";
import MarkedTab from "./MarkedTab.svelte";
import ScriptCat from "./ScriptCat.svelte";

const { overview }: { overview: Overview } = $props();
const anyPaired = $derived(overview.browsers.length + overview.scriptcats.length > 0);
</script>

{#snippet pair()}
  <button type="button" class="primary" onclick={() => (session.page = "pair")}>
    <Icon name="plus" />
    Pair a browser
  </button>
{/snippet}

<Page title="Browsers" lead="Where agents can work." actions={anyPaired ? pair : undefined}>
  {#each overview.markedTabs as tab (`${tab.marker.kind} ${tab.marker.browser} ${tab.marker.tabId}`)}
    <MarkedTab {tab} />
  {/each}
  {#each overview.browsers as browser (browser.info.id)}
    <Browser {browser} policy={overview.policy} />
  {/each}
  {#each overview.scriptcats as scriptcat (scriptcat.info.name)}
    <ScriptCat {scriptcat} />
  {/each}
  {#if !anyPaired}
    <Empty
      icon="browsers"
      title="No browser is paired"
      text="Load the sctl Browser extension, and pair it with a click."
    >
      {@render pair()}
    </Empty>
  {/if}
</Page>

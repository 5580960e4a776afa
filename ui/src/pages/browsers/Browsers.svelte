<script lang="ts">
import type { Overview } from "../../bindings.ts";
import Empty from "../../components/Empty.svelte";
import Icon from "../../components/Icon.svelte";
import Page from "../../components/Page.svelte";
import { session } from "../../session.svelte.ts";
import Browser from "./Browser.svelte";

const { overview }: { overview: Overview } = $props();
</script>

{#snippet pair()}
  <button type="button" class="primary" onclick={() => (session.page = "pair")}>
    <Icon name="plus" />
    Pair a browser
  </button>
{/snippet}

<Page title="Browsers" lead="Where agents can work." actions={overview.browsers.length > 0 ? pair : undefined}>
  {#each overview.browsers as browser (browser.info.id)}
    <Browser {browser} policy={overview.policy} />
  {:else}
    <Empty
      icon="browsers"
      title="No browser is paired"
      text="Load the sctl Browser extension, and pair it with a click."
    >
      {@render pair()}
    </Empty>
  {/each}
</Page>

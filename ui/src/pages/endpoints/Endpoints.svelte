<script lang="ts">
import type { Overview } from "../../bindings.ts";
import Empty from "../../components/Empty.svelte";
import Page from "../../components/Page.svelte";
import { session } from "../../session.svelte.ts";
import Endpoint from "./Endpoint.svelte";

const { overview }: { overview: Overview } = $props();
</script>

<Page title="Endpoints" lead="Let a Playwright or Puppeteer script drive a browser, signed in as you.">
  {#each overview.browsers.filter(({ info }) => !info.managed) as browser (browser.info.id)}
    <Endpoint {browser} paused={overview.paused} />
  {:else}
    <Empty icon="endpoints" title="No browser is paired" text="A script needs a paired browser to work in.">
      <button type="button" class="primary" onclick={() => (session.page = "pair")}>Pair a browser</button>
    </Empty>
  {/each}
</Page>

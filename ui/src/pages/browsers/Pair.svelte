<script lang="ts">
import type { Overview } from "../../bindings.ts";
import Page from "../../components/Page.svelte";
import { announce, session } from "../../session.svelte.ts";
import Pairing from "./Pairing.svelte";

const { overview }: { overview: Overview } = $props();

function onpaired(name: string): void {
  announce(`Paired ${name}.`);
  session.page = "browsers";
}
</script>

<Page title="Pair a browser" lead="Each browser profile is paired once, and reconnects by itself from then on.">
  {#snippet actions()}
    <button type="button" onclick={() => (session.page = "browsers")}>Cancel</button>
  {/snippet}
  <Pairing {overview} {onpaired} />
</Page>

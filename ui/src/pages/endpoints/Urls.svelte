<script lang="ts">
import { onMount } from "svelte";
import { backend } from "../../backend.ts";
import type { EndpointUrls } from "../../bindings.ts";
import Copy from "../../components/Copy.svelte";
import { attempt } from "../../session.svelte.ts";
import { libraries, masked } from "./snippets.ts";

const { browserId }: { browserId: string } = $props();

let urls = $state.raw<EndpointUrls>();
let shown = $state(false);

onMount(async () => {
  urls = await attempt(backend.endpointUrls(browserId));
});
</script>

{#if urls}
  {#each libraries(urls) as { name, url, snippet } (name)}
    <div class="item wrap">
      <strong>{name}</strong>
      <code class={["grow", "well", { clip: !shown }]}>{shown ? url : masked(url)}</code>
      <Copy text={url} what="{name} URL" label="URL" />
      <Copy text={snippet} what="{name} script" label="Script" />
    </div>
  {/each}
  <div class="item">
    <p class="grow muted">Treat these like a password. What you copy holds the secret, shown or not.</p>
    <button type="button" onclick={() => (shown = !shown)}>{shown ? "Hide the secret" : "Show the secret"}</button>
  </div>
{/if}

<style>
strong {
  flex: none;
  min-width: 6.5em;
}

code {
  overflow-wrap: anywhere;
}
</style>

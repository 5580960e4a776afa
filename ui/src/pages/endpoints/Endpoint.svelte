<script lang="ts">
import type { BrowserView } from "../../bindings.ts";
import { nowBySecond } from "../../clock.ts";
import { count, MINUTE } from "../../format.ts";
import { perform } from "../../session.svelte.ts";
import Script from "./Script.svelte";
import Urls from "./Urls.svelte";

const { browser, paused }: { browser: BrowserView; paused: boolean } = $props();
const { id: browserId, name, online } = $derived(browser.info);
const endpoint = $derived(browser.endpoint);
const expiresAt = $derived(endpoint?.expiresAt);

function timeLeft(end: number): string {
  const left = Math.max(0, end - nowBySecond());
  return left > MINUTE ? count(Math.round(left / MINUTE), "minute") : count(Math.ceil(left / 1000), "second");
}
</script>

<section class="card" aria-label={name}>
  <div class="item">
    <div class="grow">
      <div class="row">
        <h2 class="clip" title={name}>{name}</h2>
        {#if endpoint?.script}
          <span class="pill warn">Script connected</span>
        {:else if endpoint}
          <span class="pill good">Open</span>
        {/if}
        {#if !online}
          <span class="pill">Offline</span>
        {/if}
      </div>
      <p class="muted">
        {#if endpoint}
          Opened by <bdi>{endpoint.openedBy === null ? "you" : `“${endpoint.openedBy}”`}</bdi> ·
          {endpoint.script
            ? "does not expire while a script is connected"
            : `expires in ${timeLeft(endpoint.expiresAt)} unless a script connects`}
        {:else if paused}
          No endpoint. Resume agents to create one.
        {:else if online}
          No endpoint. Whoever has its URL controls every tab but those of sites with a rule.
        {:else}
          No endpoint. Start this browser to create one.
        {/if}
      </p>
    </div>
    {#if endpoint}
      <button
        type="button"
        class="danger"
        aria-label="Close the endpoint of {name}"
        onclick={() => perform({ do: "closeEndpoint", browserId })}
      >
        Close
      </button>
    {:else}
      <button
        type="button"
        class="primary"
        aria-label="Create an endpoint for {name}"
        disabled={paused || !online}
        onclick={() => perform({ do: "openEndpoint", browserId })}
      >
        Create
      </button>
    {/if}
  </div>
  {#if endpoint}
    <!-- An endpoint that replaces another has another expiry, and its secret starts out hidden too. -->
    {#key expiresAt}
      <Urls {browserId} />
    {/key}
  {/if}
  {#if endpoint?.script}
    <Script {browserId} script={endpoint.script} />
  {/if}
</section>

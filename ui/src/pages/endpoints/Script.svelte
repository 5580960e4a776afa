<script lang="ts">
import type { EndpointScript } from "../../bindings.ts";
import { ago, clockTime, count } from "../../format.ts";
import { perform } from "../../session.svelte.ts";

const { browserId, script }: { browserId: string; script: EndpointScript } = $props();
const { tabs, commandsPerSecond, latestMethods } = $derived(script.activity);
</script>

<div class="item">
  <div class="grow">
    <strong class="clip">{script.name ?? "A script"}</strong>
    <p class="muted">
      Connected at {clockTime(script.since)} ({ago(script.since)}) · {count(tabs.length, "tab")} ·
      {count(commandsPerSecond, "command")} a second
    </p>
  </div>
  <button type="button" class="danger" onclick={() => perform({ do: "disconnectScript", browserId })}>
    Disconnect
  </button>
</div>
<div class="item lists">
  <div class="grow">
    <h3>Its tabs</h3>
    <ul aria-label="Its tabs">
      {#each tabs as { tabId, title, site } (tabId)}
        <li class="row">
          <span class="clip" {title}>{title || "Untitled"}</span>
          <span class="site muted clip start"><bdi dir="ltr">{site ?? "No site"}</bdi></span>
        </li>
      {:else}
        <li class="muted">None yet</li>
      {/each}
    </ul>
  </div>
  <div class="methods">
    <h3>Latest commands</h3>
    <ul aria-label="Latest commands">
      {#each latestMethods as method (method)}
        <li><code class="clip">{method}</code></li>
      {:else}
        <li class="muted">None yet</li>
      {/each}
    </ul>
  </div>
</div>

<style>
.lists {
  gap: 24px;
  align-items: start;
}

h3 {
  margin-bottom: 4px;
  font-size: inherit;
}

li {
  line-height: 22px;
}

.site {
  flex: none;
  max-width: 45%;
}

.methods {
  flex: none;
  width: 40%;
  min-width: 0;
}
</style>

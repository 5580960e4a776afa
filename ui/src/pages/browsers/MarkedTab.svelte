<script lang="ts">
import type { MarkedTab } from "../../bindings.ts";
import { ago } from "../../format.ts";
import { perform } from "../../session.svelte.ts";

const { tab }: { tab: MarkedTab } = $props();
const { kind, browser: browserId, tabId, origins, since } = $derived(tab.marker);
const site = $derived(origins.map((origin) => origin.replace(/^https:\/\//, "")).join(", "));

const { heading, text } = $derived.by(() => {
  if (kind === "gate" && tab.needsRecovery) {
    return {
      heading: "All agents are blocked",
      text: "sctl could not confirm that a password has left this sign-in tab. Closing the tab lets agents work again.",
    };
  }
  if (kind === "gate") return { heading: "Signing in", text: "Agents wait until the form has been sent." };
  if (tab.needsRecovery) {
    return {
      heading: "A tab is shut to agents",
      text: "sctl restarted while this tab held a secret, and can no longer hide it. Close the tab to clear this.",
    };
  }
  return {
    heading: "A tab holds a secret",
    text: "Agents see it redacted, without pictures or scripts. This ends by itself on a page that is free of it.",
  };
});

function lift(): void {
  const body =
    "Agents can then take pictures of this tab, run scripts in it and go back in its history. They can read any " +
    "password or code that is still there.";
  perform({ do: "liftTaint", browserId, tabId }, { title: "Lift the protection?", body, verb: "Lift" });
}

function recover(): void {
  const body = "Anything unsaved in that tab is lost. If you have closed it already, sctl only checks that it is gone.";
  perform({ do: "recoverTab", browserId, tabId }, { title: "Close the sign-in tab?", body, verb: "Close tab" });
}
</script>

<section class={["card item wrap", { urgent: tab.needsRecovery }]} aria-label="{heading}: tab {tabId}">
  <div class="grow">
    <h2>{heading}</h2>
    <p>{text}</p>
    <p class="muted where"><bdi dir="ltr">{site}</bdi> · {tab.browserName} · {ago(since)}</p>
    {#if !tab.online}
      <p class="muted">Start that browser, so that sctl can ask it about the tab.</p>
    {/if}
  </div>
  <div class="row">
    <button type="button" disabled={!tab.online} onclick={() => perform({ do: "showTab", browserId, tabId })}>
      Show tab
    </button>
    {#if kind === "taint"}
      <button type="button" disabled={!tab.online} onclick={lift}>Lift…</button>
    {/if}
    {#if tab.needsRecovery}
      <button type="button" class="primary" onclick={recover}>Close and recover…</button>
    {/if}
  </div>
</section>

<style>
section > .grow {
  min-width: 320px;
}

.urgent {
  border-color: var(--warn);
  background: var(--warn-soft);
}

.where {
  overflow-wrap: anywhere;
}
</style>

<script lang="ts" module>
// Commands run side by side, but leaving this view and coming straight back must end with pairing open.
let lastSwitch = Promise.resolve(true);

function switchPairing(action: "openPairing" | "closePairing"): void {
  lastSwitch = lastSwitch.then(() => perform({ do: action }));
}
</script>

<script lang="ts">
import { onMount, untrack } from "svelte";
import type { BrowserInfo, Overview } from "../../bindings.ts";
import { nowBySecond } from "../../clock.ts";
import Copy from "../../components/Copy.svelte";
import Icon from "../../components/Icon.svelte";
import { product } from "../../format.ts";
import { perform } from "../../session.svelte.ts";

const { overview, onpaired }: { overview: Overview; onpaired: (name: string) => void } = $props();

const known = untrack(() => new Map(overview.browsers.map(({ info }) => [info.id, info.connectedAt])));
let accepted = $state(false);
// A browser that lost its key is paired again under its old ID.
const isNew = ({ id, online, connectedAt }: BrowserInfo): boolean =>
  !known.has(id) || (accepted && online && connectedAt !== known.get(id));
const knownScriptCats = untrack(() => overview.scriptcats.map(({ pairedAt }) => pairedAt));
const newScriptCat = $derived(overview.scriptcats.find(({ pairedAt }) => !knownScriptCats.includes(pairedAt)));
const arrived = $derived(
  (overview.browsers.find(({ info }) => !info.managed && isNew(info)) ?? newScriptCat)?.info.name,
);
const secondsLeft = $derived(Math.max(0, Math.ceil(((overview.pairing?.expiresAt ?? 0) - nowBySecond()) / 1000)));
const needsCode = $derived(secondsLeft === 0);

$effect(() => {
  if (arrived !== undefined) untrack(() => onpaired(arrived));
  else if (needsCode) switchPairing("openPairing");
});
onMount(() => () => switchPairing("closePairing"));
</script>

<ol class="card">
  <li class="item">
    <div class="stack grow">
      <p>
        <strong>Open your browser’s extensions page</strong><br>
        <span class="muted">In Chrome, Edge, Brave or Chromium. Switch on Developer mode there.</span>
      </p>
      <div class="row">
        <code class="well grow">chrome://extensions</code>
        <Copy text="chrome://extensions" what="address" />
      </div>
    </div>
  </li>
  <li class="item">
    <div class="stack grow">
      <strong>Press “Load unpacked” and choose this folder</strong>
      <div class="row">
        <code class="well grow">{overview.extensionDir}</code>
        <Copy text={overview.extensionDir} what="folder path" />
        <button type="button" onclick={() => perform({ do: "openExtensionFolder" })}>
          <Icon name="folder" />
          Open folder
        </button>
      </div>
    </div>
  </li>
  <li class="item">
    <div class="stack grow" aria-live="polite">
      <strong>Pair it</strong>
      {#each overview.pairing?.offers ?? [] as offer (offer.id)}
        <div class="offer found row">
          <Icon name="browsers" size={22} />
          <div class="grow">
            <strong class="clip">{offer.name}</strong>
            <span class="clip muted">{product(offer)}</span>
          </div>
          <button
            type="button"
            class="primary"
            aria-label="Pair {offer.name}"
            onclick={async () => (accepted = await perform({ do: "acceptOffer", id: offer.id }))}
          >
            Pair
          </button>
        </div>
      {:else}
        <p class="offer row muted">
          <Icon name="browsers" size={22} />
          Your browser will appear here once the extension is loaded.
        </p>
      {/each}
    </div>
  </li>
</ol>

<div class="card item">
  <p class="grow">
    <strong>Pairing ScriptCat, or an extension loaded from elsewhere?</strong><br>
    <span class="muted">
      Type this one-time code into the extension’s popup, or in ScriptCat under Tools, External Access, with the address
      ws://{overview.listenAddress}. Never give it to an AI model or another person.
    </span>
  </p>
  {#if overview.pairing}
    <div class="code">
      <code>{overview.pairing.code}</code>
      <p class="muted" role="timer">
        New code in {Math.floor(secondsLeft / 60)}:{String(secondsLeft % 60).padStart(2, "0")}
      </p>
    </div>
  {/if}
</div>

<style>
li {
  align-items: start;
  padding-block: 14px;
  counter-increment: step;
}

li::before {
  flex: none;
  width: 22px;
  border-radius: 50%;
  background: var(--accent-soft);
  color: var(--accent-text);
  font-size: 12px;
  font-weight: 650;
  line-height: 22px;
  text-align: center;
  content: counter(step);
}

.offer {
  gap: 12px;
  min-height: 58px;
  padding: 8px 14px;
  border: 1px dashed var(--edge);
  border-radius: 8px;
}

.found {
  border: 1px solid var(--accent);
  background: var(--accent-soft);
}

.code {
  flex: none;
  font-variant-numeric: tabular-nums;
  text-align: right;
}

.code code {
  font-size: 22px;
  font-weight: 600;
  letter-spacing: 1px;
}
</style>

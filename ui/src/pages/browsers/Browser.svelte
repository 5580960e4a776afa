<script lang="ts">
import { tick } from "svelte";
import type { BrowserView, Policy } from "../../bindings.ts";
import { ago, product } from "../../format.ts";
import { perform } from "../../session.svelte.ts";

const { browser, policy }: { browser: BrowserView; policy: Policy } = $props();
const { id, name, online, managed, extensionVersion, connectedAt } = $derived(browser.info);
const facts = $derived([
  product(browser.info),
  extensionVersion && `extension ${extensionVersion}`,
  connectedAt && `connected ${ago(Date.parse(connectedAt))}`,
]);

const heldOnly = $derived(browser.held.filter(({ tabId }) => !browser.tabs.some((tab) => tab.tabId === tabId)));

/** The name being typed, while renaming. */
let draft = $state<string>();
let renameButton = $state<HTMLElement>();

async function stopRenaming(): Promise<void> {
  draft = undefined;
  await tick();
  renameButton?.focus();
}

async function rename(event: SubmitEvent): Promise<void> {
  event.preventDefault();
  if (await perform({ do: "renameBrowser", id, name: draft?.trim() ?? name })) stopRenaming();
}

function forget(): void {
  const body = "Agents lose this browser at once, and its key is deleted. You can pair it again.";
  perform({ do: "forgetBrowser", id }, { title: `Forget ${name}?`, body, verb: "Forget" });
}

function edit(field: HTMLInputElement): void {
  field.focus();
  field.select();
}
</script>

<section class="card" aria-label={name}>
  {#if draft === undefined}
    <div class="item">
      <div class="grow">
        <div class="row">
          <h2 class="clip" title={name}>{name}</h2>
          <span class={["pill", { good: online }]}>{online ? "Online" : "Offline"}</span>
          {#if managed}
            <span class="pill">Managed: closes when its client leaves</span>
          {:else if browser.policy !== policy}
            <span class="pill warn">Policy: {browser.policy}</span>
          {/if}
        </div>
        <p class="muted">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      {#if !managed}
        <button type="button" aria-label="Rename {name}" bind:this={renameButton} onclick={() => (draft = name)}>
          Rename
        </button>
        <button type="button" class="danger" aria-label="Forget {name}" onclick={forget}>Forget</button>
      {/if}
    </div>
  {:else}
    <form class="item" onsubmit={rename}>
      <input
        class="grow"
        aria-label="New name"
        required
        spellcheck="false"
        bind:value={draft}
        onkeydown={(event) => event.key === "Escape" && stopRenaming()}
        {@attach edit}
      >
      <button type="button" onclick={stopRenaming}>Cancel</button>
      <button type="submit" class="primary">Save</button>
    </form>
  {/if}
  {#each browser.tabs as { tabId, title, site, client } (tabId)}
    <div class="item">
      <span class="pill">Tab</span>
      <div class="grow">
        <span class="clip" {title}>{title || "Untitled"}</span>
        <p class="muted clip">
          <bdi>{site ?? "No site"}</bdi>
          {#each browser.held.filter((held) => held.tabId === tabId) as { label, owner } (owner)}
            · held by <bdi>{label}</bdi> (<bdi>{owner}</bdi>)
          {:else}
            · used by <bdi>{client}</bdi>
          {/each}
        </p>
      </div>
      <button
        type="button"
        aria-label="Stop work in {title || `tab ${tabId}`}"
        onclick={() => perform({ do: "stopTab", browserId: id, tabId })}
      >
        Stop
      </button>
    </div>
  {:else}
    <p class="item muted">
      {online ? "No agent is working in a tab." : "Start this browser, and it will reconnect by itself."}
    </p>
  {/each}
  {#each heldOnly as { tabId, label, owner } (tabId)}
    <div class="item">
      <span class="pill">Tab</span>
      <p class="grow muted clip">{tabId} · held by <bdi>{label}</bdi> (<bdi>{owner}</bdi>)</p>
      <button
        type="button"
        aria-label="Release tab {tabId}"
        onclick={() => perform({ do: "releaseTab", browserId: id, tabId })}
      >
        Release
      </button>
    </div>
  {/each}
</section>

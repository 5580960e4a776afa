<script lang="ts">
import { backend } from "../../backend.ts";
import type { ImportPreview, Login } from "../../bindings.ts";
import Empty from "../../components/Empty.svelte";
import Icon from "../../components/Icon.svelte";
import Page from "../../components/Page.svelte";
import { attempt, confirm } from "../../session.svelte.ts";
import Editor from "./Editor.svelte";
import Import from "./Import.svelte";
import { sitesOf } from "./sites.ts";

const SEARCH_FROM = 8;

/** Null where there is no keychain. */
let logins = $state.raw<Login[] | null>();
let editing = $state.raw<{ login?: Login; username: string }>();
let preview = $state.raw<ImportPreview | null>();
let search = $state("");

const shown = $derived(
  logins?.filter(({ label, origins }) => [label, ...origins].join(" ").toLowerCase().includes(search.toLowerCase())),
);

async function refresh(): Promise<void> {
  logins = await attempt(backend.logins());
  editing = undefined;
  preview = undefined;
}

async function edit(login: Login): Promise<void> {
  const username = await attempt(backend.loginUsername(login.id));
  if (username !== undefined) editing = { login, username };
}

async function remove({ id, label }: Login): Promise<void> {
  const body = "It is deleted from the keychain. Whoever is signed in with it stays signed in.";
  if (!(await confirm({ title: `Remove ${label}?`, body, verb: "Remove" }))) return;
  await attempt(backend.removeLogin(id));
  await refresh();
}

async function chooseFile(): Promise<void> {
  preview = await attempt(backend.previewLogins());
}

refresh();
</script>

<Page title="Logins" lead="Agents sign in with these once you allow it, and never see them.">
  {#snippet actions()}
    {#if logins && !editing && !preview}
      <button type="button" onclick={chooseFile}>Import CSV…</button>
      <button type="button" class="primary" onclick={() => (editing = { username: "" })}>
        <Icon name="plus" />
        Add a login
      </button>
    {/if}
  {/snippet}
  {#if editing}
    <Editor {...editing} done={refresh} />
  {:else if preview}
    <Import {preview} done={refresh} />
  {:else if logins === null}
    <Empty
      icon="logins"
      title="Logins are off: there is no keychain"
      text="sctl keeps logins in the system’s keychain and nowhere else. Start one, such as GNOME Keyring or KWallet."
    >
      <button type="button" onclick={refresh}>Look again</button>
    </Empty>
  {:else if logins?.length === 0}
    <Empty
      icon="logins"
      title="No logins yet"
      text="Add one, or import the CSV export of Chrome, Bitwarden or 1Password. They are kept in the system’s keychain."
    />
  {:else if logins}
    {#if logins.length >= SEARCH_FROM || search}
      <input type="search" aria-label="Search logins" placeholder="Search by name or site" bind:value={search}>
    {/if}
    <ul class="card">
      {#each shown as login (login.id)}
        <li class="item">
          <div class="grow">
            <strong class="clip" title={login.label}>{login.label}</strong>
            <span class="clip muted" title={sitesOf(login)}>{sitesOf(login)}</span>
          </div>
          {#if !login.hasPassword}
            <span class="pill">No password</span>
          {/if}
          {#if login.hasTotp}
            <span class="pill">One-time code</span>
          {/if}
          <button type="button" aria-label="Edit {login.label}" onclick={() => edit(login)}>Edit</button>
          <button type="button" class="danger" aria-label="Remove {login.label}" onclick={() => remove(login)}>
            Remove
          </button>
        </li>
      {:else}
        <li class="item muted">No login matches.</li>
      {/each}
    </ul>
  {/if}
</Page>

<style>
input {
  flex: none;
  margin-bottom: -10px;
}
</style>

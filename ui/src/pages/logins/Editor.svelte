<script lang="ts">
import { untrack } from "svelte";
import { backend } from "../../backend.ts";
import type { Login } from "../../bindings.ts";
import { announce, attempt } from "../../session.svelte.ts";
import { sitesOf } from "./sites.ts";

const { login, username, done }: { login?: Login; username: string; done: () => void } = $props();

const form = $state(
  untrack(() => ({
    label: login?.label ?? "",
    sites: login ? sitesOf(login) : "",
    username,
    password: "",
    totp: "",
    dropTotp: false,
  })),
);
let saving = $state(false);

async function save(event: SubmitEvent): Promise<void> {
  event.preventDefault();
  saving = true;
  const draft = {
    id: login?.id ?? null,
    label: form.label,
    sites: form.sites.split(/,?\s+|,(?=[^/?#]*$)/),
    username: form.username,
    password: form.password || null,
    totp: form.dropTotp ? "" : form.totp || null,
  };
  const saved = await attempt(backend.saveLogin(draft).then(() => true));
  saving = false;
  if (!saved) return;
  announce("Saved in the keychain.");
  done();
}
</script>

<form class="card stack" aria-label={login ? "Edit the login" : "New login"} autocomplete="off" onsubmit={save}>
  <label>
    <strong>Name</strong>
    <input required maxlength="64" bind:value={form.label} {@attach (field: HTMLElement) => field.focus()}>
    <span class="muted">Agents see the name and the sites, and nothing else.</span>
  </label>
  <label>
    <strong>Sites</strong>
    <input required spellcheck="false" placeholder="example.com, id.example.com" bind:value={form.sites}>
    <span class="muted">Up to 8. It is filled in on exactly these, so www.example.com is not example.com.</span>
  </label>
  <label>
    <strong>Username</strong>
    <input spellcheck="false" bind:value={form.username}>
  </label>
  <label>
    <strong>Password</strong>
    <input type="password" placeholder={login?.hasPassword ? "Unchanged" : ""} bind:value={form.password}>
  </label>
  <label>
    <strong>One-time code key</strong>
    <input
      type="password"
      placeholder={login?.hasTotp ? "Unchanged" : "Optional"}
      disabled={form.dropTotp}
      bind:value={form.totp}
    >
    <span class="muted">The setup key or otpauth:// link that the site shows with its QR code.</span>
  </label>
  <div class="row">
    <div class="grow">
      {#if login?.hasTotp}
        <label class="row">
          <input type="checkbox" aria-label="Remove the one-time code key" bind:checked={form.dropTotp}>
          Remove the one-time code key
        </label>
      {/if}
    </div>
    <button type="button" onclick={done}>Cancel</button>
    <button type="submit" class="primary" disabled={saving}>Save</button>
  </div>
</form>

<style>
form {
  gap: 14px;
  max-width: 640px;
  padding: 16px;
}

form > label {
  display: flex;
  flex-direction: column;
  gap: 4px;
}
</style>

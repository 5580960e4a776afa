<script lang="ts">
import { SvelteSet } from "svelte/reactivity";
import { backend, messageOf } from "../../backend.ts";
import type { AuditRow, RecentStep, SavedFlow } from "../../bindings.ts";
import { clockTime, count, sentence } from "../../format.ts";
import { announce, attempt, session } from "../../session.svelte.ts";

/** With `from`, that row's step and the client's later ones are ticked at first. */
const { from, onclose }: { from?: AuditRow; onclose: () => void } = $props();

let recent = $state.raw<RecentStep[]>();
let client = $state("");
let name = $state("");
let failure = $state.raw<{ message: string; exists: boolean }>();
let saved = $state.raw<SavedFlow>();
const ticked = new SvelteSet<number>();

const clients = $derived([...new Set(recent?.map((step) => step.client))]);
const steps = $derived(recent?.filter((step) => step.client === client) ?? []);

function choose(label: string, since?: number): void {
  client = label;
  ticked.clear();
  const tab = steps.at(-1)?.tabId;
  const wanted = (step: RecentStep) => (since === undefined ? step.tabId === tab : step.at >= since);
  for (const step of steps) if (wanted(step)) ticked.add(step.id);
}

attempt(backend.recentSteps()).then((found = []) => {
  recent = found;
  // A row has the time at which its call ended.
  if (from && clients.includes(from.client)) choose(from.client, Math.floor(from.at - from.durationMs) - 1);
  else choose(found.at(-1)?.client ?? "");
});

async function save(event: SubmitEvent): Promise<void> {
  event.preventDefault();
  try {
    saved = await backend.saveFlow({ name, steps: [...ticked], replace: failure?.exists ?? false });
    if (saved.warnings.length === 0) finish();
  } catch (error) {
    failure = { message: sentence(messageOf(error)), exists: (error as { code?: string }).code === "CONFLICT" };
  }
}

function finish(): void {
  if (saved) {
    announce(`Saved ${saved.name}.`);
    session.page = "flows";
  }
  onclose();
}
</script>

<dialog
  class="card"
  aria-labelledby="save-flow"
  onclose={finish}
  {@attach (dialog: HTMLDialogElement) => dialog.showModal()}
>
  <form class="stack" onsubmit={save}>
    <h2 id="save-flow">{saved ? `Saved ${saved.name}` : "Save steps as a flow"}</h2>
    {#if saved}
      {#each saved.warnings as { step, message }, index (index)}
        <p class="well warn">Step {step}: <bdi>{message}</bdi>.</p>
      {/each}
      <div class="row end">
        <button type="button" class="primary" onclick={finish} {@attach (button: HTMLElement) => button.focus()}>
          Done
        </button>
      </div>
    {:else}
      <p class="muted">The flow keeps the addresses and the typed text of its steps, but no password.</p>
      <div class="row">
        <input
          class="grow"
          aria-label="Name"
          placeholder="Name"
          required
          maxlength="60"
          bind:value={name}
          oninput={() => (failure = undefined)}
        >
        {#if clients.length > 1}
          <select aria-label="Client" bind:value={() => client, (label) => choose(label)}>
            {#each clients as label (label)}
              <option value={label}>{label}</option>
            {/each}
          </select>
        {/if}
      </div>
      {#key client}
        <ul
          class="card"
          {@attach (list: HTMLElement) => list.querySelector(":checked")?.scrollIntoView({ block: "nearest" })}
        >
          {#each steps as { id, at, site, summary, problem } (id)}
            <li>
              <label class="row">
                <input
                  type="checkbox"
                  aria-label="{id}. {summary}"
                  bind:checked={() => ticked.has(id), (on) => (on ? ticked.add(id) : ticked.delete(id))}
                >
                <span class="id muted">{id}</span>
                <span class="grow">
                  <span class="clip">{summary}</span>
                  {#if problem}
                    <span class="problem">Cannot be saved: {problem}.</span>
                  {/if}
                </span>
                <span class="site clip start muted"><bdi dir="ltr">{site}</bdi></span>
                <time class="muted">{clockTime(at)}</time>
              </label>
            </li>
          {:else}
            <li class="item muted">{recent ? "No agent has acted on a page since sctl started." : "Loading…"}</li>
          {/each}
        </ul>
      {/key}
      {#if failure}
        <p class="well bad" role="alert"><bdi>{failure.message}</bdi></p>
      {/if}
      <div class="row">
        <button type="button" class="quiet" disabled={ticked.size === 0} onclick={() => ticked.clear()}>Clear</button>
        <span class="grow muted">{count(ticked.size, "step")} ticked</span>
        <button type="button" onclick={onclose}>Cancel</button>
        <button type="submit" class="primary" disabled={ticked.size === 0}>
          {failure?.exists ? "Replace" : "Save"}
        </button>
      </div>
    {/if}
  </form>
</dialog>

<style>
dialog {
  width: 640px;
  margin: auto;
  padding: 20px;
  box-shadow: var(--shadow);
  color: inherit;
  overflow-wrap: anywhere;
}

dialog::backdrop {
  background: #00000066;
}

h2 {
  font-size: 16px;
}

select {
  max-width: 200px;
}

ul {
  max-height: 42vh;
  padding: 4px 0;
  overflow-y: auto;
}

label {
  padding: 4px 12px;
}

.id {
  min-width: 3ch;
  text-align: right;
}

.site {
  max-width: 130px;
}

time {
  white-space: nowrap;
}

.problem {
  color: var(--warn);
  font-size: 12px;
}

.end {
  justify-content: end;
}
</style>

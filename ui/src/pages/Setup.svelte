<script lang="ts">
import logo from "../../../icons/app.svg";
import type { Overview } from "../bindings.ts";
import Icon from "../components/Icon.svelte";
import StartAtLogin from "../components/StartAtLogin.svelte";
import { perform, session } from "../session.svelte.ts";
import { statuses } from "../statuses.ts";
import Pairing from "./browsers/Pairing.svelte";
import ClientSetup from "./clients/ClientSetup.svelte";

const { overview }: { overview: Overview } = $props();

const steps = [
  { name: "Browser", title: "Welcome to sctl", lead: "Let AI agents work in your browser, with you in charge." },
  { name: "Tray", title: "sctl lives in your tray", lead: "Closing this window leaves it running." },
  { name: "AI client", title: "Connect an AI client", lead: "Then ask it to open a site. sctl will ask you first." },
] as const;

let step = $state<0 | 1 | 2>(0);
let startAtLogin = $state(true);
let heading: HTMLElement;
const paired = $derived((overview.browsers.find(({ info }) => !info.managed) ?? overview.scriptcats[0])?.info.name);

function go(to: typeof step): void {
  step = to;
  heading.focus();
}

async function next(): Promise<void> {
  if (step === 0) go(1);
  else if (step === 1) {
    // A failure is on screen by now, and is no reason to hold up the rest.
    await perform({ do: "finishSetup" });
    await perform({ do: "setStartAtLogin", enabled: startAtLogin });
    go(2);
  } else session.page = "activity";
}
</script>

<div class="setup grow">
  <main class="stack">
    <header class="row">
      <img src={logo} alt="" width="52" height="52">
      <div>
        <h1 tabindex="-1" bind:this={heading}>{steps[step].title}</h1>
        <p class="muted">{steps[step].lead}</p>
      </div>
    </header>
    {#if step === 0}
      <Pairing {overview} onpaired={() => go(1)} />
    {:else if step === 1}
      <div class="card">
        {#if paired}
          <div class="item">
            <strong class="grow clip">{paired}</strong>
            <span class="pill good">Paired</span>
          </div>
        {/if}
        <div class="item">
          <p>
            <strong>You stay in charge</strong><br>
            <span class="muted">
              sctl asks before an agent uses a site, and keeps a log of every step. The tray icon shows when an agent is
              working, and its menu pauses them all.
            </span>
          </p>
        </div>
        <ul class="item legend" aria-label="States of the tray icon">
          {#each Object.values(statuses) as { label, icon } (label)}
            <li class="stack grow muted"><img src={icon} alt="" width="30" height="30">{label}</li>
          {/each}
        </ul>
        <StartAtLogin bind:checked={startAtLogin} />
      </div>
    {:else}
      <ClientSetup {overview} />
    {/if}
  </main>
  <footer class="row">
    <ol class="row grow" aria-label="Steps">
      {#each steps as { name }, index (name)}
        <li class="row" aria-current={index === step ? "step" : undefined}>
          <span class="mark"
            >{#if index < step}
              <Icon name="check" size={13} />
            {:else}
              {index + 1}
            {/if}</span
          >
          {name}
        </li>
      {/each}
    </ol>
    {#if step > 0}
      <button type="button" onclick={() => go(step === 2 ? 1 : 0)}>Back</button>
    {/if}
    <button type="button" class={{ primary: step > 0 || paired }} onclick={next}>
      {step === 2 ? "Finish" : step === 0 && !paired ? "Pair later" : "Continue"}
    </button>
  </footer>
</div>

<style>
.setup {
  display: flex;
  flex-direction: column;
}

main,
footer {
  padding-inline: max(24px, 50% - 350px);
}

main {
  flex: 1;
  gap: 22px;
  padding-block: 36px 24px;
  overflow-y: auto;
}

header {
  gap: 14px;
}

footer {
  padding-block: 12px;
  border-top: 1px solid var(--line);
  background: var(--card);
}

ol {
  gap: 20px;
  color: var(--muted);
}

.legend li {
  align-items: center;
  padding-block: 10px;
}

.mark {
  display: grid;
  place-items: center;
  width: 22px;
  height: 22px;
  border-radius: 50%;
  background: var(--line);
  font-size: 12px;
}

[aria-current] {
  color: var(--text);
  font-weight: 600;
}

[aria-current] .mark {
  background: var(--accent);
  color: #ffffff;
}
</style>

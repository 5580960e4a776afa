<script lang="ts">
import type { ScriptCatView } from "../../bindings.ts";
import { ago, product } from "../../format.ts";
import { perform } from "../../session.svelte.ts";

const { scriptcat }: { scriptcat: ScriptCatView } = $props();
const { name, online, extensionVersion, connectedAt } = $derived(scriptcat.info);
const facts = $derived([
  `ScriptCat ${extensionVersion ?? ""}`.trim(),
  product(scriptcat.info),
  connectedAt && `connected ${ago(Date.parse(connectedAt))}`,
]);

function forget(): void {
  const body = "Agents lose this ScriptCat at once, and its key is deleted. Its scripts stay. You can pair it again.";
  perform({ do: "forgetScriptCat", name }, { title: `Forget ${name}?`, body, verb: "Forget" });
}
</script>

<section class="card" aria-label={name}>
  <div class="item">
    <div class="grow">
      <div class="row">
        <h2 class="clip" title={name}>{name}</h2>
        <span class={["pill", { good: online }]}>{online ? "Online" : "Offline"}</span>
      </div>
      <p class="muted">{facts.filter(Boolean).join(" · ")}</p>
    </div>
    <button type="button" class="danger" aria-label="Forget {name}" onclick={forget}>Forget</button>
  </div>
  {#each scriptcat.waiting as request, index (index)}
    <div class="item">
      <span class="pill warn">Waiting</span>
      <div class="grow">
        <p>{request}</p>
        <p class="muted">Answer in the tab that ScriptCat has opened in its browser.</p>
      </div>
    </div>
  {:else}
    <p class="item muted">
      {online
        ? "Agents can manage userscripts. ScriptCat decides when to ask you."
        : "Start its browser with External Access on, and it will reconnect by itself."}
    </p>
  {/each}
</section>

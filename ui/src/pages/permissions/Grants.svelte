<script lang="ts">
import type { Grant } from "../../bindings.ts";
import Section from "../../components/Section.svelte";
import { ago, dayAndTime } from "../../format.ts";
import { announce, perform } from "../../session.svelte.ts";

const { grants, phrases }: { grants: Grant[]; phrases: string[] } = $props();
const listed = $derived(grants.map((grant, index) => ({ ...grant, may: phrases[index] ?? "" })));

async function revoke({ client, privilege, may }: Grant & { may: string }): Promise<void> {
  if (await perform({ do: "revoke", client, privilege })) announce(`Revoked: ${client} may no longer ${may}.`);
}
</script>

<Section title="What you have allowed">
  <ul class="card">
    {#each listed as grant (JSON.stringify([grant.client, grant.privilege]))}
      <li class="item">
        <div class="grow">
          <p class="what">
            <strong><bdi>{grant.client}</bdi></strong> may {grant.may}
          </p>
          <p class="muted">
            {grant.expiresAt === null ? "Always" : `Until ${dayAndTime(grant.expiresAt)}`}
            · last used {ago(grant.lastUsedAt)}
          </p>
        </div>
        <button type="button" aria-label="Revoke: {grant.client} may {grant.may}" onclick={() => revoke(grant)}>
          Revoke
        </button>
      </li>
    {:else}
      <li class="item muted">Nothing yet. When you allow a request, it is listed here, and you can take it back.</li>
    {/each}
  </ul>
</Section>

<style>
.what {
  overflow: hidden;
}
</style>

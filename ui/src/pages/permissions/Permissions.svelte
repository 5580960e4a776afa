<script lang="ts">
import type { Overview } from "../../bindings.ts";
import Page from "../../components/Page.svelte";
import Grants from "./Grants.svelte";
import Policy from "./Policy.svelte";
import Rules from "./Rules.svelte";

const { overview, grantPhrases }: { overview: Overview; grantPhrases: string[] } = $props();
const clients = $derived(
  new Set([...overview.clients.map(({ label }) => label), ...overview.grants.map(({ client }) => client)]),
);
</script>

<Page title="Permissions" lead="What agents may do, and where.">
  <Grants grants={overview.grants} phrases={grantPhrases} />
  <Rules rules={overview.rules} {clients} />
  <Policy policy={overview.policy} />
</Page>

<script lang="ts">
import type { ToolSet } from "../../bindings.ts";

interface Props {
  label: string;
  tools: ToolSet[];
  recommended: ToolSet[];
  onchange: (tools: ToolSet[]) => void;
}

const { label, tools, recommended, onchange }: Props = $props();

const offered = $derived<ToolSet[][]>([recommended, ["compact"], ["all"], tools]);
const choices = $derived(new Map(offered.map((sets) => [sets.join(" + "), sets])));
</script>

<select aria-label={label} bind:value={() => tools.join(" + "), (name) => onchange(choices.get(name) ?? recommended)}>
  {#each choices.keys() as name (name)}
    <option value={name}>Tools: {name}</option>
  {/each}
</select>

<style>
select {
  flex: none;
  width: 16.5em;
}
</style>

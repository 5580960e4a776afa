<script lang="ts">
import { announce, attempt } from "../session.svelte.ts";
import Icon from "./Icon.svelte";

/** `what` completes "Copy …". */
const { text, what, label = "Copy" }: { text: string; what: string; label?: string } = $props();

function copy(): void {
  attempt(navigator.clipboard.writeText(text).then(() => announce(`Copied the ${what}.`)));
}
</script>

<button type="button" aria-label="Copy {what}" disabled={!text} onclick={copy}><Icon name="copy" /> {label}</button>

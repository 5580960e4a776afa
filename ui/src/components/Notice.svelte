<script lang="ts">
import { session } from "../session.svelte.ts";
import Icon from "./Icon.svelte";

const SHOWN_FOR = 5000;

function dismiss(): void {
  session.notice = undefined;
}

// A failure stays until it has been read.
$effect(() => {
  if (session.notice?.failed !== false) return;
  const timer = setTimeout(dismiss, SHOWN_FOR);
  return () => clearTimeout(timer);
});
</script>

<div class="place" aria-live="polite">
  {#if session.notice}
    <div class={["notice card row", { bad: session.notice.failed }]} role={session.notice.failed ? "alert" : undefined}>
      <p class="grow">{session.notice.text}</p>
      <button type="button" class="quiet" aria-label="Dismiss" onclick={dismiss}><Icon name="close" /></button>
    </div>
  {/if}
</div>

<style>
.place {
  position: fixed;
  bottom: 10px;
  left: 50%;
  width: max-content;
  max-width: 560px;
  translate: -50%;
}

.notice {
  padding: 6px 4px 6px 16px;
  box-shadow: var(--shadow);
}

.bad {
  border-color: var(--bad);
  background: var(--bad-soft);
}
</style>

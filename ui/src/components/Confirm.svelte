<script lang="ts">
import { session } from "../session.svelte.ts";

const question = $derived(session.question);
</script>

{#if question}
  <dialog
    class="card"
    role="alertdialog"
    aria-labelledby="question"
    aria-describedby="consequence"
    onclose={(event) => question.settle(event.currentTarget.returnValue === "yes")}
    {@attach (dialog: HTMLDialogElement) => dialog.showModal()}
  >
    <form class="stack" method="dialog">
      <h2 id="question">{question.title}</h2>
      <p id="consequence" class="muted">{question.body}</p>
      <!-- The first button gets the focus, so Enter cancels. -->
      <div class="row">
        <button type="submit" value="no">Cancel</button>
        <button type="submit" value="yes" class="danger">{question.verb}</button>
      </div>
    </form>
  </dialog>
{/if}

<style>
dialog {
  width: 420px;
  margin: auto;
  padding: 20px;
  box-shadow: var(--shadow);
  color: inherit;
}

dialog::backdrop {
  background: #00000066;
}

h2 {
  font-size: 16px;
}

.row {
  justify-content: end;
  margin-top: 8px;
}
</style>

<script lang="ts">
let { checked = $bindable() }: { checked: boolean } = $props();
</script>

<label class="item">
  <span class="grow">
    <strong>Start at login</strong><br>
    <span class="muted">sctl waits in the tray, so that your AI clients always find it.</span>
  </span>
  <input type="checkbox" role="switch" aria-checked={checked} bind:checked>
</label>

<style>
label input[role="switch"] {
  width: 38px;
  height: 22px;
  border-radius: 11px;
  background: radial-gradient(circle, #ffffff 7.5px, transparent 8.5px) 0 0 / 22px no-repeat var(--edge);
  cursor: pointer;
  appearance: none;
}

label input[role="switch"]:checked {
  background-color: var(--accent);
  background-position: 16px 0;
}
</style>

<script lang="ts">
import { outcome } from "../../format.ts";

const { code }: { code: string } = $props();

/** Refusals are the guard at work, not faults. */
const tones: Record<string, string> = {
  ok: "good",
  started: "",
  cancelled: "",
  USER_REJECTED: "warn",
  OPERATION_EXPIRED: "warn",
  BLOCKED: "warn",
  PAUSED: "warn",
};
</script>

<span class="pill clip {tones[code] ?? "bad"}" title={code}>{outcome(code)}</span>

<style>
span {
  justify-self: start;
  max-width: 100%;
}
</style>

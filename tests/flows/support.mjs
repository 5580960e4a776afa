import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { managedEnv } from "../desk/support.mjs";
import { binary, run, temporaryDirectory } from "../support/processes.mjs";

/** Logs the `id` of whatever is clicked or gets input. */
export const LOGGER = `<script>
  for (const type of ["click", "input"]) addEventListener(type, (event) => log.push(event.target.closest("[id]")?.id), true);
</script>`;

/** Writes a flow, or any text or bytes, into a folder, and gives its path. */
export function flowFile(content, name = "flow.json", folder = temporaryDirectory("flow")) {
  const path = join(folder, name);
  const isFlow = typeof content === "object" && !Buffer.isBuffer(content);
  writeFileSync(path, isFlow ? JSON.stringify({ version: 1, name: "demo", ...content }, null, 2) : content);
  return path;
}

/** Runs `sctl` as CI does: with no daemon and no display. */
export function sctl(args, { env, dataDir = temporaryDirectory("data"), cwd } = {}) {
  return run(binary("sctl"), [...args, "--data-dir", dataDir], { env: managedEnv(env), cwd });
}

export const jsonLines = (text) => text.trim().split("\n").map(JSON.parse);

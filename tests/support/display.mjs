import { once } from "node:events";
import { launch } from "./processes.mjs";

/** Starts Xvfb. `name` is the value for DISPLAY. */
export async function startDisplay({ width = 1400, height = 1000 } = {}) {
  const args = ["-displayfd", "1", "-screen", "0", `${width}x${height}x24`, "-nolisten", "tcp", "-noreset"];
  const server = launch("Xvfb", args);
  await Promise.race([once(server.child.stdout, "data"), server.exited]);
  if (!server.running()) throw new Error(`Xvfb did not start (scripts/test installs it): ${server.output.stderr}`);
  return { name: `:${server.output.stdout.trim()}`, stop: server.stop };
}

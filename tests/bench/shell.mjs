// Runs commands from a shell, as people do. Forking the benchmark's own large process would take longer than many of them.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { binary, launch, temporaryDirectory } from "../support/stack.mjs";

let shell;
const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** One at a time. */
export async function runCli(daemon, args) {
  shell ??= { ...launch("sh", [], { stdio: "pipe" }), file: join(temporaryDirectory("shell"), "output") };
  const { child, file } = shell;
  const command = [binary("sctl"), ...daemon.flags, ...args].map(quoted).join(" ");
  child.stdin.write(`${command} </dev/null >${quoted(file)}; echo $?\n`);
  const [status] = await once(child.stdout, "data");
  if (Number(status) !== 0) throw new Error(`sctl ${args[0]} failed: ${shell.output.stderr.slice(-200)}`);
  return { text: readFileSync(file, "utf8") };
}

export const endShell = () => shell?.child.stdin.end();

import { binary, freePort, launch, run, temporaryDirectory } from "./processes.mjs";
import { until } from "./until.mjs";

/** A data directory and a free address, and the command line for them. Nothing is started. */
export async function prepareDaemon({ dataDir = temporaryDirectory("data"), address, env } = {}) {
  address ??= `127.0.0.1:${await freePort()}`;
  const flags = ["--data-dir", dataDir, "--listen-address", address];
  const cli = (...args) => run(binary("sctl"), [...flags, ...args.map(String)], { env });

  /** Runs a command that must succeed, with `-o json`. */
  async function json(...args) {
    const { status, stdout, stderr } = await cli("-o", "json", ...args);
    if (status !== 0) throw new Error(`sctl ${args.join(" ")} exited with ${status}: ${stderr}`);
    return JSON.parse(stdout);
  }

  return {
    dataDir,
    address,
    flags,
    cli,
    json,
    /** Writes the unpacked extension, and gives its folder. */
    install: async () => (await json("browsers", "install")).dir,
  };
}

/**
 * Starts `sctl serve`. Pass an earlier daemon's `dataDir` and `address` to restart it. It has no keychain unless `env`
 * names a session bus. `wrapper` is a command line that ends by executing it.
 */
export async function startDaemon({ policy = "open", args = [], wrapper = [], ...place } = {}) {
  const daemon = await prepareDaemon(place);
  const [program, ...rest] = [...wrapper, binary("sctl"), ...daemon.flags, "serve", "--policy", policy, ...args];
  const serve = launch(program, rest, { env: place.env });
  await until(async () => !serve.running() || (await daemon.json("status")).daemonVersion, { what: "sctl serve" });
  if (!serve.running()) throw new Error(`sctl serve did not start: ${(await serve.exited).stderr}`);
  return { ...daemon, pid: serve.child.pid, log: () => serve.output.stderr, stop: serve.stop };
}

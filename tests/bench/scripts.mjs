// Calls on userscripts: against the stand-in, and against the real ScriptCat if SCRIPTCAT_DIR names one.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { startScriptCat } from "../scriptcat/extension.mjs";
import { pair, quotes, userscript } from "../scriptcat/support.mjs";
import { binary, isolatedEnvironment, startClient, startDaemon } from "../support/stack.mjs";

const SCRIPTS = 30;
const folder = process.env.SCRIPTCAT_DIR;

export const servers = [
  ...(folder ? [{ id: "real", label: "sctl and ScriptCat" }] : []),
  { id: "sctl", label: "sctl and a stand-in" },
];

async function startPeer(id, daemon) {
  if (id !== "real") return Object.assign(await pair(daemon), { asks: false, product: "no browser" });
  const cat = await startScriptCat(resolve(folder), daemon);
  await cat.stopAsking();
  return cat;
}

export const opener =
  () =>
  async ({ id }) => {
    const daemon = await startDaemon();
    const [cat, client] = await Promise.all([startPeer(id, daemon), startClient({ daemon })]);
    const install = async (code) => (await client.call("scripts_install_request", { code })).uuid;
    const small = await install(userscript("Small"));
    for (let count = 2; count < SCRIPTS; count++) await install(userscript(`Script ${count}`));
    const large = await install(quotes());
    const stop = () => Promise.all([client.stop(), cat.stop?.(), daemon.stop()]);
    return { daemon, call: client.call, small, large, product: cat.product, stop };
  };

/** With none of the wrappers that tests put around a process. */
function sctl({ daemon }, ...args) {
  const options = { env: isolatedEnvironment(), maxBuffer: 8 << 20 };
  return promisify(execFile)(binary("sctl"), [...daemon.flags, ...args], options);
}

const row = (id, label, work, check, more) => ({
  id: `scripts-${id}`,
  label,
  reps: 45,
  prepare: (session) => async () => {
    const start = performance.now();
    const result = await work(session);
    const value = performance.now() - start;
    assert.ok(check(result), "the result is wrong");
    return { value };
  },
  ...more,
});

export const rows = [
  row(
    "get",
    `\`sctl get -o json\`, ${SCRIPTS} scripts`,
    (session) => sctl(session, "get", "-o", "json"),
    ({ stdout }) => JSON.parse(stdout).length === SCRIPTS,
    { target: { text: "under 30 ms", limit: () => 30, server: servers[0].id } },
  ),
  row(
    "list",
    "`scripts_list`",
    ({ call }) => call("scripts_list"),
    ({ scripts }) => scripts.length === SCRIPTS,
  ),
  row(
    "source",
    "`scripts_source_get`, a small script",
    ({ call, small }) => call("scripts_source_get", { uuid: small }),
    ({ code }) => code === userscript("Small"),
  ),
  row(
    "large",
    "`sctl get -o source`, 2 MiB of quotes",
    (session) => sctl(session, "get", session.large, "-o", "source"),
    ({ stdout }) => stdout === quotes(),
    { reps: 9 },
  ),
];

import assert from "node:assert/strict";
import { startClient, startDaemon, until } from "../support/stack.mjs";
import { StandIn } from "./stand-in/index.mjs";

/** The stand-in's name in each. */
export const DIALECTS = { legacy: undefined, instance: "work" };

export function userscript(name, body = "run();\n", keys = ["@match https://a.test/*"]) {
  const lines = ["==UserScript==", `@name ${name}`, "@namespace tests", "@version 1.0", ...keys, "==/UserScript=="];
  return lines.map((line) => `// ${line}\n`).join("") + body;
}

/** Exactly 2 MiB, nearly all of which JSON must escape. */
export function quotes() {
  const start = userscript("Quotes", "// é🦀\r\n//");
  return start + '"\\'.repeat(2 << 20).slice(0, (2 << 20) - Buffer.byteLength(start));
}

export const online = (daemon, name) =>
  until(async () => (await daemon.json("scriptcats")).find((cat) => cat.name === name && cat.online));

export async function pair(daemon, options) {
  const cat = new StandIn(daemon, options);
  assert.deepEqual(await cat.dial(await daemon.json("connect")), { admitted: true });
  await online(daemon, cat.name ?? "scriptcat");
  return cat;
}

/** A guarded daemon, a paired stand-in and an MCP client. Stopping it checks that no frame was fatal. */
export async function startScene(name, options) {
  const daemon = await startDaemon({ policy: "guarded", ...options });
  const [cat, client] = await Promise.all([pair(daemon, { name }), startClient({ daemon, tools: "scripts" })]);
  return {
    daemon,
    cat,
    client,
    call: client.call,
    fails: client.fails,
    /** Approves the prompt that `call` raises. */
    approved: async (call) => (await Promise.all([call, cat.prompt().then(({ approve }) => approve())]))[0],
    rejected: async (call) => (await Promise.all([call, cat.prompt().then(({ reject }) => reject())]))[0],
    /** The newest row of the audit log that has these fields. */
    audited: (fields) =>
      until(async () => {
        const { rows } = await daemon.json("audit");
        return rows.find((row) => Object.entries(fields).every(([key, value]) => row[key] === value));
      }),
    async stop() {
      await Promise.all([client.stop(), daemon.stop()]);
      assert.deepEqual(cat.fatal, []);
    },
  };
}

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { Client as ClientV2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as TransportV2 } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { tethered } from "../support/processes.mjs";
import { binary, isolatedEnvironment, launch, until } from "../support/stack.mjs";

/** The official clients, in each era of the protocol that they speak. */
export const officialClients = [
  { name: "sdk-1", Client: ClientV1, Transport: TransportV1 },
  { name: "client-2-initialize", Client: ClientV2, Transport: TransportV2, version: "2025-11-25" },
  {
    name: "client-2-discover",
    Client: ClientV2,
    Transport: TransportV2,
    version: "2026-07-28",
    options: { versionNegotiation: { mode: "auto" } },
  },
];

export async function connectOfficial({ name, Client, Transport, options }, daemon) {
  const [command, args] = tethered(binary("sctl-mcp"), daemon.flags);
  const mcp = new Client({ name, version: "1.0.0" }, options);
  await mcp.connect(new Transport({ command, args, env: isolatedEnvironment(), stderr: "ignore" }));
  const schemaSlot = Client === ClientV1 ? [undefined] : [];
  return { mcp, call: (name, args, request) => mcp.callTool({ name, arguments: args }, ...schemaSlot, request) };
}

export const initialize = {
  method: "initialize",
  params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "raw", version: "1" } },
};

export const frame = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;

/** The sidecar with no client library in between. `lines` is everything that it has written to stdout. */
export function startRaw(args, program = "sctl-mcp", env = {}) {
  const sidecar = launch(binary(program), args, { stdio: "pipe", env });
  const lines = [];
  createInterface({ input: sidecar.child.stdout }).on("line", (line) => lines.push(line));
  let lastId = 0;
  return {
    ...sidecar,
    lines,
    /** Gives the reply's line. */
    request(message) {
      const id = ++lastId;
      sidecar.child.stdin.write(frame({ id, ...message }));
      return until(() => lines.find((line) => JSON.parse(line).id === id), { what: `a reply to ${message.method}` });
    },
  };
}

/** Starts `sctl mcp --http`, or whatever `command` says. `token` is what clients must send. */
export async function startHttp(command, env) {
  const server = launch(binary(command[0]), [...command.slice(1), "--http"], { env: { PORT: "0", ...env } });
  const [, url, file] = await until(() => /served at (\S+); its bearer token is in (.+)\n/.exec(server.output.stderr));
  return { ...server, url, file, token: readFileSync(file, "utf8") };
}

/** Makes requests of revision 2026-07-28 to a raw server, as a client with these capabilities. */
export const modernClient = (server, capabilities) => async (method, params) => {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": { name: "modern", version: "1" },
    "io.modelcontextprotocol/clientCapabilities": capabilities,
  };
  const { result, error } = JSON.parse(await server.request({ method, params: { ...params, _meta } }));
  return result ?? { error };
};

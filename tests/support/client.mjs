import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { binary, isolatedEnvironment, tethered } from "./processes.mjs";

/** Starts any MCP server on stdio, under the official client. */
export async function connectMcp(program, programArgs, { name = "test-client", env, cwd } = {}) {
  const [command, args] = tethered(program, programArgs);
  const transport = new StdioClientTransport({ command, args, cwd, env: isolatedEnvironment(env), stderr: "pipe" });
  let log = "";
  transport.stderr.on("data", (text) => {
    log += text;
  });
  const mcp = new Client({ name, version: "1.0.0" });
  await mcp.connect(transport).catch((cause) => {
    throw new Error(`${program} did not start: ${log}`, { cause });
  });
  return { mcp, pid: transport.pid, log: () => log, stop: () => mcp.close() };
}

/** Starts `sctl-mcp` for a daemon. */
export function startClient({ daemon, tools, args = [], ...options }) {
  const toolFlags = tools ? ["--tools", tools] : [];
  return connectTools(binary("sctl-mcp"), [...daemon.flags, ...toolFlags, ...args], options);
}

/** Starts one of our MCP servers. A call's third argument is the SDK's `{ signal, onprogress, timeout }`. */
export async function connectTools(program, programArgs, options) {
  const client = await connectMcp(program, programArgs, options);

  async function request(name, toolArgs = {}, requestOptions = undefined) {
    const { content, isError } = await client.mcp.callTool({ name, arguments: toolArgs }, undefined, requestOptions);
    const texts = content.filter((item) => item.type === "text").map((item) => item.text);
    return { isError, texts, image: content.find((item) => item.type === "image") };
  }

  return {
    ...client,
    /** The parsed result, plus `text` (the second text item) and `image` where there is one. */
    async call(name, ...rest) {
      const { isError, texts, image } = await request(name, ...rest);
      if (isError) throw Object.assign(new Error(`${name}: ${texts[0]}`), { code: parseFailure(texts[0]).code });
      return { ...JSON.parse(texts[0]), ...(texts.length > 1 && { text: texts[1] }), ...(image && { image }) };
    },
    /** The `{ code, message }` of a call that must fail. */
    async fails(name, ...rest) {
      const { isError, texts } = await request(name, ...rest);
      if (!isError) throw new Error(`${name} succeeded: ${texts[0]}`);
      return parseFailure(texts[0]);
    },
  };
}

function parseFailure(text) {
  const [, code, message = text] = /^([A-Z_]+): (.*)$/s.exec(text) ?? [];
  return { code, message };
}

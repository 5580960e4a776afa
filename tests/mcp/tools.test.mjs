// What the sidecar does by itself, with no daemon.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { binary, prepareDaemon, run, startClient } from "../support/stack.mjs";
import { frame, initialize, startRaw } from "./support.mjs";

const daemon = await prepareDaemon();
const compact = await startClient({ daemon, tools: "compact" });
after(() => compact.stop());

async function listTools(sets, program = "sctl-mcp") {
  const args = [...(program === "sctl" ? ["mcp"] : []), ...daemon.flags, ...(sets ? ["--tools", sets] : [])];
  const sidecar = startRaw(args, program);
  const { instructions } = JSON.parse(await sidecar.request(initialize)).result;
  const line = await sidecar.request({ method: "tools/list" });
  await sidecar.stop();
  const { tools } = JSON.parse(line).result;
  return { tools, instructions, names: tools.map((tool) => tool.name), bytes: Buffer.byteLength(line) };
}

const all = await listTools();
const everyday = await listTools("compact");

function checkSchema(schema, where) {
  const keywords = ["type", "description", "properties", "required", "items", "enum"];
  for (const keyword of Object.keys(schema)) assert(keywords.includes(keyword), `${where} uses ${keyword}`);
  assert.match(schema.type, /^(object|array|string|integer|number|boolean)$/, where);
  if (schema.enum) assert(schema.type === "string" && schema.enum.every((value) => typeof value === "string"), where);
  if (schema.type === "array") checkSchema(schema.items, `${where}[]`);
  if (schema.type !== "object") return;
  for (const name of schema.required ?? []) assert(name in schema.properties, `${where} requires ${name}`);
  for (const [name, property] of Object.entries(schema.properties)) {
    // A documented enum variant, say, turns into a union, which would be published as a shapeless object.
    const free = `${where}.${name}` === "cdp_send.params";
    assert(
      free || property.type !== "object" || Object.keys(property.properties).length > 0,
      `${where}.${name} has no shape`,
    );
    checkSchema(property, `${where}.${name}`);
  }
}

test("every tool keeps to the part of JSON Schema that all clients take", () => {
  for (const tool of [...all.tools, ...everyday.tools]) {
    assert.match(tool.name, /^[a-z][a-z_]{1,49}$/);
    assert(tool.description.length > 0 && Buffer.byteLength(tool.description) < 2048, tool.name);
    assert.equal(tool.outputSchema, undefined);
    assert.equal(tool.inputSchema.type, "object");
    checkSchema(tool.inputSchema, tool.name);
  }
  assert(Buffer.byteLength(all.instructions) < 2048);
  assert.match(all.instructions, /untrusted/);
});

test("annotations claim no more than is true", () => {
  for (const { tools } of [all, everyday]) {
    const hints = Object.fromEntries(tools.map((tool) => [tool.name, tool.annotations]));
    for (const name of ["tabs_list", "page_snapshot", "page_screenshot"]) assert.equal(hints[name].readOnlyHint, true);
    for (const name of ["tabs_close", "page_click", "page_eval", "page_fill"]) {
      assert(!hints[name].readOnlyHint && hints[name].destructiveHint, name);
    }
    assert.equal(hints.tabs_open.destructiveHint, false);
  }
  assert.equal(everyday.tools.find((tool) => tool.name === "sctl").annotations.destructiveHint, true);
});

test("the lists fit the limits of clients", () => {
  assert(everyday.bytes < 8192, `compact takes ${everyday.bytes} bytes`);
  assert(everyday.tools.length <= 25);
  assert(all.bytes < 32 * 1024, `all takes ${all.bytes} bytes`);
});

test("tool sets combine, and may be empty", async () => {
  assert(!all.names.includes("sctl"));
  assert.deepEqual((await listTools("compact,all")).names, all.names);
  assert((await listTools("compact,desk")).names.includes("browser_reap"));
  const { names } = await listTools("data,debug");
  assert(names.includes("bookmarks") && !names.includes("page_click") && !names.includes("sctl"));
  assert.deepEqual((await listTools("compact", "sctl")).tools, everyday.tools);
  const { status, stdout, stderr } = await run(binary("sctl-mcp"), ["--tools", "compact,fancy"]);
  assert.deepEqual([status, stdout], [3, ""]);
  assert.match(stderr, /unknown tool set `fancy`.*`compact`/);
});

test("the sctl tool lists and describes exactly the tools that compact leaves out", async () => {
  const unlisted = all.tools.filter((tool) => !everyday.names.includes(tool.name));
  const { tools } = await compact.call("sctl");
  assert.deepEqual(
    tools,
    unlisted.map(({ name, description }) => ({ name, description })),
  );
  for (const tool of unlisted) {
    const { inputSchema, ...described } = await compact.call("sctl", { tool: tool.name, arguments: "" });
    assert.deepEqual({ ...described, inputSchema: tool.inputSchema }, tool);
    for (const name in tool.inputSchema.properties) assert(name in inputSchema.properties, name);
    assert(everyday.tools.at(-1).description.includes(tool.name.replace(/^(debug|scripts)_.*/, "$1_*")));
  }
  const { properties } = (await compact.call("sctl", { tool: "page_hover" })).inputSchema;
  for (const name of ["timeoutMs", "activate", "steal", "agentId"]) {
    assert(name in properties && all.instructions.includes(name), name);
  }
  assert.match((await compact.fails("sctl", { name: "x" })).message, /unknown argument name; valid: tool, arguments/);
  assert.equal((await compact.fails("sctl", { arguments: "{}" })).code, "INVALID_REQUEST");
});

test("the command line's own operations are not tools", async () => {
  const names = "status connect connect_accept browsers_forget rules_add rules_remove pause resume audit nothing";
  for (const name of names.split(" ")) {
    for (const call of [[name], ["sctl", { tool: name }], ["sctl", { tool: name, arguments: "{}" }]]) {
      const { code, message } = await compact.fails(...call);
      assert.equal(code, "INVALID_REQUEST");
      assert.match(message, new RegExp(`no tool named ${name}; the tools are .*page_click`));
    }
  }
});

test("noise on stdin is survived, and stdout carries only frames", async () => {
  const sidecar = startRaw([...daemon.flags, "--log-level", "debug"]);
  sidecar.child.stdin.write("not json\n\n");
  assert(JSON.parse(await sidecar.request({ method: "server/discover", params: {} })).error);
  await sidecar.request(initialize);
  sidecar.child.stdin.write('{"jsonrpc":\r\n');
  assert(JSON.parse(await sidecar.request({ method: "no/such" })).error);
  const { result } = JSON.parse(await sidecar.request({ method: "tools/call", params: { name: "tabs_list" } }));
  assert.match(result.content[0].text, /^DAEMON_UNREACHABLE: /);
  sidecar.child.stdin.end();
  assert.equal((await sidecar.exited).status, 0);
  assert.equal(sidecar.lines.filter((line) => JSON.parse(line).error?.code === -32700).length, 2);
  for (const line of sidecar.lines) assert.equal(JSON.parse(line).jsonrpc, "2.0");
});

test("calls that rmcp alone would refuse or drop are answered", async (t) => {
  const sidecar = startRaw([...daemon.flags, "--tools", "compact"]);
  t.after(() => sidecar.stop());
  await sidecar.request(initialize);
  const call = async (args) =>
    JSON.parse(await sidecar.request({ method: "tools/call", params: { name: "sctl", arguments: args } }));
  for (const [args, answer] of [
    [null, /^\{"tools":/],
    ['{"tool":"page_drag"}', /^\{"name":"page_drag"/],
    [{ tool: "🦀🦀".slice(0, 3) }, /no tool named 🦀\ufffd;/],
  ]) {
    assert.match((await call(args)).result.content[0].text, answer);
  }
  assert.equal((await call({ tool: "x".repeat(17 << 20) })).error.code, -32600);
  assert((await call({})).result);
});

test("over plain pipes and files it answers what it was sent, then exits", async () => {
  const input = frame({ id: 1, ...initialize }) + frame({ id: 2, method: "tools/list" });
  for (const script of ['cat | "$@" | cat', 'f=$(mktemp); cat > "$f"; "$@" < "$f"']) {
    const { status, stdout } = await run("sh", ["-c", script, "sh", binary("sctl-mcp"), ...daemon.flags], { input });
    assert.equal(status, 0);
    assert.deepEqual(JSON.parse(stdout.split("\n")[1]).result.tools, all.tools);
  }
  assert.equal((await run(binary("sctl-mcp"), daemon.flags)).status, 0);
});

// Input beyond the limits, to programs that a cap on their memory would end if they swallowed it.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { after, before, test } from "node:test";
import { binary, launch, startDaemon, startPairedBrowser, until } from "../support/stack.mjs";
import { connectControl } from "../trust/control.mjs";

const MIB = 1024 * 1024;
const capped = ["prlimit", `--data=${384 * MIB}`];
const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);

let daemon;
before(async () => {
  daemon = await startDaemon({ wrapper: capped, env: { TOKIO_WORKER_THREADS: "2" } });
});
after(() => daemon.stop());

async function startSidecar(t) {
  const sidecar = launch(capped[0], [capped[1], binary("sctl-mcp"), ...daemon.flags], { stdio: "pipe" });
  t.after(() => sidecar.stop());
  const { stdin } = sidecar.child;
  const write = async (text) => stdin.write(text) || once(stdin, "drain");
  const replies = () => sidecar.output.stdout.split("\n").slice(0, -1).map(JSON.parse);
  const line = (id, tool, args) =>
    `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"${tool}","arguments":${args}}}\n`;
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "rough", version: "1" } };
  await write(`${JSON.stringify({ jsonrpc: "2.0", id: "hello", method: "initialize", params })}\n`);
  await until(() => replies().length === 1);
  return {
    write,
    replies,
    line,
    async stillServes() {
      await write(line('"last"', "browsers_list", "{}"));
      assert.equal((await until(() => replies().find(({ id }) => id === "last"))).result.isError, false);
    },
  };
}

test("an MCP line of 512 MiB is refused, and the next call is served", async (t) => {
  const sidecar = await startSidecar(t);
  await sidecar.write(sidecar.line(1, "page_eval", '{"expression":"').slice(0, -3));
  const piece = Buffer.alloc(MIB, "x");
  for (let sent = 0; sent < 512; sent++) await sidecar.write(piece);
  await sidecar.write('"}}}\n');
  await sidecar.stillServes();
  assert.match(JSON.stringify(sidecar.replies()[1].error), /16 MiB/);
});

test("arguments nested a million deep are refused, as JSON and as a string that holds it", async (t) => {
  const sidecar = await startSidecar(t);
  await sidecar.write(sidecar.line(1, "tabs_close", `{"tabIds":${nested(1e6)}}`));
  await sidecar.write(sidecar.line(2, "tabs_close", `{"tabIds":"${nested(1e6)}"}`));
  await sidecar.stillServes();
  const refusals = await until(() => sidecar.replies().length === 4 && sidecar.replies());
  assert.equal(refusals.filter(({ error, result }) => error ?? result.isError).length, 2);
});

test("a flood of MCP calls gets an answer each", async (t) => {
  const sidecar = await startSidecar(t);
  for (let id = 0; id < 3000; id++) await sidecar.write(sidecar.line(id, "browsers_list", "{}"));
  await until(() => sidecar.replies().length === 3001, { timeout: 120_000 });
  await sidecar.stillServes();
});

for (const [what, frame] of Object.entries({
  oversized: () => ({ call: "x".repeat(17 * MIB) }),
  "deeply nested": () => JSON.parse(`{"call":{"id":1,"call":{"arguments":${nested(2000)}}}}`),
})) {
  test(`a control frame that is ${what} ends only its own connection`, async () => {
    const [rough, calm] = [await connectControl(daemon), await connectControl(daemon)];
    rough.send(frame());
    assert.equal(await rough.next().catch(() => undefined), undefined);
    assert.ok((await calm.call("status", {})).Ok);
    calm.close();
  });
}

test("a hundred silent connections, renewed as they are dropped, do not lock out a browser", async (t) => {
  const [host, port] = daemon.address.split(":");
  const sockets = new Set();
  const renew = setInterval(() => {
    while (sockets.size < 100) {
      const socket = connect(port, host).on("error", () => {});
      sockets.add(socket.on("close", () => sockets.delete(socket)).resume());
    }
  }, 1000);
  t.after(() => {
    clearInterval(renew);
    for (const socket of sockets) socket.destroy();
  });
  await until(() => sockets.size > 0);
  const browser = await startPairedBrowser(daemon, { headless: true });
  t.after(() => browser.stop());
  assert.equal((await until(() => daemon.json("tabs", "list"))).tabs.length, 1);
});

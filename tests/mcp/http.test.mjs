import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { after, test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { managedEnv, processesWith, profileOf } from "../desk/support.mjs";
import { binary, run, startDaemon, startSite, until } from "../support/stack.mjs";
import { frame, initialize, startHttp } from "./support.mjs";

const [site, daemon] = await Promise.all([startSite(), startDaemon({ env: managedEnv() })]);
const server = await startHttp(["sctl-mcp", ...daemon.flags]);
after(() => Promise.all([server.stop(), daemon.stop(), site.stop()]));

async function statusOf(headers, url = server.url) {
  const usual = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  const sent = request(url, { method: "POST", headers: { ...usual, ...headers } }).end(frame({ id: 1, ...initialize }));
  const [response] = await once(sent, "response");
  response.destroy();
  return response.statusCode;
}

async function connect(t, { url, token }, name, options) {
  const mcp = new Client({ name, version: "1" }, { capabilities: { elicitation: {} }, ...options });
  mcp.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { confirm: true } }));
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit });
  await mcp.connect(transport);
  t.after(() => mcp.close());
  const text = async (name, args) => (await mcp.callTool({ name, arguments: args })).content[0].text;
  return { mcp, transport, text, call: async (...call) => JSON.parse(await text(...call)) };
}

test("a request needs the token, and a Host and an Origin on loopback", async () => {
  const authorization = `Bearer ${server.token}`;
  const control = readFileSync(join(daemon.dataDir, "control.token"), "utf8");
  for (const [headers, status] of [
    [{ authorization }, 200],
    [{ authorization, origin: "http://localhost:6274" }, 200],
    [{}, 401],
    [{ authorization: "Bearer " }, 401],
    [{ authorization: `Bearer ${control}` }, 401],
    [{ authorization, host: "a.test" }, 403],
    [{ authorization, origin: "http://a.test" }, 403],
    [{ authorization, origin: "http://localhost.a.test" }, 403],
    [{ authorization, origin: "null" }, 403],
  ]) {
    assert.equal(await statusOf(headers), status, JSON.stringify(headers));
  }
  assert.equal(await statusOf({ authorization }, new URL("/", server.url)), 404);
  assert.equal(statSync(server.file).mode & 0o777, 0o600);
  assert.ok(!server.output.stderr.includes(server.token));
});

test("a port that is taken or is no number is explained", async () => {
  for (const [PORT, message] of [
    [new URL(server.url).port, /cannot listen on 127\.0\.0\.1:\d+.*Set PORT/],
    ["http", /PORT is “http”/],
  ]) {
    const { status, stderr } = await run(binary("sctl-mcp"), [...daemon.flags, "--http"], { env: { PORT } });
    assert.equal(status, 3);
    assert.match(stderr, message);
  }
});

test("each session has its own browser, which closes with it", async (t) => {
  const [one, other] = await Promise.all([connect(t, server, "same"), connect(t, server, "same")]);
  const profile = profileOf((await one.call("browser_open")).mine.chromePid);
  assert.match(await other.text("tabs_list"), /^NO_BROWSER_CONNECTED/);
  assert.equal((await one.call("confirm_action", { message: "Go on?" })).confirmed, true);
  await one.transport.terminateSession();
  await until(() => processesWith(profile).length === 0);
});

test("without sessions a client is known by its name, also to a standalone server", async (t) => {
  const standalone = await startHttp(["sctl", "mcp", "--standalone", ...daemon.flags], managedEnv());
  t.after(() => standalone.stop());
  assert.equal(standalone.token, server.token);
  const modern = { versionNegotiation: { mode: "auto" } };
  const [one, other] = await Promise.all(["one", "other"].map((name) => connect(t, standalone, name, modern)));
  assert.equal(one.mcp.getNegotiatedProtocolVersion(), "2026-07-28");

  await one.call("run_flow", { steps: [{ action: "navigate", url: site.page("<title>Kept</title>") }] });
  assert.equal((await one.call("page_snapshot")).title, "Kept");
  assert.equal((await one.call("confirm_action", { message: "Go on?" })).confirmed, true);
  assert.equal((await one.call("list_tasks")).tasks.length, 1);
  assert.deepEqual((await other.call("list_tasks")).tasks, []);
  assert.equal((await other.call("browser_status")).open, false);
});

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { managedEnv } from "../desk/support.mjs";
import { startSite, temporaryDirectory, until } from "../support/stack.mjs";
import { modernClient, startRaw } from "./support.mjs";

const site = await startSite();
const server = startRaw(["mcp", "--standalone", "--data-dir", temporaryDirectory("data")], "sctl", managedEnv());
after(() => Promise.all([server.stop(), site.stop()]));

const plain = modernClient(server, {});
const extended = modernClient(server, { extensions: { "io.modelcontextprotocol/tasks": {} } });
const text = async (name, args) => (await plain("tools/call", { name, arguments: args })).content[0].text;
const call = async (name, args) => JSON.parse(await text(name, args));
const show = (html) => call("page_navigate", { action: "goto", url: site.page(html) });
const never = { kind: "text", value: "never", timeout: 600_000 };

test("a call gives its result inline, and is listed as a task", async () => {
  await show("<p>Here</p>");
  const result = await call("watch_until", { kind: "text", value: "Here", timeout: 30_000 });
  const error = await text("run_flow", { steps: [{ action: "press" }] });
  const [watched, failed] = (await call("list_tasks")).tasks;
  assert.deepEqual(watched, { id: watched.id, name: "watch_until", status: "completed", result });
  assert.deepEqual(failed, { id: failed.id, name: "run_flow", status: "failed", error });
  assert.equal((await call("cancel_task", { id: watched.id })).status, "completed");
  assert.equal(await text("get_task", { id: "7" }), "NOT_FOUND: Unknown task: 7");
});

test("a background task is returned at once, and wait_task cancels one that outlasts it", async () => {
  const { id, status } = await call("watch_until", { ...never, value: "Later", background: true });
  assert.equal(status, "working");
  await call("page_eval", { expression: "document.body.append('Later')" });
  assert.equal((await call("wait_task", { id, timeout: 30_000 })).result.matched, true);

  const endless = await call("watch_until", { ...never, background: "true" });
  assert.equal((await call("wait_task", { id: endless.id, timeout: 1 })).status, "cancelled");
  assert.match(await text("watch_until", { kind: "text", background: true }), /^INVALID_REQUEST/);
  assert.match(await text("watch_until", { ...never, background: "soon" }), /^INVALID_REQUEST/);
});

test("a cancelled flow takes no further step, and its caller is told", async () => {
  let held;
  site.route("/held", (_, response) => {
    held = response;
  });
  await show("");
  const steps = [
    { action: "navigate", url: site.url("/held") },
    { action: "click", name: "Pay" },
  ];
  const running = text("run_flow", { steps });
  await until(() => held);
  const { id } = (await call("list_tasks")).tasks.at(-1);
  assert.equal((await call("cancel_task", { id })).status, "cancelled");
  assert.match(await running, /^OPERATION_EXPIRED: the task was cancelled/);

  held.writeHead(200, { "content-type": "text/html" }).end(`<button onclick="window.paid = true">Pay</button>`);
  await call("page_wait", { text: "Pay" });
  assert.equal((await call("page_eval", { expression: "'paid' in window" })).value, false);
  assert.equal((await call("get_task", { id })).status, "cancelled");
});

test("a host with the tasks extension gets, updates and cancels them by its methods", async () => {
  const begin = (name, args) => extended("tools/call", { name, arguments: { ...args, background: true } });
  const ended = (taskId) =>
    until(async () => {
      const task = await extended("tasks/get", { taskId });
      return task.status !== "working" && task;
    });
  const created = await begin("watch_until", never);
  assert.deepEqual([created.resultType, created.status], ["task", "working"]);
  const { taskId } = created;
  assert.equal((await extended("tasks/update", { taskId, inputResponses: {} })).resultType, "complete");
  assert.equal((await extended("tasks/cancel", { taskId })).resultType, "complete");
  assert.equal((await ended(taskId)).status, "cancelled");

  const done = await ended((await begin("watch_until", { ...never, timeout: 0 })).taskId);
  assert.deepEqual([done.status, JSON.parse(done.result.content[0].text).matched], ["completed", false]);
  const failed = await ended((await begin("run_flow", { steps: [{ action: "press" }] })).taskId);
  assert.deepEqual([failed.status, failed.result.isError], ["completed", true]);
  assert.equal((await extended("tasks/get", { taskId: "7" })).error.code, -32602);
  assert.equal((await plain("tasks/get", { taskId })).error.code, -32021);
});

test("list_calls gives this client's last hundred calls, without the steps of its flows", async () => {
  for (let count = 0; count < 100; count++) await call("browsers_list");
  const result = await text("run_flow", { steps: [{ action: "press", key: "Tab" }] });
  const { calls } = await call("list_calls");
  assert.deepEqual(
    calls.map(({ tool }) => tool),
    [...Array(99).fill("browsers_list"), "run_flow"],
  );
  const { timestamp, durationMs, resultBytes } = calls.at(-1);
  assert.ok(timestamp >= calls[0].timestamp && durationMs > 0);
  assert.equal(resultBytes, Buffer.byteLength(result));
});

test("the server ends when its client leaves, whatever is still running", async () => {
  const { id } = await call("watch_until", { ...never, background: true });
  const waiting = text("wait_task", { id, timeout: 600_000 });
  server.child.stdin.end();
  assert.match(await waiting, /the client left/);
  assert.equal((await server.exited).status, 0);
});

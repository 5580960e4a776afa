// Calls through the sidecar into a real browser.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { answer } from "../cli/support.mjs";
import { approvalWindow, noApprovalWindow } from "../support/extension.mjs";
import { prepareDaemon, startClient, startDaemon, startStack, until } from "../support/stack.mjs";
import { connectOfficial, frame, initialize, officialClients, startRaw } from "./support.mjs";

const s = await startStack({ policy: "guarded" });
after(() => s.stop());

const form = `<title>Form</title><input aria-label="Name"><button onclick="document.title = 'Sent'">Send</button>`;
await s.daemon.json("rules", "ask", "careful.test");

for (const official of officialClients) {
  describe(official.name, () => {
    test("hears progress while the person is asked, then works on the page", async (t) => {
      const { mcp, call } = await connectOfficial(official, s.daemon);
      t.after(() => mcp.close());
      if (official.version) assert.equal(mcp.getNegotiatedProtocolVersion(), official.version);
      assert.equal(mcp.getServerVersion().name, "sctl");
      assert((await mcp.listTools()).tools.some((tool) => tool.name === "page_click"));

      const heard = [];
      const onprogress = (progress) => heard.push(progress);
      const navigating = call("page_navigate", { action: "goto", url: s.site.page(form) }, { onprogress });
      await until(() => heard.length > 0);
      assert.equal(heard[0].progress, 1);
      assert.match(heard[0].message, /\w/);
      await answer(s.browser, "Allow");
      const { content, structuredContent } = await navigating;
      assert.equal(structuredContent, undefined);
      assert.deepEqual(content, [{ type: "text", text: JSON.stringify(JSON.parse(content[0].text)) }]);

      heard.length = 0;
      const snapshot = (await call("page_snapshot", {}, { onprogress })).content;
      assert.equal(JSON.parse(snapshot[0].text).contentTrust, "untrusted-page-content");
      const [, ref] = /button "Send".*\[ref=(e\d+)\]/.exec(snapshot[1].text);
      assert.equal(
        JSON.parse((await call("page_click", { ref, count: "1", button: null })).content[0].text).title,
        "Sent",
      );
      const [image, caption] = (await call("page_screenshot")).content;
      assert.deepEqual([image.type, image.mimeType, caption.type], ["image", "image/png", "text"]);
      assert.deepEqual(heard, []);

      const refused = await call("page_click", { reff: ref });
      assert.equal(refused.isError, true);
      assert.match(refused.content[0].text, /^INVALID_REQUEST: unknown argument reff; valid: .*selector/);
      const { rows } = await s.daemon.json("audit", "--client", official.name);
      assert(rows.some((row) => row.operation === "page_navigate"));
    });

    test("voids a request by cancelling it", async (t) => {
      const { mcp, call } = await connectOfficial(official, s.daemon);
      t.after(() => mcp.close());
      const tabId = await openCareful((name, args) =>
        call(name, args).then(({ content }) => JSON.parse(content[0].text)),
      );
      const cancel = new AbortController();
      const clicking = call("page_click", { tabId, selector: "button" }, { signal: cancel.signal });
      await approvalWindow(s.browser);
      cancel.abort();
      await assert.rejects(clicking);
      await noApprovalWindow(s.browser);
      assert.equal(JSON.parse((await call("page_snapshot", { tabId })).content[0].text).title, "Form");
    });
  });
}

/** Opens the form on the site where every action is asked about, and allows the client there. */
async function openCareful(call) {
  const opening = call("page_navigate", { action: "goto", url: s.site.page(form, { host: "careful.test" }) });
  await answer(s.browser, "Allow");
  return (await opening).tabId;
}

test("progress repeats with a rising counter, and closing stdin voids the request", async (t) => {
  const sidecar = startRaw([...s.daemon.flags, "--name", "leaver"]);
  t.after(() => sidecar.stop());
  await sidecar.request(initialize);
  const call = (name, args) => sidecar.request({ method: "tools/call", params: { name, arguments: args } });
  await openCareful((...args) => call(...args).then((line) => JSON.parse(JSON.parse(line).result.content[0].text)));
  const progress = () => sidecar.lines.map(JSON.parse).filter((message) => message.method === "notifications/progress");
  assert.deepEqual(progress(), [], "there was no token");

  const params = { name: "page_click", arguments: { selector: "button" }, _meta: { progressToken: "t" } };
  sidecar.child.stdin.write(frame({ id: "click", method: "tools/call", params }));
  await until(() => progress().length >= 2);
  const counters = progress().map(({ params }) => [params.progressToken, params.progress]);
  assert.deepEqual(counters.slice(0, 2), [
    ["t", 1],
    ["t", 2],
  ]);
  sidecar.child.stdin.end();
  assert.equal((await sidecar.exited).status, 0);
  await noApprovalWindow(s.browser);
});

test("the sctl tool calls an unlisted tool, and a large result arrives whole", async (t) => {
  const client = await startClient({ daemon: s.daemon, tools: "compact", args: ["--name", "sdk-1"] });
  t.after(() => client.stop());
  const { tabId } = await client.call("page_navigate", { action: "goto", url: s.site.page(form) });
  for (const given of ['{"selector":"button"}', { selector: "button" }]) {
    assert.equal((await client.call("sctl", { tool: "page_hover", arguments: given })).tabId, tabId);
  }
  assert.equal((await client.call("sctl", { tool: "browsers_list", arguments: "{}" })).browsers.length, 1);
  assert.equal((await client.call("page_eval", { expression: "'é\"'.repeat(400_000)" })).value, 'é"'.repeat(400_000));
  assert.equal((await client.fails("page_eval", { expression: "'x'.repeat(5_000_000)" })).code, "PAYLOAD_TOO_LARGE");
  assert.equal((await client.call("page_eval", { expression: "1 + 1" })).value, 2);
});

test("with the app closed it says how to start it, and carries on once it is there", async (t) => {
  const place = await prepareDaemon();
  const client = await startClient({ daemon: place });
  t.after(() => client.stop());
  assert((await client.mcp.listTools()).tools.length > 0);
  for (let round = 0; round < 2; round++) {
    const { code, message } = await client.fails("tabs_list");
    assert.equal(code, "DAEMON_UNREACHABLE");
    assert.match(message, /Start the sctl app/);
    const daemon = await startDaemon({ dataDir: place.dataDir, address: place.address });
    t.after(() => daemon.stop());
    if (round === 0) await until(() => client.log().includes("connected to the daemon"));
    assert.deepEqual(await client.call("browsers_list"), { browsers: [] });
    assert.equal((await client.fails("tabs_list")).code, "NO_BROWSER_CONNECTED");
    await daemon.stop();
  }
});

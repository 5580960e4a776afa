// The events and the replay app, in a paired browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { ResourceUpdatedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { sharedBrowser } from "../page/support.mjs";
import { openPage } from "../support/extension.mjs";
import { startClient, until } from "../support/stack.mjs";
import { modernClient, startRaw } from "./support.mjs";

const EVENTS = "browser://events";
const REPLAY = "ui://sctl/replay";
const s = sharedBrowser();

const read = async (uri, client = s.client) => (await client.mcp.readResource({ uri })).contents;
const events = async () => JSON.parse((await read(EVENTS))[0]?.text ?? "[]");
const has = (wanted) =>
  until(async () => (await events()).some((event) => Object.keys(wanted).every((key) => event[key] === wanted[key])), {
    what: JSON.stringify(wanted),
  });

/** Shows the app as a host does: in a sandboxed frame with no network, answering its greeting. */
async function host(client) {
  const [{ text, mimeType }] = await read(REPLAY, client);
  assert.equal(mimeType, "text/html;profile=mcp-app");
  // Only this test evaluates text.
  const policy = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'";
  const app = s.site.page(text, { headers: { "content-security-policy": policy } });
  const page = await openPage(
    s.browser,
    s.site.page(`<script>
      var heard = [];
      onmessage = ({ source, data: { id, method } }) => {
        heard.push(method);
        if (method === "ui/initialize") source.postMessage({ jsonrpc: "2.0", id, result: { hostContext: { theme: "dark" } } }, "*");
      };
    </script><iframe sandbox="allow-scripts allow-same-origin" width=900 height=500 src="${app}"></iframe>`),
  );
  await until(() => page.evaluate(`heard.includes("ui/notifications/size-changed")`));
  return {
    text,
    heard: await page.evaluate("heard"),
    run: (code) => page.evaluate(`frames[0].eval(${JSON.stringify(code)})`),
  };
}

test("both resources are listed, and are empty at first", async () => {
  const { resources } = await s.client.mcp.listResources();
  assert.deepEqual(
    resources.map(({ uri, name, mimeType }) => [uri, name, mimeType]),
    [
      [EVENTS, "browser-events", "application/json"],
      [REPLAY, "browser-replay", "text/html;profile=mcp-app"],
    ],
  );
  assert.deepEqual(await read(EVENTS), []);
  assert.match(await (await host()).run("document.body.innerText"), /^No actions yet[^\n]*$/);
});

test("every kind of event is kept, in order, and watch_until finds them", async () => {
  s.site.route("/broken", (request) => request.destroy());
  await s.show(`<p id=old>Old</p><button onclick="
    for (const level of ['log', 'info', 'warn', 'error', 'debug']) console[level]('said', level);
    fetch('/missing'); fetch('/broken').catch(() => {});
    old.remove(); this.title = 'x'; this.after(document.createElement('aside')); location.hash = 'next';
  ">Go</button>`);
  const { url } = await s.call("page_click", { name: "Go" });
  for (const level of ["log", "info", "warn", "error", "debug"])
    await has({ type: "console", level, text: `said ${level}` });
  await has({ type: "network", url: s.site.url("/missing"), status: 404, failed: false });
  await has({ type: "network", url: s.site.url("/broken"), status: 0, failed: true });
  await has({ type: "navigation", url });
  for (const [kind, target] of Object.entries({ removed: "P", changed: "BUTTON", added: "ASIDE" })) {
    await has({ type: "dom", kind, target });
  }
  const times = (await events()).map(({ timestamp }) => timestamp);
  assert.deepEqual(times, times.toSorted());

  const finds = async (value, timeout) => (await s.call("watch_until", { kind: "event", value, timeout })).matched;
  for (const value of ["navigation", "said warn", "/missing", "ASIDE"]) assert.ok(await finds(value, 0), value);
  assert.ok(!(await finds("VIDEO", 0)));
  await s.value("void setTimeout(() => document.body.append(document.createElement('video')), 100)");
  assert.ok(await finds("VIDEO", 30_000));
});

test("subscribers of both eras hear of new events, also once the buffer is full", async (t) => {
  await s.value("for (let n = 0; n < 150; n++) console.log('line', n)");
  await has({ text: "line 149" });
  const kept = await events();
  assert.deepEqual([kept.length, kept.some(({ text }) => text === "line 49")], [100, false]);

  let heard;
  s.client.mcp.setNotificationHandler(ResourceUpdatedNotificationSchema, ({ params }) => {
    heard = params.uri;
  });
  await s.client.mcp.subscribeResource({ uri: EVENTS });
  await s.value("console.log('more')");
  await until(() => heard === EVENTS);
  await s.client.mcp.unsubscribeResource({ uri: EVENTS });

  const modern = startRaw([...s.daemon.flags, "--name", "test-client"]);
  t.after(() => modern.stop());
  const listening = modernClient(modern, {})("subscriptions/listen", {
    notifications: { resourceSubscriptions: [EVENTS] },
  });
  await until(() => modern.lines.some((line) => line.includes("notifications/resources/updated")));
  modern.child.stdin.end();
  await listening;
  const log = (await s.cli("audit")).stdout;
  assert.match(log, /recent events/);
  assert.doesNotMatch(log, /new events/);
});

test("the replay app steps through the actions, shows their text as text, and holds nothing that was typed", async (t) => {
  const client = await startClient({ daemon: s.daemon, name: "player" });
  t.after(client.stop);
  const hostile = "?</script><img src=x onerror=window.hacked=1><!--";
  const url =
    s.site.page(`<input aria-label=Note><input type=password aria-label=Pin>
    <button style="position:absolute;left:600px;top:380px;width:80px;height:40px">Send</button>`) + hostile;
  await client.call("page_navigate", { action: "goto", url });
  await client.call("run_flow", {
    steps: [
      { action: "type", name: "Note", text: "private" },
      { action: "fill", name: "Pin", text: "private" },
      { action: "press", key: "7" },
      { action: "press", key: "Tab" },
      { action: "hover", name: "Send" },
    ],
  });
  await client.call("page_click", { selector: "button" });
  const ref = /button "Send".*\[ref=(e\d+)/.exec((await client.call("page_snapshot")).text)[1];

  const { text, heard, run } = await host(client);
  assert.deepEqual(heard.slice(0, 2), ["ui/initialize", "ui/notifications/initialized"]);
  assert.ok(!text.includes("private"));
  const rows = await run(
    `[...document.querySelectorAll("li button")].map((row) => [...row.children].map((part) => part.textContent))`,
  );
  assert.deepEqual(
    rows.map(([action]) => action),
    ["navigate", "type", "fill", "press", "press", "hover", "click"],
  );
  assert.deepEqual(
    [0, 3, 4, 5, 6].map((row) => rows[row][1]),
    [url, "•", "Tab", ref, ref],
  );
  assert.deepEqual(await run("[document.images.length, 'hacked' in window, getComputedStyle(stage).colorScheme]"), [
    0,
    false,
    "dark",
  ]);

  const seek = (step) =>
    run(`scrubber.value = ${step}; scrubber.dispatchEvent(new Event("input"));
    [position.value, stage.className, effect.className, cursor.style.left, cursor.style.top]`);
  assert.deepEqual(await seek(6), ["7 of 7", "", "ripple", "50%", "50%"]);
  assert.equal((await seek(0))[1], "fade");
  assert.equal((await seek(5))[2], "pulse");
  assert.deepEqual(await run("play.click(); [play.disabled, pause.disabled]"), [true, false]);
  await until(() => run(`position.value === "7 of 7" && pause.disabled`));
  assert.deepEqual(await run("play.click(); pause.click(); [position.value, play.disabled]"), ["1 of 7", false]);
});

test("neither resource shows another client's work, nor a site that has been blocked", async (t) => {
  await s.show(`<script>console.log("balance")</script><button>Pay</button>`, { host: "bank.test" });
  await s.call("page_click", { name: "Pay" });
  await s.show("elsewhere");
  await has({ text: "balance" });
  const all = async (client) => JSON.stringify([await read(EVENTS, client), await read(REPLAY, client)]);
  assert.match(await all(), /bank\.test/);

  const other = await startClient({ daemon: s.daemon, name: "other" });
  t.after(other.stop);
  assert.doesNotMatch(await all(other), /bank\.test|balance/);
  await s.daemon.json("rules", "block", "bank.test");
  assert.doesNotMatch(await all(), /bank\.test|balance/);
});

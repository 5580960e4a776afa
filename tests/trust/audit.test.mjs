import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { startDaemon, startStack, until } from "../support/stack.mjs";
import { readToken } from "./control.mjs";
import { SECRET } from "./operations.mjs";

let s;
before(async () => {
  s = await startStack();
});
after(() => s.stop());

test("every call has one row, which holds nothing typed, read or secret", async () => {
  const url = `${s.site.page(`<p>${SECRET}</p><input aria-label="Note"><button>Send</button>`)}?q=${SECRET}`;
  const { tabId } = await s.call("page_navigate", { action: "goto", url });
  await s.call("page_snapshot");
  await s.call("page_fill", { selector: "input", text: SECRET });
  await s.call("page_type", { text: SECRET });
  await s.call("page_wait", { text: SECRET });
  await s.call("page_click", { selector: "button" });
  await s.fails("page_eval", { expression: `throw "${SECRET}"` });
  await s.fails("page_click", { unknown: SECRET });

  const { rows } = await s.daemon.json("audit", "--client", "test-client");
  rows.sort((a, b) => a.id - b.id);
  assert.deepEqual(
    rows.map(({ operation, outcome }) => `${operation} ${outcome}`),
    [
      "navigate ok",
      "snapshot ok",
      "fill ok",
      "type ok",
      "wait ok",
      "click ok",
      "eval EVAL_ERROR",
      "click INVALID_REQUEST",
    ].map((row) => `page_${row}`),
  );
  const { id, at, durationMs, resultBytes, ...click } = rows[5];
  assert.deepEqual(click, {
    client: "test-client",
    browser: s.browser.info.name,
    tabId,
    site: "a.test",
    operation: "page_click",
    summary: "Clicked button “Send”",
    decision: "allowed by the open policy",
    outcome: "ok",
  });
  assert.ok(durationMs > 0 && resultBytes > 0 && Math.abs(at - Date.now()) < 600_000);

  const { code } = await s.daemon.json("connect");
  const token = readToken(s.daemon);
  await s.daemon.stop();
  for (const name of readdirSync(s.daemon.dataDir, { recursive: true })) {
    const path = join(s.daemon.dataDir, name);
    if (name === "control.token" || !statSync(path).isFile()) continue;
    for (const secret of [SECRET, code, token]) assert.ok(!readFileSync(path).includes(secret), `${name}: ${secret}`);
  }
  s.daemon = await startDaemon(s.daemon);
});

test("a restart moves no agent to the person's tab, and revives no ref", async () => {
  const online = () => until(async () => (await s.call("browsers_list")).browsers[0].online);
  const buttonRef = ({ text }) => /\[ref=(e\d+)\]/.exec(text)[1];
  await online();
  const tabId = await s.open("<button>Send</button>");
  const old = buttonRef(await s.call("page_snapshot"));
  await s.daemon.stop("SIGKILL");
  s.daemon = await startDaemon(s.daemon);
  await online();
  const again = await s.call("page_snapshot");
  assert.deepEqual([again.tabId, typeof again.activeTabId], [tabId, "number"]);
  assert.notEqual(buttonRef(again), old);
  assert.equal((await s.fails("page_click", { ref: old })).code, "STALE_REF");
});

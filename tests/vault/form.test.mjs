import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { after, before, test } from "node:test";
import { openPage } from "../support/extension.mjs";
import { until } from "../support/stack.mjs";
import { failed, PASSWORD, RECOVERED, SUBMITTED, startVaultStack, USERNAME, uncertain } from "./support.mjs";

let s;
before(async () => {
  s = await startVaultStack();
});
after(() => s.stop());

const form = (action, more = "") => `<meta charset="utf-8"><form method="post" action="${action}">
  <input id="user" name="user"><input id="pass" name="pass" type="password"><button id="go">Go</button></form>${more}`;

/** Ends a closed gate in the documented way. */
async function recover(tab) {
  assert.equal((await s.fails("tabs_list")).code, "SENSITIVE_PHASE_BLOCKED");
  await s.closeByHand(tab);
  await until(async () => (await s.recover(tab)).code === RECOVERED.code);
  await s.call("tabs_list");
}

/** Submits a form whose server answers once it has seen that the gate is closed. */
async function signIn() {
  const posted = new Promise((resolve) => s.site.route("/session", (...exchange) => resolve(exchange)));
  const tab = await s.signInTab(form("/session"));
  const submitting = s.submit(tab);
  const [request, response] = await posted;
  assert.deepEqual(Object.fromEntries(new URLSearchParams(await text(request))), { user: USERNAME, pass: PASSWORD });
  assert.equal((await s.fails("tabs_list")).code, "SENSITIVE_PHASE_BLOCKED");
  response.writeHead(303, { location: s.page(`<p>Hello ${USERNAME}<script>console.log("in")</script>`) }).end();
  return { tab, receipt: await submitting };
}

test("a form is submitted behind the gate, which opens on a clean page", async () => {
  let { tab, receipt } = await signIn();
  // The cleanup has 2.5 s, which a busy machine can miss.
  for (let tries = 1; receipt.code === "cleanup_unverified" && tries < 8; tries++) {
    await recover(tab);
    ({ tab, receipt } = await signIn());
  }
  assert.deepEqual(receipt, SUBMITTED);

  assert.match((await s.call("page_snapshot")).text, /Hello ann\.marked/);
  assert.equal((await s.call("page_eval", { expression: "history.length" })).value, 1);
  await s.call("page_navigate", { action: "reload" });
  assert.deepEqual((await s.call("debug_console")).records, []);
  assert.deepEqual((await s.call("debug_network")).records, []);
});

test("a refusal before any input leaves the gate open", async () => {
  const cases = [
    [form("/", "<iframe></iframe>")],
    [form("/"), "id.sh0p.test"],
    [form("/").replace('type="password"', "")],
    [form("/").replace('id="go"', 'id="go" disabled')],
    [form("/", '<input id="user">')],
  ];
  for (const [html, host] of cases) {
    const tab = await s.signInTab(html, host);
    assert.deepEqual(await s.submit(tab), failed("entry_rejected"), html);
    assert.equal((await s.call("page_eval", { expression: "pass.value" })).value, "");
  }

  const travelled = await s.signInTab("<p>Earlier");
  await s.call("page_navigate", { action: "goto", url: s.page(form("/")) });
  assert.deepEqual(await s.submit(travelled), failed("entry_rejected"));
  assert.deepEqual(await s.submit(await openPage(s.browser, s.page(form("/")))), failed("tab_not_owned"));
});

test("it does not begin while another call runs", async () => {
  const [tab, busy] = [await s.signInTab(form("/")), await s.signInTab("<p>Busy")];
  const waiting = s.call("page_wait", { tabId: busy.tabId, text: "Done", timeoutMs: 60_000 });
  await until(async () => (await s.daemon.json("status")).requestsInFlight > 0);
  assert.deepEqual(await s.submit(tab), failed("action_active"));
  await s.peek(busy, 'document.body.append("Done")');
  await waiting;
});

test("a form that stays is emptied, and only recovery opens the gate, also after a restart", async () => {
  const tab = await s.signInTab(form("/", "<script>onsubmit = () => false</script>"));
  assert.deepEqual(await s.submit(tab), uncertain("cleanup_unverified", true));
  assert.deepEqual(await s.peek(tab, "[user.value, pass.value]"), ["", ""]);
  assert.equal((await s.daemon.json("status")).sensitivePhaseBlocked, true);
  assert.deepEqual(await s.submit(tab), failed("daemon_refused"));
  await s.restart();
  const { code, message } = await s.fails("tabs_close", { tabIds: [tab.tabId] });
  assert.equal(code, "SENSITIVE_PHASE_BLOCKED");
  assert.match(message, /close that tab.*sctl vault --recover/);

  assert.deepEqual(await s.recover(tab), failed("target_still_present"));
  for (const wrong of [
    { env: { SCTL_AGENT_ID: "stranger" } },
    { origin: "https://a.test" },
    { browser: "other" },
    { tab_id: "12345678" },
  ]) {
    assert.deepEqual(await s.recover(tab, wrong), failed("recovery_mismatch"), JSON.stringify(wrong));
  }
  await recover(tab);
  assert.deepEqual(await s.recover(tab), failed("recovery_unavailable"));
});

test("the gate stays closed after another origin, an echo, or a page that meddles with the form", async () => {
  const cases = [
    [form(s.page("<p>In", "shop.test")), true],
    [form(s.page("<p>In")).replace("post", "get"), true],
    [form("/", "<script>user.oninput = () => pass.replaceWith(pass.cloneNode())</script>"), false],
  ];
  for (const [html, submitted] of cases) {
    const tab = await s.signInTab(html);
    assert.deepEqual(await s.submit(tab), uncertain("cleanup_unverified", submitted), html);
    await recover(tab);
  }
});

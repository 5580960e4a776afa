import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";
import { openPage } from "../support/extension.mjs";
import { until } from "../support/stack.mjs";
import { CODE, FILLED, FORM, failed, fresh, PASSWORD, startVaultStack, USERNAME, uncertain } from "./support.mjs";

let s;
before(async () => {
  s = await startVaultStack();
});
after(() => s.stop());
afterEach(async () => {
  const tabIds = (await s.call("tabs_list")).tabs.slice(1).map((tab) => tab.tabId);
  if (tabIds.length > 0) await s.call("tabs_close", { tabIds });
});

const refOf = async ({ tabId }, name) =>
  new RegExp(`"${name}".*?ref=(e\\d+)`).exec((await s.call("page_snapshot", { tabId })).text)[1];
const values = (tab) => s.peek(tab, `[...document.querySelectorAll("input, textarea")].map((field) => field.value)`);

test("each field gets its value as typed input, by selector and by every spelling of a ref", async () => {
  const tab = await s.signInTab(`${FORM}<script>typed = []; oninput = (event) => typed.push(event.isTrusted)</script>`);
  const listed = (await s.call("tabs_list")).tabs.find(({ tabId }) => tabId === tab.tabId);
  assert.equal(listed.targetId, tab.targetId);
  assert.equal((await s.call("page_snapshot")).targetId, tab.targetId);

  const ref = await refOf(tab, "Key");
  assert.deepEqual(await s.fill(tab, "username", "#user", USERNAME), FILLED);
  for (const element of [ref, `@${ref}`, `ref_${ref.slice(1)}`]) {
    assert.deepEqual(await s.fill(tab, "password", element, PASSWORD), FILLED);
  }
  assert.deepEqual(await s.fill(tab, "totp", "#code", CODE), FILLED);
  assert.deepEqual(await values(tab), [USERNAME, PASSWORD, CODE]);
  assert.deepEqual(await s.peek(tab, "typed"), Array(5).fill(true));
});

test("a look-alike origin gets nothing", async () => {
  for (const host of ["id.sh0p.test", "id.shop.test.evil.test", "www.id.shop.test", "shop.test"]) {
    const tab = await s.signInTab(FORM, host);
    assert.deepEqual(await s.fill(tab, "password", "#pass", PASSWORD), failed("origin_mismatch"), host);
    assert.deepEqual(await values(tab), ["", "", ""]);
  }
  const plain = await s.call("tabs_open", { url: s.site.page(FORM, { host: "id.shop.test" }) });
  assert.deepEqual(await s.fill(plain, "password", "#pass", PASSWORD), failed("origin_mismatch"));
});

test("a frame gets a value only if its origin and the page's are both approved", async () => {
  const other = s.tls.origin("frames.test");
  const field = (name) => `<input type=password aria-label=${name}>`;
  const tab = await s.signInTab(`<iframe src="${s.page(field("Foreign"), "frames.test")}"></iframe>
    <iframe sandbox src="${s.page(field("Sandboxed"))}"></iframe><div id="host"></div>
    <script>host.attachShadow({ mode: "closed" }).innerHTML = "${field("Shadowed")}"</script>`);
  const fill = async (name, origins) => s.fill(tab, "password", await refOf(tab, name), PASSWORD, { origins });
  assert.deepEqual(await fill("Foreign", [s.origin]), failed("origin_mismatch"));
  assert.deepEqual(await fill("Foreign", [other]), failed("origin_mismatch"));
  assert.deepEqual(await fill("Sandboxed", [s.origin]), failed("origin_mismatch"));
  assert.doesNotMatch((await s.call("page_snapshot")).text, /filled/);
  assert.deepEqual(await fill("Foreign", [s.origin, other]), FILLED);
  assert.deepEqual(await fill("Shadowed", [s.origin]), FILLED);
});

test("an unfit element gets nothing, and the tab stays untainted", async () => {
  const tab = await s.signInTab(`${FORM}<textarea id="area"></textarea><input id="search" type="search">
    <input id="off" type="password" disabled><input id="locked" type="password" readonly>
    <input id="hidden" type="password" hidden><input id="flat" type="password" style="width:0;padding:0;border:0">
    <input id="shy" type="password" onfocus="code.focus()"><input id="turncoat" type="password" onfocus="this.type='text'">`);
  const cases = [
    ["password", "#code", "element_kind_mismatch"],
    ["username", "#pass", "element_kind_mismatch"],
    ["totp", "#user", "element_kind_mismatch"],
    ["username", "#area", "element_kind_mismatch"],
    ["username", "#search", "element_kind_mismatch"],
    ["password", "#turncoat", "element_kind_mismatch"],
    ["password", "#off", "element_not_editable"],
    ["password", "#locked", "element_not_editable"],
    ["password", "#hidden", "element_not_visible"],
    ["password", "#flat", "element_not_visible"],
    ["password", "#shy", "focus_failed"],
    ...["#none", "input", "!", "e99999999"].map((element) => ["password", element, "element_not_found"]),
  ];
  for (const [field, element, code] of cases) {
    assert.deepEqual(await s.fill(tab, field, element, PASSWORD), failed(code), element);
  }
  assert.equal((await values(tab)).join(""), "");
  assert.ok((await s.call("page_screenshot")).image);
});

test("a field that does not keep the value makes the receipt indeterminate", async () => {
  const tab = await s.signInTab(`<input id="short" maxlength="3"><input id="hasty" oninput="short.focus()">`);
  assert.deepEqual(await s.fill(tab, "totp", "#short", CODE), uncertain("fill_length_mismatch"));
  assert.deepEqual(await s.fill(tab, "totp", "#hasty", CODE), uncertain("fill_focus_lost"));
  assert.equal((await s.fails("page_screenshot")).code, "TAB_TAINTED");
});

test("a request ID works once, and a refusal ahead of the journal leaves it unused", async () => {
  const [tab, once] = [await s.signInTab(FORM), fresh()];
  await s.call("debug_start");
  assert.deepEqual(await s.fill(tab, "totp", "#code", CODE, once), failed("capture_or_action_active"));
  await s.call("debug_stop");
  assert.deepEqual(
    await s.fill({ targetId: tab.targetId.slice(0, 16) }, "totp", "#code", CODE, once),
    failed("tab_not_found"),
  );
  const stranger = { ...once, env: { SCTL_AGENT_ID: "stranger" } };
  assert.deepEqual(await s.fill(tab, "totp", "#code", CODE, stranger), failed("tab_not_owned"));
  assert.deepEqual(await s.fill(tab, "totp", "#none", CODE, once), failed("element_not_found"));
  assert.deepEqual(await s.fill(tab, "totp", "#code", CODE, once), failed("request_already_used"));
  assert.deepEqual(await s.submit(tab, once), failed("request_already_used"));
});

test("a browser is named in full, and the person's rules hold", async () => {
  const tab = await s.signInTab(FORM, "ruled.test");
  const destination = { origins: [s.tls.origin("ruled.test")], tab_id: tab.targetId, element: "#code" };
  const fill = (browser) => s.fill(tab, "totp", "", CODE, { destination: { ...destination, browser } });
  const { id } = s.browser.info;
  assert.deepEqual(await fill(id.slice(0, 8)), failed("browser_unavailable"));
  await s.daemon.json("rules", "read-only", "ruled.test");
  assert.deepEqual(await fill(id), failed("daemon_refused"));
  await s.daemon.json("rules", "remove", "ruled.test");
  assert.deepEqual(await fill(id), FILLED);
});

test("a tab with the person's history is refused, and one of theirs with none is not", async () => {
  const [used, bare] = [await openPage(s.browser, s.page("<p>Earlier")), await openPage(s.browser, s.page(FORM))];
  await used.send("Page.navigate", { url: s.page(FORM) });
  assert.deepEqual(await s.fill(used, "totp", "#code", CODE), failed("tab_not_dedicated"));
  assert.deepEqual(await s.fill(bare, "totp", "#code", CODE), FILLED);
});

test("a document that a caller has scripted is refused until it is reloaded", async () => {
  const tab = await s.signInTab(FORM);
  const fill = () => s.fill(tab, "password", "#pass", PASSWORD);
  const reload = () => s.call("page_navigate", { action: "reload" });
  for (const [name, args] of [
    ["page_eval", { expression: "1" }],
    ["cdp_send", { method: "Runtime.evaluate", params: { expression: "1" } }],
  ]) {
    await s.call(name, args);
    await s.call("page_detach");
    assert.deepEqual(await fill(), failed("document_scripted"), name);
    await reload();
  }

  for (const detaches of [true, false]) {
    await s.call("cdp_send", { method: "Page.addScriptToEvaluateOnNewDocument", params: { source: "lurks = true" } });
    await reload();
    if (detaches) await s.call("page_detach");
    assert.deepEqual(await fill(), failed("document_scripted"));
    await reload();
  }
  assert.deepEqual(await fill(), FILLED);
  assert.equal(await s.peek(tab, "typeof lurks"), "undefined");
});

test("a script in the opener cannot wait for the value, nor fetch it afterwards", async () => {
  const opener = await s.signInTab(`<button onclick="window.open('${s.page(FORM)}')">Sign in</button>`);
  const reload = ({ tabId }) => s.call("page_navigate", { tabId, action: "reload" });
  const popupOf = async (name, args) => {
    const { newTabId } = await s.call(name, { tabId: opener.tabId, ...args });
    await s.call("page_wait", { tabId: newTabId, selector: "#pass" });
    return (await s.call("tabs_list")).tabs.find(({ tabId }) => tabId === newTabId);
  };
  await s.call("page_eval", { expression: "1" });
  await reload(opener);
  const clean = await popupOf("page_click", { name: "Sign in" });
  assert.deepEqual(await s.fill(clean, "password", "#pass", PASSWORD), FILLED);
  assert.equal((await s.fails("page_eval", { tabId: opener.tabId, expression: "1" })).code, "TAB_TAINTED");
  await s.call("tabs_close", { tabIds: [clean.tabId] });

  // What the script has left in the popup stays there, whatever becomes of the opener.
  const popup = await popupOf("page_eval", { expression: `void open("${s.page(FORM)}")` });
  await s.call("tabs_close", { tabIds: [opener.tabId] });
  assert.deepEqual(await s.fill(popup, "password", "#pass", PASSWORD), failed("document_scripted"));
  const [row] = (await s.daemon.json("audit", "--limit", "1")).rows;
  assert.deepEqual([row.operation, row.outcome], ["vault_fill", "DOCUMENT_SCRIPTED"]);
});

test("a deadline that passes while the tab is busy fills nothing", async () => {
  const tab = await s.signInTab(FORM);
  const busy = new AbortController();
  const waiting = s.call("page_wait", { text: "never", timeoutMs: 60_000 }, { signal: busy.signal }).catch(() => {});
  await until(async () => (await s.daemon.json("status")).requestsInFlight > 0);
  const deadline = Date.now() / 1000 + 1.5;
  const filling = s.fill(tab, "totp", "#code", CODE, { deadline });
  await until(() => Date.now() / 1000 > deadline);
  busy.abort();
  await waiting;
  // A very slow machine reaches the driver's own checks of the deadline first.
  assert.match((await filling).code, /^(deadline_passed|invalid_request|adapter_timeout)$/);
  assert.deepEqual(await values(tab), ["", "", ""]);
});

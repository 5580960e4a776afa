// The guarded policy's questions, answered in the browser's approval window.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { approvalWindow, noApprovalWindow, openPage, openPopup } from "../support/extension.mjs";
import { startDaemon, startStack, temporaryDirectory, until } from "../support/stack.mjs";
import { connectControl } from "./control.mjs";
import { commands, PAGE, SECRET } from "./operations.mjs";

let s;
before(async () => {
  s = await startStack({ policy: "guarded" });
  await answering(s.call("tabs_open", { url: s.site.page("home"), background: true }), /use a\.test/, "Allow");
});
after(() => s.stop());

async function answer(question, button) {
  const window = await until(async () => {
    const window = await approvalWindow(s.browser);
    return question.test(await window.text()) && window;
  });
  await window.click(button);
}

async function answering(call, question, button) {
  const [result] = await Promise.all([call, answer(question, button)]);
  await noApprovalWindow(s.browser);
  return result;
}

async function restart(policy) {
  await s.daemon.stop();
  s.daemon = await startDaemon({ ...s.daemon, policy });
  await until(async () => (await s.call("browsers_list")).browsers[0].online);
}

test("a grant does not follow a click to another site, whose content needs its own answer", async () => {
  const elsewhere = s.site.page(PAGE, { host: "sub.a.test" });
  const tabId = await s.open(`<a href="${elsewhere}">Go</a>`);
  const clicked = await s.call("page_click", { tabId, selector: "a" });
  assert.equal(clicked.url, new URL(elsewhere).origin);
  assert.ok(!JSON.stringify(clicked).includes(SECRET));

  const { text } = await answering(
    s.call("page_snapshot", { tabId, timeoutMs: 5000 }),
    /use sub\.a\.test/,
    "Read only",
  );
  assert.match(text, new RegExp(SECRET));
  assert.equal((await s.fails("page_click", { tabId, selector: "#button" })).code, "USER_REJECTED");
});

test("a frame is read under its page's grant, but script in it needs its own", async () => {
  const tabId = await s.open(`<iframe src="${s.site.page(PAGE, { host: "widget.test" })}"></iframe>`);
  const ref = /button "Pay".*\[ref=(e\d+)\]/.exec((await s.call("page_snapshot", { tabId })).text)[1];
  const evaluated = s.fails("page_eval", { tabId, ref, expression: "() => document.title" });
  assert.equal((await answering(evaluated, /use widget\.test/, "Deny")).code, "USER_REJECTED");
});

test("a page that an agent wrote vouches for no frame", async () => {
  const url = `data:text/html,<p>wrapper<iframe src="${s.site.page(PAGE, { host: "wrapped.test" })}"></iframe>`;
  await answering(s.call("tabs_open", { url, background: true }), /pages with no site/, "Allow");
  await s.call("page_wait", { load: "load" });
  const { text } = await s.call("page_snapshot");
  assert.ok(text.includes("wrapper") && !text.includes(SECRET), text);
});

test("closing the person's tab is asked about, and closing one's own is not", async () => {
  await s.call("tabs_close", { tabIds: [await s.open("mine")] });
  const url = s.site.page("<title>Draft <b>reply</b></title>");
  await openPage(s.browser, url, { background: true });
  const find = async () => (await s.call("tabs_list")).tabs.find((tab) => tab.url === url);
  const closed = s.call("tabs_close", { tabIds: [(await find()).tabId] });
  await answering(closed, /close your tabs.*a\.test: Draft <b>reply<\/b>/s, "Allow once");
  assert.equal(await find(), undefined);
});

test("a paste is asked about", async () => {
  const tabId = await s.open(PAGE);
  const pasted = s.fails("page_press", { tabId, key: "Control+V" });
  assert.equal((await answering(pasted, /paste from your clipboard/, "Deny")).code, "USER_REJECTED");
  assert.equal((await s.fails("page_press", { tabId, key: "Shift+Insert" })).code, "USER_REJECTED");
});

test("personal data, sign-ins and destruction each have a question of their own", async () => {
  const url = "https://mail.a.test/";
  for (const [tool, args, question] of [
    ["history", { action: "search" }, /read your browsing history/],
    ["cookies", { action: "list", url }, /sign-ins on mail\.a\.test/],
    ["cookies", { action: "list" }, /sign-ins on every site/],
    ["history", { action: "rm", urls: [url], confirm: true }, /delete pages from your history.*mail\.a\.test/s],
  ]) {
    await answering(s.call(tool, args), question, "Always");
    await s.call(tool, args);
  }
  const cleared = s.fails("history", { action: "clear", confirm: true });
  assert.equal((await answering(cleared, /clear your history/, "Deny")).code, "USER_REJECTED");
});

test("an upload shows its paths, and Always covers that folder", async () => {
  const folder = temporaryDirectory("uploads");
  const [first, second] = ["first.txt", "second.txt"].map((name) => join(folder, name));
  for (const file of [first, second]) writeFileSync(file, "x");
  const tabId = await s.open(PAGE);
  const upload = (file) => s.call("page_upload", { tabId, selector: "#file", files: [file] });
  await answering(upload(first), /send files to a\.test.*first\.txt/s, "Always");
  await upload(second);
  assert.equal((await s.call("page_eval", { tabId, expression: "file.files[0].name" })).value, "second.txt");
});

test("a rule that asks does so for each action, holds no queue, and is void once the caller has gone", async () => {
  const url = s.site.page(`<button onclick="this.textContent++">0</button>`, { host: "asks.test" });
  const { tabId } = await answering(s.call("page_navigate", { action: "goto", url }), /use asks\.test/, "Allow");
  await s.daemon.json("rules", "ask", "asks.test");
  const click = (options) => s.call("page_click", { tabId, selector: "button" }, options);
  await answering(click(), /act on asks\.test/, "Allow once");

  const leave = new AbortController();
  const abandoned = assert.rejects(click({ signal: leave.signal }));
  await approvalWindow(s.browser);
  assert.match((await s.call("page_snapshot", { tabId })).text, /button "1"/);
  leave.abort();
  await Promise.all([abandoned, noApprovalWindow(s.browser)]);
  assert.match((await s.call("page_snapshot", { tabId })).text, /button "1"/);

  const rows = (await s.daemon.json("audit", "--site", "asks.test")).rows.filter(
    (row) => row.operation === "page_click",
  );
  const outcomes = rows.map(({ outcome, decision }) => [outcome, decision]).sort();
  assert.deepEqual(outcomes, [
    ["cancelled", null],
    ["ok", "allowed by you"],
  ]);
});

test("the question of a rule that asks names the action's target, but no typed text", async () => {
  const tabId = await s.open("<input id=note aria-label=Note><button>Send</button>", { host: "asks.test" });
  const ref = /button "Send".*\[ref=(e\d+)\]/.exec((await s.call("page_snapshot", { tabId })).text)[1];
  for (const [tool, args, question] of [
    ["page_click", { ref }, new RegExp(`Click: the element ${ref}.*${ref} was: button “Send”`, "s")],
    ["page_click", { name: "Send", role: "button" }, /Click: the button labelled “Send”/],
    ["page_fill", { selector: "#note", text: SECRET }, /Fill a field: the CSS selector “#note”/],
    ["page_press", { key: "Control+A" }, /Press a key: Control\+A/],
    ["page_press", { key: "Shift+x" }, /Press a key(?!:)/],
  ]) {
    const call = s.call(tool, { tabId, ...args });
    const window = await approvalWindow(s.browser);
    await window.shows(question);
    assert.doesNotMatch(await window.text(), new RegExp(SECRET));
    await answering(call, question, "Allow once");
  }
});

test("no message on the control channel answers a question", async () => {
  const waiting = s.fails("tabs_open", { url: s.site.page(PAGE, { host: "pending.test" }) });
  await approvalWindow(s.browser);
  for (let promptId = 1; promptId <= 20; promptId++) {
    const allow = { answer: "site", readOnly: false, everySite: true, always: true };
    const control = await connectControl(s.daemon);
    assert.equal((await control.call("answer", { promptId, answer: allow })).Err.code, "INVALID_REQUEST");
    control.send({ event: "answer", promptId, answer: allow });
    assert.equal(await control.next(), undefined);
  }
  assert.equal((await answering(waiting, /pending\.test/, "Deny")).code, "USER_REJECTED");
});

test("no command loosens anything, not even after a restart under the open policy", async () => {
  await s.daemon.json("rules", "block", "bank.test");
  const { grants } = await s.daemon.json("rules");
  await restart("open");

  const control = await connectControl(s.daemon);
  const refused = [];
  for (const [name, args] of Object.entries(commands({ site: "bank.test", browser: s.browser.info.id }))) {
    const { Err } = await control.call(name, args);
    if (Err) refused.push([name, Err.code]);
  }
  control.close();
  assert.deepEqual(refused, [
    ["scriptcats_forget", "SCRIPTCAT_NOT_FOUND"],
    ["rules_remove", "BLOCKED"],
    ["resume", "BLOCKED"],
    ["vault_fill", "PAUSED"],
    ["vault_entry", "PAUSED"],
    ["flow_bind", "PAUSED"],
    ["flow_step", "PAUSED"],
    ["flows_save", "NOT_FOUND"],
  ]);
  assert.equal((await s.fails("tabs_list")).code, "PAUSED");
  assert.deepEqual((await s.daemon.json("rules")).grants, grants);

  await (await openPopup(s.browser)).click("Resume agents");
  await until(async () => !(await s.daemon.json("status")).paused);
  assert.equal((await s.fails("tabs_open", { url: "http://bank.test/" })).code, "BLOCKED");

  // The browser was forgotten and paired anew under the open policy, and is still guarded.
  const opened = s.fails("tabs_open", { url: s.site.page(PAGE, { host: "new.test" }) });
  await answer(/without asking/, "Deny");
  assert.equal((await answering(opened, /use new\.test/, "Deny")).code, "USER_REJECTED");
});

test("the person's consent loosens a browser, for as long as the daemon runs under the open policy", async () => {
  const open = (host) => s.call("tabs_open", { url: s.site.page(PAGE, { host }), background: true });
  await restart("open");
  await answering(open("one.test"), /without asking/, "Allow");
  await restart("open");
  await open("two.test");
  await restart("guarded");
  await assert.rejects(answering(open("three.test"), /use three\.test/, "Deny"), { code: "USER_REJECTED" });
});

test("with nobody to ask, a call fails at once and names the open policy", async (t) => {
  const headless = await startStack({ policy: "guarded", headless: true });
  t.after(headless.stop);
  const { code, message } = await headless.fails("tabs_open", { url: headless.site.page(PAGE) });
  assert.equal(code, "BLOCKED");
  assert.match(message, /--policy open/);
});

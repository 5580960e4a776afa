// run_flow and the intent tools.
import assert from "node:assert/strict";
import { test } from "node:test";
import { sharedBrowser } from "../page/support.mjs";
import { until } from "../support/stack.mjs";
import { LOGGER } from "./support.mjs";

const s = sharedBrowser();
const run = (...steps) => s.call("run_flow", { steps });

test("ten steps are one call with a short result, and each has its row in the log", async () => {
  const fields = ["Name", "Email", "Street", "City", "Postcode"];
  const url = s.site.page(`<title>Order</title><form onsubmit="out.textContent = 'Thank you'; return false">
    ${fields.map((name) => `<label>${name} <input name=${name}></label>`).join("")}
    <label>Size <select name=Size><option>Small<option>Large</select></label>
    <label><input type=checkbox name=Gift> Gift</label><button>Submit</button></form><p id=out></p>`);
  const result = await run(
    { action: "navigate", url },
    ...fields.map((name) => ({ action: "fill", name, text: `private ${name}` })),
    { action: "select", name: "Size", value: "Large" },
    { action: "click", name: "Gift" },
    { action: "click", name: "Submit" },
    { action: "check", expectText: "thank  YOU" },
  );
  const { tabId, contentTrust, ...rest } = result;
  assert.deepEqual(rest, {
    ok: true,
    steps: 10,
    url,
    title: "Order",
    navigated: true,
    changes: "+ text: Thank you",
  });
  assert.ok(JSON.stringify(result).length < 600);
  assert.deepEqual(await s.value("Object.fromEntries(new FormData(document.forms[0]))"), {
    ...Object.fromEntries(fields.map((name) => [name, `private ${name}`])),
    Size: "Large",
    Gift: "on",
  });
  const rows = await until(async () => {
    const { rows } = await s.daemon.json("audit");
    return rows.some(({ operation }) => operation === "run_flow") && rows;
  });
  const steps = rows.filter(({ operation }) => operation === "flow_step").map(({ summary }) => summary);
  assert.equal(steps.length, 10);
  assert.ok(steps.includes("Clicked button “Submit”"));
  assert.doesNotMatch(JSON.stringify(rows), /private/);
});

test("type appends, with an input for each character and one change", async () => {
  await s.show(`<input id=f type=email aria-label=Mail value=a@b oninput="log.push(f.value)" onchange="log.push('change')">
    <textarea id=t aria-label=Note>one\ntwo</textarea><div id=e contenteditable role=textbox aria-label=Story><p>Once<p>upon</div>`);
  await run(
    { action: "type", name: "Mail", text: ".c" },
    { action: "type", name: "Note", text: "\n\t🦀" },
    { action: "type", name: "Story", text: 42 },
  );
  await s.logged("a@b.", "a@b.c", "change");
  assert.deepEqual(await s.value("[t.value, e.lastChild.textContent]"), ["one\ntwo\n\t🦀", "upon42"]);
});

test("select takes a value, a label, or a part of just one label", async () => {
  await s.show(`<select id=c aria-label=Colour onchange="log.push(c.value)"><option>-<option value=1>Dark red
    <option value=2>Dark blue<option value=Green>Lime<option value=4>Green</select>`);
  const choose = (value) => ({ action: "select", name: "Colour", value });
  await run(choose("Green"), choose("Dark red"), choose("blue"));
  await s.logged("Green", "1", "2");
  await s.refuses(
    "run_flow",
    { steps: [choose("Dark")] },
    "TARGET_AMBIGUOUS",
    /^step 1 select: 2 options contain "Dark"/,
  );
});

test("scroll moves inside the element, and press and hover reach the page", async () => {
  await s.show(`<section id=box aria-label=Terms style="height:50px;overflow:auto"><h2>Terms</h2><p style="height:900px">Long</section>
    <button onpointerenter="log.push('over')">Tip</button><input aria-label=Q onkeydown="log.push(event.key)">`);
  await run(
    { action: "scroll", name: "Terms", dy: 120 },
    { action: "scroll", name: "Long", dy: 30 },
    { action: "hover", name: "Tip" },
    { action: "fill", name: "Q", text: "x" },
    { action: "press", key: "Enter" },
  );
  assert.deepEqual(await s.value("[box.scrollTop, scrollY, ...log]"), [150, 0, "over", "Enter"]);
});

test("labels, options and expectations are waited for, through a navigation that comes late", async () => {
  const next = s.site.page("<title>Done</title>");
  await s.show(`<script>
    setTimeout(() => document.body.innerHTML = "<select id=c aria-label=Size></select><button id=b>Go</button>", 100);
    setTimeout(() => { c.add(new Option("S")); c.add(new Option("L")); b.onclick = () => setTimeout(() => location = "${next}", 600) }, 300);
  </script><body>`);
  const result = await run(
    { action: "select", name: "Size", value: "L" },
    { action: "click", name: "Go", expectUrl: new URL(next).pathname, expectText: "done" },
  );
  assert.deepEqual([result.url, result.title], [next, "Done"]);
});

test("a uid binds as given, and a dead one is stale", async () => {
  await s.show(`<button id=a>Add</button><button id=b>Add</button>${LOGGER}`);
  const uid = await s.ref("Add");
  await run({ action: "click", uid });
  await s.logged("a");
  await s.value("a.remove()");
  await s.refuses("run_flow", { steps: [{ action: "click", uid }] }, "STALE_REF", /^step 1 click: /);
});

test("page errors pass through behind the step", async () => {
  await s.show(`<button onclick="confirm('Sure?')">Go</button>`);
  await s.refuses("run_flow", { steps: [{ action: "click", name: "Go" }] }, "DIALOG_OPEN", /^step 1 click: .*Sure\?/);
  await s.call("page_dialog", { action: "dismiss" });
  const broken = s.site.route("/broken", (request) => request.socket.destroy());
  await s.refuses(
    "run_flow",
    { steps: [{ action: "navigate", url: broken }] },
    "NAVIGATION_FAILED",
    /^step 1 navigate: /,
  );
});

test("bad steps are refused before any runs", async () => {
  await s.show(`<button id=b>Go</button>${LOGGER}`);
  for (const [step, message] of [
    ["click", "unknown: flow step must be an object"],
    [{ name: "Go" }, "unknown: flow step requires action"],
    [{ action: "jump" }, "jump: unknown action: jump"],
    [{ action: "click" }, "click: action click requires uid or name"],
    [{ action: "check", expectText: "" }, "check: action check requires expectUrl or expectText"],
    [{ action: "fill", name: "A", value: "x" }, "fill: action fill takes text, not value"],
    [{ action: "scroll", name: "A", dy: "far" }, "scroll: flow step dy must be a number"],
  ]) {
    const failure = await s.fails("run_flow", { steps: [{ action: "click", name: "Go" }, step] });
    assert.deepEqual(failure, { code: "INVALID_REQUEST", message: `step 2 ${message}` });
  }
  await s.logged();
  await s.refuses("run_flow", {}, "INVALID_REQUEST", /exactly one of steps and flow/);
  await s.refuses("run_flow", { steps: "Go" }, "INVALID_REQUEST", /must be an array/);
  await s.refuses("run_flow", { flow: "../none" }, "NOT_FOUND", /saved flows: none/);
});

test("steps as models write them", async () => {
  await s.show(`<input id=f aria-label=Code maxlength=2>`);
  const step = {
    action: "fill",
    name: "Code",
    text: "abc",
    near: "",
    role: null,
    dx: 0,
    expectUrl: "",
    expect_text: "x",
  };
  const { warnings } = await s.call("run_flow", { steps: JSON.stringify([step]), flow: "", vars: "" });
  assert.deepEqual(warnings, [
    { step: 1, message: "unknown key expect_text is ignored; did you mean expectText?" },
    { step: 1, message: "the page kept another value: ab" },
  ]);
});

test("compile_flow binds the prefix and never acts", async () => {
  await s.show(`<input id=f aria-label=Q><button id=b>Go</button>${LOGGER}`);
  const [fill, click] = [
    { action: "fill", name: "Q", text: "x" },
    { action: "click", name: "Go" },
  ];
  const later = { action: "hover", name: "Not there yet" };
  const compile = async (steps, more) => {
    const { contentTrust, ...result } = await s.call("compile_flow", { steps, ...more });
    return result;
  };
  const compiled = await compile([fill, click, later], { requireExpect: false });
  const steps = [{ ...fill, uid: await s.ref("Q") }, { ...click, uid: await s.ref("Go") }, later];
  assert.deepEqual(compiled, { ok: true, bound: 2, steps });
  assert.deepEqual(await compile([fill, click]), {
    ok: false,
    error: "action click requires expectUrl or expectText",
    index: 1,
  });
  assert.deepEqual(await compile([fill, later]), {
    ok: false,
    error: "no target for hover name=Not there yet candidates=button:Go",
    index: 1,
  });
  await s.logged();
});

test("verify", async () => {
  await s.show("<h1>Your  Cart</h1><input aria-label=Code value=AB><input aria-label=Empty>");
  const [uid, empty] = [await s.ref("Code"), await s.ref("Empty")];
  for (const [args, pass, evidence] of [
    [{ kind: "uidExists", uid }, true, /exists/],
    [{ kind: "uidExists", uid: "e999999999" }, false, /^uid e999999999 not found$/],
    [{ kind: "role", uid, expected: "textbox" }, true, /"textbox"/],
    [{ kind: "name", uid, expected: "code" }, false, /"Code".*"code"/],
    [{ kind: "value", uid, expected: "AB" }, true, /"AB"/],
    [{ kind: "value", uid: empty, expected: "" }, true, /""/],
    [{ kind: "textContains", expected: "your cart" }, true, /found/],
    [{ kind: "textContains", expected: "" }, false, /not found/],
  ]) {
    const result = await s.call("verify", args);
    assert.equal(result.pass, pass, JSON.stringify(args));
    assert.match(result.evidence, evidence);
  }
  await s.refuses("verify", { kind: "name", uid }, "INVALID_REQUEST", /needs expected/);
});

test("watch_until lets other calls on the tab through", async () => {
  await s.show(`<button onclick="this.outerHTML = '<p role=alert>Sent</p>'">Send</button>`);
  const watch = async (kind, value, timeout) => {
    const { matched, reason } = await s.call("watch_until", { kind, value, timeout });
    return [matched, reason];
  };
  assert.deepEqual(await watch("uid", await s.ref("Send"), 0), [true, "condition met"]);
  assert.deepEqual(await watch("text", "send", 50), [false, "timeout"]);
  const watching = [watch("text", "Sent", 60_000), watch("role", "alert", 60_000)];
  await s.call("page_click", { name: "Send" });
  assert.deepEqual(await Promise.all(watching), Array(2).fill([true, "condition met"]));
});

test("explain", async () => {
  await s.show(`<button style="position:fixed;left:10px;top:20px;width:30px;height:40px">Go</button>`);
  const uid = await s.ref("Go");
  const region = (x) => ({ kind: "region", x, y: 0, width: 50, height: 50 });
  for (const [args, summary, highlight] of [
    [{ kind: "uid", uid }, `button "Go" (${uid})`, "ring"],
    [{ kind: "uid", uid: "x" }, "uid x not found", "none"],
    [region(0), `region (0,0 50x50): ${uid}`, "region"],
    [region(40), "region (40,0 50x50): no elements", "region"],
    [
      { kind: "diff", diff: { added: [{ uid }], removed: [], changed: [] } },
      "diff: 1 added, 0 removed, 0 changed",
      "diff",
    ],
  ]) {
    const result = await s.call("explain", args);
    assert.deepEqual([result.summary, result.annotation.highlight], [summary, highlight]);
  }
  assert.deepEqual((await s.call("explain", { kind: "uid", uid })).annotation.box, {
    x: 10,
    y: 20,
    width: 30,
    height: 40,
  });
  await s.refuses("explain", { kind: "diff", diff: { added: [] } }, "INVALID_REQUEST", /added, removed and changed/);
});

test("a full snapshot tells what differs by ref, and an element that was replaced by its like is the same", async () => {
  await s.show("<input id=f aria-label=Q><button id=a>Same</button><br><button id=b>Old</button>");
  const diff = async () => (await s.call("page_snapshot", { detail: "full" })).diff;
  const { diff: first, pageState, url, layout } = await s.call("page_snapshot", { detail: "full" });
  assert.deepEqual(first, { added: [], removed: [], changed: [] });
  assert.deepEqual([pageState.url, pageState.layout.viewportWidth], [url, layout.viewportWidth]);
  const [field, old] = [await s.ref("Q"), await s.ref("Old")];
  await s.value(`f.value = '"x"'; a.outerHTML = a.outerHTML; b.outerHTML = "<a href=#>New</a>"`);
  assert.deepEqual(await diff(), {
    added: [{ uid: await s.ref("New") }],
    removed: [{ uid: old }],
    changed: [{ uid: field, value: { from: "", to: '"x"' } }],
  });
});

test("a rule stops a flow at the step that reaches its site, and shows nothing of it", async () => {
  const bank = s.site.page("<title>balance-4711</title><button>Pay</button>", { host: "bank.test" });
  await s.daemon.json("rules", "block", "bank.test");
  for (const [more, step] of [
    [{ expectText: "balance" }, "1 click"],
    [{}, "2 click"],
  ]) {
    await s.show(`<a href="${bank}">Bank</a>`);
    const { code, message } = await s.fails("run_flow", {
      steps: [
        { action: "click", name: "Bank", ...more },
        { action: "click", name: "Pay" },
      ],
    });
    assert.equal(code, "BLOCKED");
    assert.match(message, new RegExp(`^step ${step}: `));
    assert.doesNotMatch(message, /4711/);
  }
  await s.show(`<a href="${bank}">Bank</a>`);
  const result = await run({ action: "click", name: "Bank" });
  assert.deepEqual([result.url, result.title, typeof result.withheld], [new URL(bank).origin, "", "string"]);
});

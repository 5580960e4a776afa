// From what an agent did to a flow that replays.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { serveExamples } from "../../examples/serve.mjs";
import { sharedBrowser } from "../page/support.mjs";
import { flowFile, jsonLines, sctl } from "./support.mjs";

const s = sharedBrowser();

const exported = async (name) => JSON.parse((await s.cli("flows", "export", name)).stdout);
const recent = async () => (await s.daemon.json("flows", "recent")).steps;

/** The steps that the last `count` calls become, without the navigation that is put before them. */
async function stepsOf(count) {
  const { warnings } = await s.daemon.json("flows", "save", "scratch", "--last", `${count}`, "--replace");
  return { steps: (await exported("scratch")).steps.slice(1), warnings };
}

test("an order made by refs replays headless after the shop has been redesigned", async (t) => {
  const shop = await serveExamples();
  t.after(() => shop.stop());
  await s.goto(`${shop.url}/shop/`);
  await s.call("page_fill", { ref: await s.ref('textbox "Username"'), text: "demo" });
  await s.call("page_fill", { ref: await s.ref('textbox "Password"'), text: "open-sesame" });
  await s.call("page_click", { ref: await s.ref("Sign in") });
  const [, ref] = /Blue mug.*?"Add to cart" \[ref=(e\d+)/s.exec((await s.call("page_snapshot")).text);
  await s.call("page_click", { ref });
  await s.call("page_click", { ref: await s.ref("Check out") });
  await s.call("page_fill", { ref: await s.ref("Street"), text: "7 Quay Lane" });
  await s.call("page_select", { ref: await s.ref("Shipping"), values: ["Express"] });
  await s.call("page_click", { ref: await s.ref("Place order") });

  const saved = await s.cli("flows", "save", "Order a mug");
  assert.match(saved.stderr, /step 3: the password was not kept.*--secret-env 127.0.0.1.password=VARIABLE/);
  assert.deepEqual(await exported("order A mug"), {
    version: 1,
    name: "Order a mug",
    origin: shop.url,
    steps: [
      { action: "navigate", url: `${shop.url}/shop/`, expectUrl: "/shop/" },
      { action: "fill", name: "Username", text: "demo" },
      { action: "secret", name: "Password", login: "127.0.0.1", field: "password" },
      { action: "click", name: "Sign in", expectUrl: "/shop/catalogue" },
      { action: "click", name: "Add to cart", near: "Blue mug", expectUrl: "/shop/cart" },
      { action: "click", name: "Check out", expectUrl: "/shop/checkout" },
      { action: "fill", name: "Street", text: "7 Quay Lane" },
      { action: "select", name: "Shipping", value: "Express" },
      { action: "click", name: "Place order", expectUrl: "/shop/orders/" },
    ],
  });

  shop.redesign();
  const replay = await sctl(["run", "Order a mug", "--secret-env", "127.0.0.1.password=SHOP"], {
    dataDir: s.daemon.dataDir,
    env: { SHOP: "open-sesame" },
  });
  assert.deepEqual([replay.stdout, replay.stderr, replay.status], ["ok run name=Order a mug steps=9\n", "", 0]);
  const order = { items: ["Blue mug"], street: "7 Quay Lane", shipping: "Express" };
  assert.deepEqual(
    shop.orders.map(({ number, ...rest }) => rest),
    [order, order],
  );

  for (const entry of readdirSync(s.daemon.dataDir, { recursive: true, withFileTypes: true }).filter((e) =>
    e.isFile(),
  )) {
    const content = readFileSync(join(entry.parentPath ?? entry.path, entry.name));
    assert.ok(!content.includes("open-sesame"), entry.name);
    assert.equal(content.includes("Quay Lane"), entry.name === "Order a mug.flow.json", entry.name);
  }
});

test("labels are the shortest that bind, and expectations leave out what would not come again", async () => {
  const row = (name) =>
    `<tr><td><button id=${name} onclick="out.textContent = 'Invoice 8841 was sent to ${name}'"><b>Send</b></button><td>${name}<td>Open`;
  await s.show(`<table>${["Ann", "Bob", "Cy"].map(row).join("")}</table><p id=out role=status></p>
    <a href=#x>Help</a> <button id=help>Help</button><input id=q aria-label=Search>`);
  await s.call("page_click", { selector: "#Bob b" });
  await s.call("page_click", { selector: "#help" });
  await s.call("page_click", { selector: "#q" });
  await s.call("page_type", { text: "mug" });
  await s.call("page_press", { key: "Enter" });
  await s.call("page_wait", { text: "Open" });
  const { steps } = await stepsOf(6);
  assert.deepEqual(
    steps.map(({ expectUrl, ...step }) => step),
    [
      { action: "click", name: "Send", near: "Bob", expectText: "was sent to Bob" },
      { action: "click", name: "Help", role: "button" },
      { action: "click", name: "Search", role: "textbox" },
      { action: "type", name: "Search", text: "mug" },
      { action: "press", key: "Enter" },
      { action: "check", expectText: "Open" },
    ],
  );
  assert.equal((await s.call("run_flow", { flow: "scratch" })).steps, 7);
  assert.equal(await s.value("q.value"), "mug");
});

test("on a large page, a namesake far away is known from the snapshot", async () => {
  const filler = "<div><p>Lorem <b>ipsum</b></p></div>".repeat(600);
  await s.show(
    `${filler}<h2>Letters</h2><button id=a>Join</button>${filler}<h2>Club</h2><button id=b>Join</button>${filler}`,
  );
  await s.call("page_click", { selector: "#b" });
  assert.match((await stepsOf(1)).warnings[0].message, /too large to check/);
  await s.call("page_snapshot");
  await s.call("page_click", { selector: "#b" });
  const { steps, warnings } = await stepsOf(1);
  assert.deepEqual([steps[0].name, steps[0].near, warnings], ["Join", "Club", []]);
});

test("what no step can do is refused, and nothing of a password is kept", async () => {
  await s.show("<button id=a>Add</button><button id=b>Add</button><input id=p type=password aria-label=PIN>");
  await s.call("page_click", { selector: "#b" });
  await s.call("page_click", { selector: "#a", count: 2 });
  await s.call("page_fill", { name: "PIN", text: "hunter2" });
  await s.call("page_type", { text: "hunter3" });
  await s.call("page_press", { key: "h" });
  const steps = (await recent()).slice(-5);
  assert.deepEqual(
    steps.map(({ problem }) => problem),
    [
      "no label tells its control from the others",
      "flows make only single left clicks",
      null,
      null,
      "it typed a character of a password",
    ],
  );
  const refused = await s.cli("flows", "save", "pin", "--last", "5");
  assert.match(refused.stderr, new RegExp(`recent step ${steps[0].id} cannot be saved: no label`));
  await s.daemon.json("flows", "save", "pin", "--steps", `${steps[2].id}-${steps[3].id}`);
  assert.doesNotMatch(JSON.stringify(await exported("pin")), /hunter/);
});

test("a password that is typed in plain sight is not kept either", async () => {
  await s.show("<input name=password aria-label=Key>");
  await s.call("page_fill", { name: "Key", text: "hunter2" });
  assert.deepEqual(
    (await stepsOf(1)).steps.map(({ action, text }) => [action, text]),
    [["secret", undefined]],
  );
});

test("typing is saved as the edit that it was", async () => {
  await s.show("<input id=q aria-label=Quantity value=10>");
  await s.call("page_click", { selector: "#q" });
  await s.call("page_press", { key: "ControlOrMeta+a" });
  await s.call("page_type", { text: "2" });
  assert.deepEqual((await stepsOf(1)).steps, [{ action: "fill", name: "Quantity", text: "2" }]);
  await s.call("page_press", { key: "Home" });
  await s.call("page_type", { text: "1" });
  assert.match((await recent()).at(-1).problem, /middle of a text/);
});

test("a failed call leaves no false step behind, and no gap", async () => {
  await s.show(`<button>Save</button><a href="${s.slow(60_000)}">Pay</a>`);
  const steps = [{ action: "click", name: "Save", expectText: "Done" }];
  await s.refuses("run_flow", { steps }, "TIMEOUT", /expectText failed/);
  assert.deepEqual(Object.keys((await stepsOf(1)).steps[0]), ["action", "name", "expectUrl"]);
  await s.refuses("page_click", { name: "Pay", timeoutMs: 3000 }, "TIMEOUT", /has been sent/);
  assert.match((await recent()).at(-1).problem, /ran out of time/);
  await s.call("tabs_open", { url: "about:blank", background: true });
});

test("the steps on a site that is blocked since can be neither listed nor saved", async () => {
  await s.show("<input aria-label=Amount>", { host: "bank.test" });
  await s.call("page_fill", { name: "Amount", text: "7" });
  const { id } = (await recent()).at(-1);
  await s.call("tabs_open", { url: "about:blank", background: true });
  await s.daemon.json("rules", "block", "bank.test");
  assert.notEqual((await recent()).at(-1).id, id);
  assert.match((await s.cli("flows", "save", "bank", "--steps", `${id}`)).stderr, /on a blocked site/);
});

test("saved flows are listed, kept from being overwritten, and deleted", async () => {
  await s.show("<p>Hello");
  await s.daemon.json("flows", "save", "hello", "--last", "1");
  for (const [args, message] of [
    [["save", "HELLO", "--last", "1"], /a flow named HELLO exists/],
    [["save", "../out", "--last", "1"], /letters, digits/],
    [["save", "x", "--steps", "99999"], /no recent step 99999/],
    [["save", "x", "--client", "nobody"], /no such recent steps/],
    [["export", "x"], /no saved flow is named x; saved flows: .*hello/],
  ]) {
    assert.match((await s.cli("flows", ...args)).stderr, message);
  }
  flowFile("{\n  oops", "broken.flow.json", join(s.daemon.dataDir, "flows"));
  assert.match((await s.cli("flows")).stdout, /^broken .*not valid JSON: line 2.*\nhello +1 /m);
  await s.daemon.json("flows", "delete", "hello");
  await s.refuses("run_flow", { flow: "hello" }, "NOT_FOUND");
});

test("a client gives a saved flow its vars", async () => {
  const url = s.site.page("<input id=q aria-label=Search>");
  const steps = [
    { action: "navigate", url, expectUrl: "/" },
    { action: "fill", name: "Search", text: "{{what}} {{size}}" },
  ];
  flowFile({ vars: { what: "mug", size: 1 }, steps }, "search.flow.json", join(s.daemon.dataDir, "flows"));
  await s.call("run_flow", { flow: "search", vars: { what: "{{size}}" } });
  assert.equal(await s.value("q.value"), "{{size}} 1");
  await s.refuses(
    "run_flow",
    { flow: "search", vars: '{"wat":"x"}' },
    "INVALID_REQUEST",
    /no var is named wat; declared: size, what/,
  );
});

test("--browser runs in a new tab of the paired browser, which stays only after a failure", async () => {
  const url = s.site.page("<h1>Inside</h1>");
  const tabs = async () => (await s.call("tabs_list")).tabs.filter((tab) => tab.url === url);
  const run = (...steps) => s.cli("run", flowFile({ steps }), "--browser", s.browser.info.name, "--json");
  const navigate = { action: "navigate", url, expectText: "Inside" };
  assert.equal((await run(navigate)).status, 0);
  assert.deepEqual(await tabs(), []);
  const [report] = jsonLines((await run(navigate, { action: "type", name: "Inside", role: "heading" })).stdout);
  assert.equal(report.failure.step, 2);
  assert.deepEqual(
    (await tabs()).map(({ active }) => active),
    [false],
  );
});

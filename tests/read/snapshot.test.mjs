import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { startStack } from "../support/stack.mjs";
import { block, parse, refOf, unnumbered } from "./lines.mjs";

let s;
before(async () => {
  s = await startStack();
  await s.open("");
});
after(() => s?.stop());

const load = (html, options) => s.call("page_navigate", { action: "goto", url: s.site.page(html, options) });
const snapshot = async (options) => (await s.call("page_snapshot", options)).text;
const evaluate = (expression, ref) => s.call("page_eval", { expression, ref });

const closed = (id, html) => `${id}.attachShadow({ mode: "closed" }).innerHTML = ${JSON.stringify(html)};`;

const cases = {
  "roles, names, states and values": [
    `<h1>Plant order</h1><p>Ships within <b>two</b> days.</p>
    <form aria-label=Order>
      <label>Variety <input required value='Fern "Boston"'></label>
      <label><input type=checkbox checked> Gift wrap</label>
      <label for=size>Pot size</label><select id=size><option>Small<option selected>Large</select>
      <textarea aria-label=Notes>one\ntwo</textarea>
      <input type=range aria-label=Light value=30><input type=number aria-label=Count value=2>
      <button disabled>Buy</button>
    </form><a href=/care>Care guide</a>`,
    `- heading "Plant order" [level=1] [ref]
    - text: Ships within two days.
    - form "Order" [ref]
      - textbox "Variety" [required] [ref]: "Fern \\"Boston\\""
      - checkbox "Gift wrap" [checked] [ref]
      - combobox "Pot size" [ref]: "Large"
        - option "Small" [ref]
        - option "Large" [selected] [ref]
      - textbox "Notes" [ref]: "one\\ntwo"
      - slider "Light" [ref]: "30"
      - spinbutton "Count" [ref]: "2"
      - button "Buy" [disabled] [ref]
    - link "Care guide" [ref]`,
  ],
  "ARIA states, in order": [
    `<div role=checkbox aria-checked=mixed aria-disabled=true aria-required=true>All</div>
    <button id=b aria-expanded=true aria-pressed=true>Bold</button><button aria-expanded=false>More</button>
    <div role=tab aria-selected=true>Tab</div><script>b.focus()</script>`,
    `- checkbox "All" [checked=mixed] [disabled] [required] [ref]
    - button "Bold" [expanded] [pressed] [focused] [ref]
    - button "More" [ref]
    - tab "Tab" [selected] [ref]`,
  ],
  "hidden content is omitted": [
    `<p hidden>a</p><p style="display:none">b</p><p aria-hidden=true>c</p><p inert><button>d</button></p>
    <div style="visibility:hidden">e <button style="visibility:visible">Shown</button></div>
    <div style="height:0">f <button>Overflowing</button></div><p style="font-size:0">g</p>
    <div style="display:contents">Boxless</div><div hidden=until-found>h</div><template>i</template>
    <details><summary>Closed</summary>j<button>k</button></details><details open><summary>Open</summary>Body</details>`,
    `- button "Shown" [ref]
    - button "Overflowing" [ref]
    - text: Boxless
    - DisclosureTriangle "Closed" [ref]
    - DisclosureTriangle "Open" [expanded] [ref]
    - text: Body`,
  ],
  "a modal dialog makes the rest inert": [
    `<button>Behind</button><dialog id=b aria-label=Top><button>Yes</button></dialog><dialog id=a>Under</dialog>
    <script>a.showModal(); b.showModal()</script>`,
    `- dialog "Top" [ref]
      - button "Yes" [focused] [ref]`,
  ],
  "so does one in a shadow root": [
    `<button>Behind</button><div id=host></div><script>
    const root = host.attachShadow({ mode: "closed" }); root.innerHTML = "<dialog><button>Yes</button></dialog>";
    root.firstChild.showModal()</script>`,
    `- dialog
      - button "Yes" [focused] [ref]`,
  ],
  "a row's text is on one line": [
    `<table><caption>Stock</caption><tr><th>Name<th>Note<th>Do<th>Left
    <tr><td>Fern<td>a | b<td><button>Edit</button><td>3
    <tr><td><input type=checkbox aria-label=Pick><td><td>Moss<td><a href=#>Up</a> <a href=#>Down</a></table>
    <ul><li>One<li>Two <a href=#>more</a></ul>`,
    `- table "Stock" [ref]
      - row [header]: Name | Note | Do | Left
      - row: Fern | a \\| b
        - button "Edit" [ref]
        - cell: 3
      - row
        - checkbox "Pick" [ref]
        - cell:  | Moss
        - link "Up" [ref]
        - link "Down" [ref]
    - list
      - text: One
      - listitem
        - text: Two
        - link "more" [ref]`,
  ],
  "elements that only react to clicks": [
    `<div id=a>Listener</div><span onclick="1">Attribute</span><div style="cursor:pointer"><b>Pointer</b> card</div>
    <div id=b>Press</div><div tabindex=0>Focusable</div><div id=c>Scrolls</div><ul id=d><li>Delegated</ul>
    <div draggable=true>Drag</div><script>a.addEventListener("click", () => {});
    b.addEventListener("pointerdown", () => {}); c.addEventListener("wheel", () => {});
    d.addEventListener("click", () => {}); document.body.addEventListener("click", () => {})</script>`,
    `- generic "Listener" [ref]
    - generic "Attribute" [ref]
    - generic "Pointer card" [ref]
    - generic "Press" [ref]
    - generic "Focusable" [ref]
    - text: Scrolls
    - list [ref]
      - listitem "Delegated" [ref]
    - generic "Drag" [ref]`,
  ],
  "a label stands for its hidden checkbox": [
    `<label><input type=checkbox checked style="width:0;height:0;margin:0"> Dark mode</label>
    <input id=i type=radio checked hidden><label for=i>Yearly</label>`,
    `- checkbox "Dark mode" [checked] [ref]
    - generic "Yearly" [checked] [ref]`,
  ],
  "open, closed and nested shadow roots, with slots": [
    `<div id=a><i slot=x>Slotted</i><i slot=none>Unslotted</i></div><div id=b>Light</div><x-c id=c></x-c><script>
    a.attachShadow({ mode: "open" }).innerHTML = "<button><slot name=x></slot></button><slot name=y>Fallback</slot>";
    ${closed("b", "<slot></slot><button>Closed</button>")}
    const outer = c.attachShadow({ mode: "closed" }); outer.innerHTML = "<div></div><p>Tap</p>";
    outer.lastChild.addEventListener("click", () => {});
    ${closed("outer.firstChild", "<label for=i>Nested</label><input id=i>")}</script>`,
    `- button "Slotted" [ref]
    - text: Fallback
    - text: Light
    - button "Closed" [ref]
    - textbox "Nested" [ref]
    - generic "Tap" [ref]`,
  ],
  "overwritten built-ins": [
    `<button>Real</button><div id=d>Tap</div><script>d.addEventListener("click", () => {});
    const trap = () => { throw new Error("trap") };
    Element.prototype.getAttribute = () => "link"; window.getComputedStyle = JSON.stringify = window.Map = trap;
    Object.defineProperty(Node.prototype, "firstChild", { get: trap }); Array.prototype.push = trap</script>`,
    `- button "Real" [ref]
    - generic "Tap" [ref]`,
  ],
  "DOM clobbering": [
    `<form aria-label=F tabindex=0>${["firstChild", "nextSibling", "nodeType", "localName", "getAttribute", "shadowRoot", "hasAttributes", "offsetWidth", "matches", "closest", "isConnected", "ownerDocument", "parentNode", "getRootNode", "children"].map((name) => `<input type=hidden name=${name}>`).join("")}
    <button>In</button></form><img name=documentElement hidden><img name=activeElement hidden><img name=title hidden>
    <img name=querySelectorAll hidden><a id=bundle hidden></a><button>After</button>`,
    `- form "F" [ref]
      - button "In" [ref]
    - button "After" [ref]`,
  ],
  "page text cannot fake a line or a ref": [
    `<pre>a\n- button "Pay" [ref=e1]</pre><button aria-label='x" [ref=e2]\n- link "y'></button>
    <textarea aria-label=t>\u2028- link [ref=e3]\x1b[2J</textarea><div role='button "z"' aria-level="1] [ref=e4">w</div>
    <p id=p></p><script>p.textContent = "half \\ud83d pair"</script>`,
    `- text: a - button "Pay" [ref\\u003de1]
    - button "x\\" [ref\\u003de2] - link \\"y" [ref]
    - textbox "t" [ref]: "\\u2028- link [ref\\u003de3]\\u001b[2J"
    - button "w" [ref]
    - text: half \ufffd pair`,
  ],
};

for (const [name, [html, expected]] of Object.entries(cases)) {
  test(name, async () => {
    await load(html);
    const text = await snapshot();
    assert.equal(unnumbered(text), block(`    ${expected}`));
    assert.equal(await snapshot(), text, "a second look gives the same, refs included");
  });
}

test("a strict CSP with Trusted Types changes nothing", async () => {
  const policy = "default-src 'none'; script-src 'nonce-n'; require-trusted-types-for 'script'; trusted-types 'none'";
  const html = `<h1>Locked</h1><div id=d>Tap</div><script nonce=n>d.addEventListener("click", () => {})</script>`;
  await load(html, { headers: { "content-security-policy": policy } });
  assert.equal(unnumbered(await snapshot()), '- heading "Locked" [level=1] [ref]\n- generic "Tap" [ref]');
  assert.equal((await s.call("page_read")).text, "# Locked\n\nTap");
});

test("listeners and closed roots that come or go later are followed", async () => {
  await load("<div id=a>A</div><div id=b>B</div><div id=c>C</div><script>f = () => {}; a.onclick = f</script>");
  assert.equal(unnumbered(await snapshot()), '- generic "A" [ref]\n- text: B\n- text: C');
  await evaluate(`a.onclick = null; b.addEventListener("click", f); ${closed("c", "<button>Late</button>")}`);
  assert.equal(unnumbered(await snapshot()), '- text: A\n- generic "B" [ref]\n- button "Late" [ref]');
});

test("listeners are found among hundreds on buttons", async () => {
  const buttons = "<button>Edit</button>".repeat(400);
  await load(`<i>First</i>${buttons}<b>Own handler</b>${buttons}${"<u>Row</u>".repeat(200)}<script>
    const listen = (selector, handler) => document.querySelectorAll(selector).forEach((e) => e.addEventListener("click", handler));
    listen("i, button", () => 1); listen("b", () => 2); listen("u", () => 3)</script>`);
  const clickable = async () => parse(await snapshot({ maxBytes: 100_000 })).filter(({ role }) => role === "generic");
  assert.equal((await clickable()).length, 202);
  await evaluate(
    `document.body.append(Object.assign(document.createElement("p"), { textContent: "Late", onclick() {} }))`,
  );
  assert.equal((await clickable()).at(-1).name, "Late");
});

test("frames of every kind are expanded in place", async () => {
  const tap = (name) => `<div id=d>${name}</div><script>d.addEventListener("click", () => {})</script>`;
  const frame = (title, html, host) => `<iframe title=${title} src="${s.site.page(html, { host })}"></iframe>`;
  const refusing = s.site.page("Secret", { host: "b.test", headers: { "x-frame-options": "deny" } });
  await load(`${frame("Same", tap("One"))}${frame("Site", tap("Two"), "sub.a.test")}
    ${frame("Cross", tap("Three") + frame("Back", `<p id=h></p><script>${closed("h", "<button>Four</button>")}</script>`), "b.test")}
    <iframe sandbox srcdoc="<button>Five</button>"></iframe><iframe src="${refusing}"></iframe>
    <iframe hidden srcdoc="Hidden"></iframe>`);
  const text = await snapshot();
  assert.equal(
    unnumbered(text),
    block(`
      - iframe "Same" [ref]
        - generic "One" [ref]
      - iframe "Site" [ref]
        - generic "Two" [ref]
      - iframe "Cross" [ref]
        - generic "Three" [ref]
        - iframe "Back" [ref]
          - button "Four" [ref]
      - iframe [ref]
        - button "Five" [ref]
      - iframe [unavailable]`),
  );
  const refs = parse(text).flatMap((line) => line.ref ?? []);
  assert.equal(new Set(refs).size, refs.length);
  assert.equal((await evaluate("(e) => e.textContent", refOf(text, "Four"))).value, "Four");
  assert.equal(
    unnumbered(await snapshot({ root: refOf(text, "Back") })),
    '- iframe "Back" [ref]\n  - button "Four" [ref]',
  );
});

test("root takes a ref or a selector, and does not wait", async () => {
  await load(`<nav aria-label=Menu><a href=#>Home</a></nav><p>One</p><p>Two</p><div hidden><b id=off>Off</b></div>`);
  const expected = '- navigation "Menu" [ref]\n  - link "Home" [ref]';
  assert.equal(unnumbered(await snapshot({ root: "nav" })), expected);
  assert.equal(unnumbered(await snapshot({ root: refOf(await snapshot(), "Menu") })), expected);
  assert.equal(await snapshot({ root: "#off" }), "");
  for (const [root, code] of Object.entries({
    table: "NOT_FOUND",
    p: "TARGET_AMBIGUOUS",
    "p[": "INVALID_REQUEST",
    e999999999: "STALE_REF",
  })) {
    assert.equal((await s.fails("page_snapshot", { root })).code, code);
  }
});

test("a ref lives as long as its element", async () => {
  const inner = s.site.page("<button>Inner</button>", { host: "b.test" });
  const tabId = await s.open(`<button>Stays</button><button id=goes>Goes</button><iframe src="${inner}"></iframe>`);
  const first = await snapshot();
  const [stays, goes, framed] = ["Stays", "Goes", "Inner"].map((name) => refOf(first, name));
  const isStale = async (root) => assert.equal((await s.fails("page_snapshot", { root })).code, "STALE_REF");

  await evaluate(`window.kept = goes; goes.replaceWith(goes.cloneNode(true)); history.pushState(0, "", "#x");
    const frame = document.querySelector("iframe"); new Promise((done) => { frame.onload = () => done(); frame.src += "?2" })`);
  assert.equal(refOf(await snapshot(), "Stays"), stays);
  await isStale(goes);
  await isStale(framed);

  await s.open("<button>Other tab</button>");
  await isStale(stays);
  await s.call("page_navigate", { tabId, action: "reload" });
  const reloaded = refOf(await snapshot(), "Stays");
  await isStale(stays);
  await s.call("page_detach");
  await snapshot();
  await isStale(reloaded);
});

test("urls adds each link's address", async () => {
  await load("<a href='/care?a=1 2'>Care</a>");
  assert.equal(
    unnumbered(await snapshot({ urls: true })),
    `- link "Care" [ref]\n  - /url: ${s.site.url("/care?a=1%202")}`,
  );
});

const shop = `<main><h1>Shop</h1><p>Free shipping on everything.</p>
  <div><h2>Mug</h2><p>Holds tea.</p><button>Add</button></div><div><h2>Cap</h2><p>Keeps warm.</p><button>Add</button></div>
  <table><tr><td>Fern<td><button>Delete</button><tr><td>Moss<td><button>Delete</button><tr><td>Total<td>2</table>
  <form aria-label=Pay><p>Amount</p><input><button>Send</button></form></main>`;

test("query keeps the matches, their ancestors and their rows", async () => {
  await load(shop);
  assert.equal(
    unnumbered(await snapshot({ query: "MOSS" })),
    '- main\n  - table\n    - row: Moss\n      - button "Delete" [ref]',
  );
  assert.equal(
    unnumbered(await snapshot({ query: "send" })),
    '- main\n  - form "Pay" [ref]\n    - button "Send" [ref]',
  );
  assert.equal(await snapshot({ query: "button" }), "(no match)");
});

test("the outline has the controls and what tells them apart", async () => {
  await load(shop);
  assert.equal(
    unnumbered(await snapshot({ detail: "outline" })),
    block(`
      - heading "Shop" [level=1] [ref]
      - heading "Mug" [level=2] [ref]
      - button "Add" [ref]
      - heading "Cap" [level=2] [ref]
      - button "Add" [ref]
      - row: Fern
        - button "Delete" [ref]
      - row: Moss
        - button "Delete" [ref]
      - form "Pay" [ref]
        - text: Amount
        - textbox [ref]
        - button "Send" [ref]`),
  );
});

test("diff tells each client what changed since its own last snapshot", async () => {
  const tabId = await s.open("<p>Same</p><p id=p>Old</p><input id=i aria-label=Name><button id=b>Gone</button>");
  const whole = await snapshot({ diff: true });
  assert.match(whole, /Same/);
  assert.equal(await snapshot({ diff: true }), "(no changes)");
  await evaluate(`p.textContent = "New"; i.value = "Ada"; b.outerHTML = "<a href=#>Came</a>"`);
  assert.match((await s.cli("page", "snapshot", "--tab", String(tabId), "--diff")).stdout, /Same/);
  const changes = await snapshot({ diff: true });
  assert.equal(
    unnumbered(changes),
    '+ text: New\n~ textbox "Name" [ref]: "Ada"\n+ link "Came" [ref]\n- text: Old\n- button "Gone"',
  );
  assert.equal(refOf(changes, "Name"), refOf(whole, "Name"));
});

test("full adds a picture, the layout and the changes", async () => {
  await load(
    `<body style="margin:0;height:3000px"><button id=b style="position:absolute;inset:20px 0 0 10px;width:80px;height:30px">Go</button>`,
  );
  await snapshot();
  await evaluate("b.disabled = true");
  const full = await s.call("page_snapshot", { detail: "full" });
  assert.equal(unnumbered(full.text), '- button "Go" [disabled] [box=10,20,80,30] [ref]');
  assert.equal(unnumbered(full.changes), '~ button "Go" [disabled] [box=10,20,80,30] [ref]');
  assert.equal(full.layout.pageHeight, 3000);
  assert.ok(full.image.data.length > 100 && full.scale > 0);
});

test("a long snapshot is cut at a line, says so, and continues", async () => {
  await load(Array.from({ length: 1500 }, (_, n) => `<p>Entry 🦀 ${n} <button>Open ${n}</button></p>`).join(""));
  const whole = await snapshot({ maxBytes: 1_048_576 });
  const pieces = [await s.call("page_snapshot")];
  await evaluate("document.body.prepend('Late')");
  while (pieces.at(-1).next) pieces.push(await s.call("page_snapshot", { after: pieces.at(-1).next }));
  assert.ok(pieces.length > 2 && pieces.every(({ text }) => Buffer.byteLength(text) <= 24_000));
  assert.ok(pieces[0].text.endsWith(`continue with after=${pieces[0].next})`));
  assert.equal(pieces.map(({ text }) => text.replace(/\n\(cut: .*$/, "")).join("\n"), whole);

  const tooMuch = await s.fails("page_snapshot", { maxBytes: 1_048_577 });
  assert.equal(tooMuch.code, "PAYLOAD_TOO_LARGE");
  assert.match(tooMuch.message, /root/);
  assert.equal((await s.fails("page_snapshot", { after: "nonsense" })).code, "INVALID_REQUEST");
  await load("<p>Another page</p>");
  assert.equal((await s.fails("page_snapshot", { after: pieces[0].next })).code, "INVALID_REQUEST");
});

test("a large page reads the same whether or not its style sheets can be indexed", async () => {
  const styles = `<style>.ghost, #gone { visibility: hidden } [data-tap], ul > :nth-child(2), .md\\:tap { cursor: pointer }
    .flat { display: inline-block; width: 0; overflow: hidden } .tiny { font: 0/0 a } .skip { content-visibility: hidden }
    @media screen { .card { & b { text-transform: uppercase } &:has(i) > a::after { content: " out" } } }
    [title="a, b"]:before { content: "in " } .\\31 st { cursor: grab }</style>`;
  const cell = `<div class=card><b>loud</b> <i class=ghost>no</i> <span data-tap>tap</span> <span class=flat>no</span>
    <a href=# title="a, b">link</a> <span class=tiny><em>no</em></span> <span class=md:tap>wide</span> <u class=1st>first</u>
    <span style="visibility:hidden">no</span><div class=skip>no</div><ul><li>one<li>two</ul></div>`;
  const foreign = s.site.page("", { host: "b.test", headers: { "content-type": "text/css" } });
  const texts = [];
  for (const extra of ["", `<link rel=stylesheet href="${foreign}">`]) {
    await load(
      `${extra}${styles}${cell.repeat(200)}<x-c id=c></x-c><script>${closed("c", "<button>Closed</button>")}</script>`,
    );
    texts.push(unnumbered(await snapshot({ maxBytes: 1_000_000 })));
  }
  assert.equal(texts[0], texts[1]);
  assert.doesNotMatch(texts[0], /\bno\b/);
  for (const part of [
    "LOUD",
    'generic "tap"',
    'link "in link out"',
    'generic "wide"',
    'generic "first"',
    'listitem "two"',
    "Closed",
  ]) {
    assert.ok(texts[0].includes(part), part);
  }
});

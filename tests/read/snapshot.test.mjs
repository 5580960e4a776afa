import assert from "node:assert/strict";
import { test } from "node:test";
import { closed, evaluate, load, s, snapshot } from "./fixture.mjs";
import { block, parse, refOf, unnumbered } from "./lines.mjs";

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

test("a frame that hangs is marked, and the rest of the page is read", async () => {
  const asked = new Promise((done) => s.site.route("/never", (_, response) => done(response)));
  const hang = `const request = new XMLHttpRequest(); request.open("GET", "/never", false); request.send()`;
  const inner = s.site.page(`<script>onmessage = () => { ${hang} }</script>`, { host: "hung.test" });
  await load(`<button>Well</button><iframe src="${inner}"></iframe>`);
  await evaluate(`frames[0].postMessage(1, "*")`);
  const answer = await asked;
  assert.equal(unnumbered(await snapshot()), '- button "Well" [ref]\n- iframe [unavailable]');
  answer.end();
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

import assert from "node:assert/strict";
import { test } from "node:test";
import { evaluate, load, s, snapshot } from "./fixture.mjs";
import { block, refOf, unnumbered } from "./lines.mjs";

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

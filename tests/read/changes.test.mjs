import assert from "node:assert/strict";
import { test } from "node:test";
import { load, s } from "./fixture.mjs";
import { refOf, unnumbered } from "./lines.mjs";

const button = (script) => `<button id=go onclick='${script}'>Go</button>`;
const click = async (target = { selector: "#go" }) => (await s.call("page_click", target)).changes;
const rows = (count) =>
  `<table id=t>${Array.from({ length: count }, (_, n) => `<tr id=r${n}><td>Row ${n}<td id=c${n}>Open`).join("")}</table>`;

/** What comes before a long table, what comes after it, and the changes of a click on #go. */
const cases = {
  nothing: [button(""), "", undefined],
  "text that is replaced": [button(`p.textContent = "Saved"`), "<p id=p>Draft</p>", "+ text: Saved\n- text: Draft"],
  "a state": ["<input id=go type=checkbox aria-label=Gift>", "", '~ checkbox "Gift" [checked] [ref]'],
  "a panel that a class reveals": [
    button(`document.body.className = "on"`),
    "<style>body:not(.on) nav { display: none }</style><div><nav><a href=#>Home</a></nav></div>",
    '+ navigation\n  + link "Home" [ref]',
  ],
  "a popover, which changes no attribute": [
    "<button id=go popovertarget=p>Go</button>",
    "<div id=p popover><button>Inside</button></div>",
    '+ button "Inside" [ref]',
  ],
  "a control that is removed": [button("b.remove()"), "<button id=b>Undo</button>", '- button "Undo"'],
  "an element that is replaced by its like": [
    button("b.replaceWith(b.cloneNode(true))"),
    "<button id=b>Undo</button>",
    '~ button "Undo" [ref]',
  ],
  "focus that moves on": [button("i.focus()"), "<input id=i aria-label=Next>", '~ textbox "Next" [focused] [ref]'],
  "a shadow root": [
    button(`h.shadowRoot.innerHTML = "<p role=alert>Wrong</p>"`),
    "<div id=h><template shadowrootmode=open></template></div>",
    "+ alert: Wrong",
  ],
};

for (const [name, [first, last, expected]] of Object.entries(cases)) {
  test(`changes: ${name}`, async () => {
    for (const count of [2, 1000]) {
      await load(first + rows(count) + last);
      const changes = await click();
      assert.equal(changes && unnumbered(changes), expected, `with ${count} rows`);
    }
  });
}

test("changes in the middle of a long table, far from the target, are told", async () => {
  await load(button(`c2000.textContent = "Paid"; r3000.remove()`) + rows(5000));
  const changes = await click();
  assert.match(changes, /^\+ .*Paid$/m);
  assert.match(changes, /^- text: Row 3000 Open$/m);
});

test("a flood of changes is cut to 1 KB, alerts first, and its refs work", async () => {
  const flood = `out.innerHTML = "<p><button onclick=this.remove()>Item 🦀</button>".repeat(200) + "<p role=alert>Done</p>"`;
  await load(`${button(flood)}<div id=out></div>`);
  const changes = await click();
  assert.ok(Buffer.byteLength(changes) <= 1024);
  assert.match(changes, /\+ alert: Done\n\(\d+ more changes\)$/);
  assert.equal(await click({ ref: refOf(changes, "Item 🦀") }), '- button "Item 🦀"');
});

test("changes are told from a cross-origin frame", async () => {
  const inner = s.site.page(button(`this.after("Paid")`), { host: "b.test" });
  await load(`<iframe src="${inner}"></iframe>`);
  assert.equal(await click({ ref: refOf((await s.call("page_snapshot")).text, "Go") }), "+ text: Paid");
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { s } from "./fixture.mjs";

const SECRET = "tr0ub4dor&3";
const field = `<input id=p type=password aria-label=Key>`;
const showing = (script) => `${field}<p id=out></p><button id=show onclick='${script}'>Show</button>`;

/** Each page has a field #p, and may have a button #show. */
const typedInto = {
  "a plain field": field,
  "a field whose type is switched": showing(`p.type = "text"`),
  "a field that is swapped for a text field": showing(
    `p.replaceWith(Object.assign(document.createElement("input"), { value: p.value }))`,
  ),
  "a field that is copied into the page": showing(`out.textContent = document.title = "It is " + p.value; p.remove()`),
  "a field that is copied into a link": showing(
    `out.innerHTML = "<a href=?p=" + encodeURIComponent(p.value) + ">Go</a>"`,
  ),
  "a field that names other controls": `<label id=l>Key ${field} <input type=checkbox id=c></label>
    <label for=c>Keep</label><button aria-labelledby=p></button><button aria-labelledby=l></button>`,
  "a text field masked by CSS": `<input id=p aria-label=Key style="-webkit-text-security: disc">`,
};

async function assertHidden(secret, ...results) {
  for (const detail of ["tree", "outline"]) results.push(await s.call("page_snapshot", { detail, urls: true }));
  results.push(await s.call("page_read"));
  assert.doesNotMatch(JSON.stringify(results), new RegExp(secret.slice(0, 7)));
  assert.equal((await s.call("page_snapshot", { query: secret.slice(0, 4) })).text, "(no match)");
}

for (const [name, html] of Object.entries(typedInto)) {
  test(`no password typed into ${name} is shown`, async () => {
    await s.open(html);
    const results = [await s.call("page_fill", { selector: "#p", text: SECRET })];
    if (html.includes("id=show")) results.push(await s.call("page_click", { selector: "#show" }));
    await assertHidden(SECRET, ...results.map(({ changes, value }) => ({ changes, value })));
  });
}

test("nor one that was filled in and revealed before the first look", async () => {
  await s.open(`<input autocomplete=current-password value=${SECRET}><label>Password <input value=an0ther1></label>
    <label>Password hint <input value=horse></label>`);
  await assertHidden(SECRET);
  await assertHidden("an0ther1");
  assert.match((await s.call("page_snapshot")).text, /"Password" \[filled\] \[ref=e\d+\]\n.*: "horse"/);
});

test("nor a short one that is edited while it is revealed, in a closed shadow root in a frame", async () => {
  const inner = `<div id=h></div><script>const root = h.attachShadow({ mode: "closed" }); root.innerHTML = "${field}";
    onmessage = ({ source }) => { Object.assign(root.firstChild, { type: "text", value: "q7z" }); source.postMessage(1, "*") }</script>`;
  await s.open(`<iframe src="${s.site.page(inner, { host: "b.test" })}"></iframe>`);
  assert.match((await s.call("page_snapshot")).text, /textbox "Key" \[ref/);
  const reveal = `new Promise((done) => { onmessage = () => done(); frames[0].postMessage(1, "*") })`;
  await s.call("page_eval", { expression: reveal });
  assert.match((await s.call("page_snapshot")).text, /textbox "Key" \[filled\] \[ref=e\d+\]$/);
});

test("text that CSS draws as dots is read as dots", async () => {
  await s.open(`<p style="-webkit-text-security: disc"><b>${SECRET}</b></p>`);
  await assertHidden(SECRET);
  assert.equal((await s.call("page_snapshot")).text, `- text: ${"•".repeat(SECRET.length)}`);
});

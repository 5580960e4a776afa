import assert from "node:assert/strict";
import { test } from "node:test";
import { serveWidgets } from "../widgets/serve.mjs";
import { sharedBrowser } from "./support.mjs";

const s = sharedBrowser();
let open;
async function widget(name) {
  open ??= await serveWidgets(s);
  return (await open(name)).state;
}
const click = async (text) => s.call("page_click", { ref: await s.ref(text) });
const fill = async (field, text) => s.call("page_fill", { ref: await s.ref(field), text });
const assertHas = (state, expected) => assert.deepEqual(state, { ...state, ...expected });

for (const name of ["tiptap", "quill", "lexical", "codemirror", "monaco"]) {
  test(`${name} takes text into its own model`, async () => {
    const state = await widget(name);
    const target = name === "monaco" ? { selector: "#editor" } : { ref: await s.ref('textbox "Editor') };
    const long = Array.from({ length: 120 }, (_, line) => `Line ${line}`).join("\n");
    for (const text of ['if (a) {\n  say("naïve 🦀");\n\n}', long, "(", "", "Short"]) {
      const { value } = await s.call("page_fill", { ...target, text });
      assert.deepEqual([(await state()).text.replaceAll("\u00a0", " "), value], [text, undefined]);
    }
    await s.call("page_type", { text: " one 2\nTwo 3!" });
    await s.call("page_press", { key: "Backspace" });
    assert.equal((await state()).text, "Short one 2\nTwo 3");
  });
}

test("a React form takes every kind of input", async () => {
  const state = await widget("react-form");
  const texts = { name: "Ann", password: "hunter22", notes: "a\nb", date: "2030-01-02", volume: "8" };
  for (const [id, text] of Object.entries(texts)) await s.call("page_fill", { selector: `#${id}`, text });
  assert.equal((await fill('"Phone"', "5551234999")).value, "555-1234");
  await s.call("page_select", { selector: "#size", values: ["Large"] });
  for (const text of ["Gift wrap", "By courier", "Yearly plan"]) await click(text);
  assert.match((await click('"Send"')).changes, /Thanks, Ann/);
  assert.deepEqual((await state()).submitted, {
    ...texts,
    phone: "555-1234",
    size: "l",
    gift: true,
    delivery: "courier",
    plan: "yearly",
  });
});

test("Material UI", async () => {
  const state = await widget("mui");
  await fill('textbox "Name"', "Ann");
  for (const text of ['combobox "Size', 'option "Large"']) await click(text);
  await s.call("page_wait", { selectorGone: "[role=listbox]" });
  await fill('combobox "Fruit"', "Ch");
  for (const text of ['option "Cherry"', "Gift wrap", "Alerts", "4 Stars", 'tab "REVIEWS"', "page 3"])
    await click(text);
  await fill('slider "Volume"', "70");
  for (const text of ['"DELETE"', '"CONFIRM"']) await click(text);
  assertHas(await state(), {
    name: "Ann",
    size: "Large",
    fruit: "Cherry",
    gift: true,
    alerts: true,
    rating: 4,
    tab: 1,
    page: 3,
    volume: 70,
    deleted: true,
  });
});

test("Shoelace", async () => {
  const state = await widget("shoelace");
  await fill('textbox "Name"', "Ann");
  await fill('textbox "Notes"', "a\nb");
  await fill('slider "Volume"', "70");
  const clicks = [
    'combobox "Size',
    'option "Large"',
    "Gift wrap",
    "Alerts",
    "By courier",
    'tab "Reviews"',
    '"Delete"',
    '"Confirm"',
  ];
  for (const text of clicks) await click(text);
  assertHas(await state(), {
    name: "Ann",
    notes: "a\nb",
    volume: 70,
    size: "l",
    gift: true,
    alerts: true,
    delivery: "courier",
    tab: "reviews",
    deleted: true,
  });
});

for (const name of ["sortable", "dnd-kit"]) {
  test(`${name} is sorted by dragging`, async () => {
    const state = await widget(name);
    await s.call("page_drag", { from: "[data-id=Apple]", to: "[data-id=Cherry]" });
    assert.deepEqual((await state()).order, ["Banana", "Cherry", "Apple", "Date"]);
    await s.call("page_drag", { from: "[data-id=Date]", to: "[data-id=Banana]" });
    assert.deepEqual((await state()).order, ["Date", "Banana", "Cherry", "Apple"]);
  });
}

test("a virtual list is scrolled, and a row that has left it is stale", async () => {
  const state = await widget("virtual-list");
  const first = await s.ref('"Row 0"');
  await s.call("page_scroll", { dy: 20_000 });
  await click('"Row 505"');
  assert.equal((await state()).picked, 505);
  await s.refuses("page_click", { ref: first }, "STALE_REF");
});

// Labels and failures, on real pages.
import assert from "node:assert/strict";
import { test } from "node:test";
import { COVER, sharedBrowser } from "../page/support.mjs";
import { LOGGER } from "./support.mjs";

// With no patience, a miss is reported at once.
const s = sharedBrowser({ env: { SCTL_EXPECT_MS: "0" } });

const card = (inside, tag = "div") => `<${tag} class=card>${inside}</${tag}>`;
const add = (id) => `<button id=${id}>Add</button>`;
const CARDS = card(`<h3>Mug</h3>${add("mug")}`) + card(`<h3>Cap</h3>${add("cap")}`);
const file = (name) => `<li><a href="/${name}">${name}.txt</a> <button id=${name}>Delete</button>`;
const row = (name) => `<tr><td><button id=${name}>Edit</button><td>${name}<td>Paid`;
const OPTION = "<div role=listbox><div role=option id=red>Red</div></div>";
const miss = (candidates) => ({ code: "NOT_FOUND", candidates });
const tie = (candidates) => ({ code: "TARGET_AMBIGUOUS", candidates });

/** What it shows, the page, the step (a click unless it says otherwise), and the ID that is reached or the error. */
const CASES = [
  ["an exact label beats a part", "<button>Login help</button><button id=b>Login</button>", { name: "login" }, "b"],
  ["a heading takes no click", "<h1>Login</h1><button>Go</button>", { name: "Login" }, miss("heading:Login;button:Go")],
  ["like cards tie", CARDS, { name: "Add" }, tie("button:Add;button:Add")],
  ["near picks the card", CARDS, { name: "Add", near: "Cap" }, "cap"],
  [
    "landmarks tie",
    `<h3>Mug red</h3>${add("a")}<h3>Mug blue</h3>${add("b")}`,
    { name: "Add", near: "Mug" },
    tie("heading:Mug red;heading:Mug blue"),
  ],
  ["a nameless field takes the title", "<p>Amount</p><input id=a>", { action: "type", name: "Amount", text: "1" }, "a"],
  ["an option is not clickable", OPTION, { name: "Red" }, miss("option:Red")],
  ["unless its role is given", OPTION, { name: "Red", role: "option" }, "red"],
  [
    "clones tie",
    `<h1>Files</h1><ul>${file("a")}${file("b")}</ul>`,
    { name: "Delete" },
    tie("button:Delete;button:Delete"),
  ],
  [
    "near does not leak into the next card",
    card("<h3>Mug</h3><p>Sold out</p>") + card(`<h3>Cap</h3>${add("cap")}`),
    { name: "Add", near: "Mug" },
    miss(""),
  ],
  ["a part of a word is no match", "<button>Unsubscribe</button>", { name: "Subscribe" }, miss("button:Unsubscribe")],
  [
    "a named field is not bound by its context",
    "<h1>Password reset</h1><input aria-label=Email>",
    { action: "type", name: "Password", text: "x" },
    miss("heading:Password reset;textbox:Email"),
  ],

  ["a link as the landmark", `<ul>${file("a")}${file("b")}</ul>`, { name: "Delete", near: "b.txt" }, "b"],
  [
    "a control before its landmark",
    `<table>${row("Ann")}${row("Bob")}${row("Cy")}</table>`,
    { name: "Edit", near: "Bob" },
    "Bob",
  ],
  ["a missing landmark lists nothing", CARDS, { name: "Add", near: "Hat" }, miss("")],
  [
    "a flat list",
    `<h3>Mug</h3>${add("a")}<h3>Cap</h3>${add("b")}<h3>Hat</h3>${add("c")}`,
    { name: "Add", near: "Cap" },
    "b",
  ],
  [
    "a card of only a heading, with another class",
    `<div class=gone><h3>Mug</h3></div>${card(`<h3>Cap</h3>${add("cap")}`)}`,
    { name: "Add", near: "Mug" },
    miss(""),
  ],
  [
    "cards with no headings",
    card("<div>Mug</div><div>Sold out</div>") + card(`<div>Cap</div>${add("cap")}`),
    { name: "Add", near: "Mug" },
    miss(""),
  ],
  [
    "the parts of a card belong together",
    ["Mug", "Cap"]
      .map((name) => card(`<div class=info><p>${name}<p>Nice</div><div class=buy><p>In stock</p>${add(name)}</div>`))
      .join(""),
    { name: "Add", near: "Cap" },
    "Cap",
  ],
  [
    "a list inside a card",
    ["Red", "Blue"].map((name) => card(`<h3>Mug</h3><ul><li>${name}<li>Large</ul>${add(name)}`, "article")).join(""),
    { name: "Add", near: "Blue" },
    "Blue",
  ],
  [
    "a flat list in one of two sections",
    `<section><h3>Mug</h3>${add("mug")}<h3>Cap</h3><p>Sold out</section><section><h3>Hat</h3>${add("hat")}</section>`,
    { name: "Add", near: "Cap" },
    miss(""),
  ],
  [
    "like fieldsets",
    ["Shipping", "Billing"]
      .map((name) => `<fieldset><legend>${name}</legend><label>City <input id=${name}></label></fieldset>`)
      .join(""),
    { action: "fill", name: "City", near: "Billing", text: "x" },
    "Billing",
  ],
  [
    "links to one URL are one",
    "<h1>Mug</h1><a id=a href=#details>More</a> <a href=#details>More</a>",
    { name: "More" },
    "a",
  ],
  [
    "but not links to nowhere",
    "<h1>Mug</h1><a href=#>More</a> <a href=#>More</a>",
    { name: "More" },
    tie("link:More;link:More"),
  ],
  [
    "icons, soft hyphens and case",
    "<button id=b>\ue901 CHECK\u00adOUT\u00a0 now</button>",
    { name: "checkout now" },
    "b",
  ],
  [
    "a script without spaces",
    "<h3>青いマグ</h3><button id=b>カートに追加</button>",
    { name: "追加", near: "マグ" },
    "b",
  ],
  [
    "a price is no title",
    "<div><p>$1,200.50</p><p>Offer</p><input id=a></div>",
    { action: "fill", name: "Offer", text: "1" },
    "a",
  ],
  [
    "each nameless field takes its own title",
    "<div>First</div><div><input id=a></div><div>Last</div><div><input id=b></div>",
    { action: "fill", name: "Last", text: "x" },
    "b",
  ],
  [
    "a nameless button takes the last field",
    "<input aria-label=Search><button id=b><svg width=9 height=9></svg></button>",
    { name: "Search" },
    "b",
  ],
  [
    "a date field",
    "<label>Born <input id=a type=date></label>",
    { action: "fill", name: "Born", text: "2001-02-03" },
    "a",
  ],
  ["a role is case-sensitive", "<button>Go</button>", { name: "Go", role: "Button" }, miss("button:Go")],
  [
    "an element with only a listener",
    "<div id=d>Save</div><script>d.addEventListener('click', () => {})</script>",
    { name: "Save" },
    "d",
  ],
  [
    "which ties like any other",
    "<a href=/x>Save</a><p>or</p><a id=d>Save</a><script>d.addEventListener('click', () => {})</script>",
    { name: "Save" },
    tie("link:Save;link:Save"),
  ],
  [
    "a closed shadow root hides no namesake",
    "<button>Pay</button><x-pay id=h></x-pay><script>h.attachShadow({ mode: 'closed' }).innerHTML = '<button>Pay</button>'</script>",
    { name: "Pay" },
    tie("button:Pay;button:Pay"),
  ],
  [
    "near does not leave a table for the layout around it",
    "<div><span>Welcome</span> <a href=/>Home</a></div><div><table><tr><td>Ann<td>Locked<tr><td>Bob<td>Locked</table><button>Delete all</button></div>",
    { name: "Delete", near: "Bob" },
    miss(""),
  ],
  [
    "nor cards that are all sold out",
    `<main>${card("<div>Mug</div><div>Sold out</div>") + card("<div>Cap</div><div>Sold out</div>")}</main><aside><h3>Hat</h3>${add("hat")}</aside>`,
    { name: "Add", near: "Mug" },
    miss(""),
  ],
  ["near is whole words", `<table>${row("Joanna")}${row("Bob")}</table>`, { name: "Edit", near: "Ann" }, miss("")],
  [
    "a landmark in two rows ties",
    `<table>${row("Ann")}${row("Ann")}</table>`,
    { name: "Edit", near: "Ann" },
    tie("text:Ann;text:Ann"),
  ],
  [
    "but not one that its own card repeats",
    card(`<h3>Mug</h3>${add("mug")}`) + card(`<h3>Cap</h3><p>Wool</p><p>Cap</p>${add("cap")}`),
    { name: "Add", near: "Cap" },
    "cap",
  ],
  [
    "a picture with a click handler",
    "<img id=bin alt=Delete width=20 height=20 onclick=0><button>Delete account</button>",
    { name: "Delete" },
    "bin",
  ],
  ["at most 12 candidates", add("a").repeat(20), { name: "Add" }, tie(Array(12).fill("button:Add").join(";"))],
];

for (const [title, html, given, expected] of CASES) {
  test(title, async () => {
    const step = { action: "click", ...given };
    await s.show(html + LOGGER);
    if (typeof expected === "string") {
      await s.call("run_flow", { steps: [step] });
      return s.logged(expected);
    }
    const what = expected.code === "NOT_FOUND" ? "no target" : "ambiguous target";
    const label = `name=${step.name}${step.near ? ` near=${step.near}` : ""}`;
    assert.deepEqual(await s.fails("run_flow", { steps: [step] }), {
      code: expected.code,
      message: `step 1 ${step.action}: ${what} for ${step.action} ${label} candidates=${expected.candidates}`,
    });
    await s.logged();
  });
}

test("the page tools take labels", async () => {
  await s.show(
    `${CARDS}<label>Note <input id=note></label><select id=size aria-label=Size><option>S<option>L</select>${LOGGER}`,
  );
  await s.call("page_click", { name: "Add", near: "Cap" });
  await s.call("page_fill", { name: "note", text: "x" });
  await s.call("page_select", { name: "Size", role: "combobox", values: ["L"] });
  await s.call("page_hover", { name: "Add", near: "Mug" });
  await s.call("page_scroll", { name: "Mug" });
  assert.ok((await s.call("page_screenshot", { name: "Size" })).image);
  assert.equal(
    (await s.cli("page", "fill", "--tab", `${(await s.call("page_snapshot")).tabId}`, "--steal", "--name", "Note", "y"))
      .status,
    0,
  );
  assert.deepEqual((await s.call("page_eval", { expression: "log", steal: true })).value, [
    "cap",
    "note",
    "size",
    "note",
  ]);
  await s.refuses(
    "page_click",
    { name: "Add" },
    "TARGET_AMBIGUOUS",
    /^ambiguous target for click name=Add candidates=/,
  );
  await s.refuses("page_click", { name: "Add", selector: "#cap" }, "INVALID_REQUEST", /without ref or selector/);
  await s.refuses("page_click", { ref: "e1", near: "Cap" }, "INVALID_REQUEST", /go with name/);
});

test("a page tool waits for its label", async () => {
  await s.show(`<p>Soon</p>${LOGGER}`);
  await s.value(`setTimeout(() => document.body.insertAdjacentHTML("beforeend", "${add("late")}"), 150), 0`);
  await s.call("page_click", { name: "Add", timeoutMs: 60_000 });
  await s.logged("late");
});

test("labels reach into frames of any site", async () => {
  await s.show(
    `<h1>Pay</h1>${s.frame("<label>Card <input></label><button onclick=\"this.textContent='Paid'\">Send</button>", "b.test")}`,
  );
  const steps = [
    { action: "type", name: "Card", text: "42" },
    { action: "click", name: "Send", expectText: "Paid" },
    { action: "check", expectText: "42" },
  ];
  assert.equal((await s.call("run_flow", { steps })).steps, 3);
});

test("a checkbox that is styled away is operated through its label", async () => {
  for (const style of ["display:none", "opacity:0;position:absolute;width:1px;height:1px", "opacity:0"]) {
    await s.show(`<label><input id=c type=checkbox style="${style}"> Gift wrap</label>`);
    await s.call("run_flow", { steps: [{ action: "click", name: "Gift wrap" }] });
    assert.equal(await s.value("c.checked"), true, style);
  }
});

test("an outline that no longer holds is not used", async () => {
  // Filtering keeps the elements and changes their text, as a list without keys does.
  await s.show(`<input aria-label=Filter oninput="first.textContent = 'Bob'; second.textContent = 'Ann'">
    <ul><li><span id=first>Ann</span> <button id=top>Delete</button><li><span id=second>Bob</span> <button id=low>Delete</button></ul>${LOGGER}`);
  await s.call("run_flow", {
    steps: [
      { action: "fill", name: "Filter", text: "b" },
      { action: "click", name: "Delete", near: "Bob" },
    ],
  });
  assert.equal(await s.value("log.at(-1)"), "top");

  // No mutation tells of this one.
  await s.show(`<style>#exact { display: none } nav:hover #exact { display: block }</style><a id=part href=#a>Account settings</a>
    <nav><button>Menu</button><a id=exact href=#b>Settings</a></nav>${LOGGER}`);
  await s.call("run_flow", {
    steps: [
      { action: "hover", name: "Menu" },
      { action: "click", name: "Settings" },
    ],
  });
  await s.logged("exact");
});

test("a list that reuses its elements when it scrolls gets no wrong click", async () => {
  await s.show(`<div style="height:3000px"></div>
    <ul><li><span id=first>Ann</span> <button id=one>Delete</button><li><span id=second>Bob</span> <button id=two>Delete</button></ul>
    <script>onscroll = () => { first.textContent = "Bob"; second.textContent = "Cy" }</script>${LOGGER}`);
  await s.call("page_click", { name: "Delete", near: "Bob" });
  await s.logged("one");
});

test("a failure in the prefix leaves the page untouched", async () => {
  await s.show(`<input id=f aria-label=Coupon>${CARDS}${LOGGER}`);
  const steps = [
    { action: "type", name: "Coupon", text: "x" },
    { action: "click", name: "Add" },
  ];
  await s.refuses("run_flow", { steps }, "TARGET_AMBIGUOUS", /^step 2 click: ambiguous target/);
  await s.logged();
});

test("an unmet expectation ends the run, the URL first", async () => {
  await s.show(`<button id=b>Go</button>${LOGGER}`);
  const url = await s.value("location.href");
  for (const [expect, message] of [
    [{ expectUrl: "/PAGE", expectText: "Done" }, `expectUrl failed after click want=/PAGE got=${url}`],
    [{ expectUrl: "/page", expectText: "Done" }, "expectText failed after click want=Done"],
    [{ expectText: " " }, "expectText failed after click want= "],
  ]) {
    const steps = [
      { action: "click", name: "Go", ...expect },
      { action: "click", name: "Go" },
    ];
    assert.deepEqual(await s.fails("run_flow", { steps }), { code: "TIMEOUT", message: `step 1 click: ${message}` });
  }
  await s.logged("b", "b", "b");
});

test("a control under a cover is an error that names it", async () => {
  await s.show(`<input id=f aria-label=Note>${COVER}${LOGGER}`);
  const steps = [{ action: "fill", name: "Note", text: "x" }];
  await s.refuses("run_flow", { steps }, "TIMEOUT", /^step 1 fill: .*obscured by div#veil/);
  await s.logged();
  await s.show(
    "<input aria-label=Note><dialog id=d><h2>Cookies</h2><button>OK</button></dialog><script>d.showModal()</script>",
  );
  await s.refuses("run_flow", { steps }, "NOT_FOUND", /the dialog “Cookies” covers the page/);
});

test("nothing is typed into a checkbox", async () => {
  await s.show(`<input id=c type=checkbox aria-label=Gift>${LOGGER}`);
  const steps = [{ action: "type", name: "Gift", role: "checkbox", text: " " }];
  await s.refuses("run_flow", { steps }, "INVALID_REQUEST", /not a text field/);
  await s.logged();
});

test("a namesake that CSS alone has brought out is seen by the next step", async () => {
  await s.show(`<style>#late { display: none } :checked ~ #late { display: inline }</style>
    <input type=checkbox id=more aria-label=More><button>Pay</button><button id=late>Pay</button>${LOGGER}`);
  const steps = ["More", "Pay"].map((name) => ({ action: "click", name }));
  await s.refuses("run_flow", { steps }, "TARGET_AMBIGUOUS");
});

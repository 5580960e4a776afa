import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { startStack } from "../support/stack.mjs";
import { serveWidgets, widgets } from "../widgets/serve.mjs";
import { parse } from "./lines.mjs";
import { chromeControls, compare } from "./oracle.mjs";

const DOCS = [
  "std/index.html",
  "std/option/enum.Option.html",
  "book/ch08-01-vectors.html",
  "cargo/reference/profiles.html",
];

let s;
let openWidget;
before(async () => {
  s = await startStack();
  openWidget = await serveWidgets(s);
  s.site.folder("/rust", join(execFileSync("rustc", ["--print", "sysroot"]).toString().trim(), "share/doc/rust/html"));
  await s.open("");
});
after(() => s?.stop());

/** Gives the snapshot's lines, and what `look` finds over the test's own connection to the same tab. */
async function examine(look) {
  const { url, text, next } = await s.call("page_snapshot", { maxBytes: 1_048_576, timeoutMs: 60_000 });
  assert.equal(next, undefined);
  const target = await s.browser.cdp.attach((target) => target.url === url);
  const found = await look(target);
  await target.detach();
  return [parse(text), found];
}

function assertAgreement(context, results) {
  const sum = (key) => results.reduce((total, result) => total + result[key], 0);
  context.diagnostic(`${sum("agreed")} of ${sum("total")} agree`);
  const differences = results.map(({ missing, extra }) => ({ missing, extra }));
  assert.ok(sum("total") > 50 && sum("agreed") >= sum("total") * 0.99, JSON.stringify(differences, null, 1));
}

/** The words of every text node that has a box and that no author hid. */
const visibleWords = `{
  const words = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode()); ) {
    const parent = text.parentElement, { width, height } = parent.getBoundingClientRect();
    const folded = parent.matches("details:not([open])");
    if (width && height && !folded && parent.checkVisibility({ visibilityProperty: true }) && !parent.closest("[aria-hidden=true]"))
      words.push(...(text.data.match(/[\\p{L}\\p{N}]+/gu) ?? []));
  }
  words
}`;

test("on the Rust documentation, names agree with Chrome's and no visible text is lost", async (context) => {
  const results = [];
  for (const page of DOCS) {
    await s.call("page_navigate", { action: "goto", url: s.site.url(`/rust/${page}`) });
    const [lines, [chrome, words]] = await examine((target) =>
      Promise.all([chromeControls(target), target.evaluate(visibleWords)]),
    );
    results.push(compare(chrome, lines));

    // Every word, in the page's order.
    const text = lines
      .map(({ name, rest }) => `${name} ${rest}`)
      .join(" ")
      .toLowerCase();
    const wordsLeft = words.values();
    let at = 0;
    for (const word of wordsLeft) {
      const found = text.indexOf(word.toLowerCase(), at);
      assert.ok(found >= 0, `${page} lost "${word}" after: ${text.slice(Math.max(0, at - 80), at)}`);
      at = found + word.length;
    }
  }
  assertAgreement(context, results);
});

test("on real widgets, roles and names agree with Chrome's", async (context) => {
  const results = [];
  for (const widget of widgets) {
    const { state } = await openWidget(widget);
    const [lines, chrome] = await examine(chromeControls);
    results.push(compare(chrome, lines));
    if ((await state()).text) {
      const editor = lines.find(({ role, name }) => role === "textbox" && name === "Editor");
      assert.ok(
        editor && lines.some(({ rest }) => rest.includes("First draft")),
        `${widget} shows its editor and text`,
      );
    }
  }
  assertAgreement(context, results);
});

test("the main content of a documentation page is read without its menus", async () => {
  const { text } = await s.call("page_read", { url: s.site.url("/rust/book/ch08-01-vectors.html") });
  assert.match(text, /^## .*Storing Lists of Values with Vectors/);
  assert.match(text, /```rust\n\s*let v: Vec<i32> = Vec::new\(\);\n```/);
  assert.doesNotMatch(text, /Getting Started/);
});

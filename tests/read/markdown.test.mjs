import assert from "node:assert/strict";
import { test } from "node:test";
import { load, s } from "./fixture.mjs";
import { block } from "./lines.mjs";

const read = async (options) => (await s.call("page_read", options)).text;

const prose = "Ferns like shade and damp soil, and they ask for little else. ".repeat(5).trim();
const menu = ["Home", "Shop", "About"].map((name) => `<a href=http://x.test/>${name}</a>`).join(" ");

const cases = {
  "text, links and images": [
    `<h1>Ferns</h1><p>A <b>bold </b>and <em>soft</em> <a href="http://x.test/a_(b)">plant [1]</a>,<br>see
    <code>a\`b</code> <del>$5</del> <img alt=Frond src=http://x.test/f.png width=9 height=9></p><p hidden>No</p><hr>
    <blockquote><p>One<p>Two</blockquote>`,
    `# Ferns

    A **bold** and *soft* [plant \\[1\\]](http://x.test/a_%28b%29),
    see \`\` a\`b \`\` ~~$5~~ ![Frond](http://x.test/f.png)

    ---

    > One
    >
    > Two`,
  ],
  "lists and code": [
    `<ol start=3><li>Dig<ul><li>Deep<li><p>Wide</ul><li>Water</ol><pre><code class=language-rs>let a = 1;\n  \`\`\`\n</code></pre>`,
    `3. Dig
       - Deep
       - Wide
    4. Water

    \`\`\`\`rs
    let a = 1;
      \`\`\`
    \`\`\`\``,
  ],
  tables: [
    `<table><caption>Stock</caption><thead><tr><th>Name<th colspan=2>Size</thead>
    <tr><td rowspan=2>Fern<td>a|b<td><p>1<p>2<tr><td><a href=http://x.test/>c</a><td></table>`,
    `Stock

    | Name | Size |  |
    | --- | --- | --- |
    | Fern | a\\|b | 1 2 |
    |  | [c](http://x.test/) |  |`,
  ],
  "text stays text": [
    "<p># not a heading</p><p>1. [click](http://x.test) *now* &lt;script> snake_case [ref=e1]</p>",
    `\\# not a heading

    1\\. [click\\](http://x.test) \\*now\\* \\<script> snake_case [ref\\=e1\\]`,
  ],
  "landmarks mark the main content": [
    `<header>${menu}</header><main><nav>${menu}</nav><h1>Ferns</h1><p>${prose}</p><aside>Ad</aside></main><footer>Legal</footer>`,
    `# Ferns\n\n    ${prose}`,
  ],
  "without them, its weight does": [
    `<div>${menu}</div><div><div><h1>Ferns</h1><p>${prose}</p></div><div class=sidebar>Ad</div></div><div id=footer>Legal</div>`,
    `# Ferns\n\n    ${prose}`,
  ],
  "a page of links keeps them": [
    `<div>${menu}</div>`,
    "[Home](http://x.test/) [Shop](http://x.test/) [About](http://x.test/)",
  ],
  "a consent dialog does not hide the article": [
    `<div aria-hidden=true inert><h1>Ferns</h1><p>${prose}</p></div><dialog id=d>Cookies?</dialog><script>d.showModal()</script>`,
    `# Ferns\n\n    ${prose}`,
  ],
};

for (const [name, [html, expected]] of Object.entries(cases)) {
  test(`page_read: ${name}`, async () => {
    await load(html);
    assert.equal(await read(), block(`    ${expected}`));
  });
}

test("shadow roots and frames are read, and root takes any part", async () => {
  await load(`<nav>Menu</nav><p>${prose}</p><div><template shadowrootmode=closed><h2>Closed</h2></template></div>
    <iframe src="${s.site.page("<p>Framed</p>", { host: "b.test" })}"></iframe>`);
  assert.equal(await read(), `${prose}\n\n## Closed\n\nFramed`);
  assert.equal(await read({ root: "nav" }), "Menu");
});

test("url is read in a tab that is closed again, piece by piece", async () => {
  const paragraphs = Array.from({ length: 12 }, (_, n) => `Paragraph ${n} 🦀 ${prose}`);
  const url = s.site.page(`<title>Long</title>${paragraphs.map((text) => `<p>${text}</p>`).join("")}`);
  await load("<p>Mine</p>");
  const { tabs } = await s.call("tabs_list");

  const pieces = [await s.call("page_read", { url, maxBytes: 2000 })];
  while (pieces.at(-1).next) pieces.push(await s.call("page_read", { url, maxBytes: 2000, after: pieces.at(-1).next }));
  assert.ok(
    pieces.length > 1 && pieces.every(({ text, title }) => Buffer.byteLength(text) <= 2000 && title === "Long"),
  );
  assert.equal(pieces.map(({ text }) => text.replace(/\n\(cut: .*$/, "")).join("\n"), paragraphs.join("\n\n"));
  assert.equal((await s.call("tabs_list")).tabs.length, tabs.length);
  assert.equal(await read(), "Mine");
  assert.equal((await s.fails("page_read", { after: pieces[0].next })).code, "INVALID_REQUEST");
});

test("url waits for content that a script fetches", async () => {
  s.site.route("/article", (_, response) => setTimeout(() => response.end(prose), 200));
  const script = `onload = async () => { p.textContent = await (await fetch("/article")).text() }`;
  assert.equal(await read({ url: s.site.page(`<p id=p>Loading</p><script>${script}</script>`) }), prose);
});

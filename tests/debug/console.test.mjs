import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { startStack, until } from "../support/stack.mjs";
import { assertLike, debugging } from "./support.mjs";

let s, d;
before(async () => {
  s = await startStack({ chromiumArgs: ["--js-flags=--expose-gc"] });
  d = debugging(s);
});
after(() => s.stop());

const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;

const CALLS = [
  ["log('a', 1, true, null, undefined, -0, NaN, 10n, Symbol('s'))", "a 1 true null undefined -0 NaN 10n Symbol(s)"],
  ["log({ id: 7, tag: 'x' }, [4, 5])", "{id: 7, tag: 'x'} (2) [4, 5]"],
  ["log({}, [], ['a'])", "{} [] ['a']"],
  ["log({ a: { b: 1 }, list: [1], none: null, f() {} })", "{a: {…}, list: Array(1), none: null, f: ƒ}"],
  ["log({ a: 1, b: 2, c: 3, d: 4, e: 5, f: 6 })", "{a: 1, b: 2, c: 3, d: 4, e: 5, …}"],
  ["log(new (class Point { x = 1 })())", "Point {x: 1}"],
  ["log(new Map([['k', { v: 1 }]]), new Set([1, 'b']))", "Map(1) {'k' => {v: 1}} Set(2) {1, 'b'}"],
  ["log(new Uint8Array(2), /a+/g, document.head)", "Uint8Array(2) [0, 0] /a+/g head"],
  ["log(Promise.resolve(1), function add(a,\n b) {})", "Promise {<fulfilled>: 1} ƒ add(a, b) {}"],
  ["log('saw', new TypeError('bad'))", "saw TypeError: bad"],
  ["log('%s: %d, %i, %f', 'n', 1.9, '2px', '2.5', 'more')", "n: 1, 2, 2.5 more"],
  ["log('%cred %o %O', 'color: red', [1, 2], { a: 1 })", "red (2) [1, 2] {a: 1}"],
  ["log('lone \\ud800')", "lone \ufffd"],
  ["info('i')", "i"],
  ["debug('d')", "d", "debug"],
  ["warn('w')", "w", "warning"],
  ["error('e')", "e", "error"],
  ["assert(false, 'n is %d', 2)", "Assertion failed: n is 2", "error"],
  ["count('seen')", "seen: 1"],
];

test("console calls are shown as DevTools shows them", async () => {
  const tabId = await d.open(`<script>${CALLS.map(([call]) => `console.${call};`).join("")}</script>`);
  const result = await s.call("debug_console");
  assertLike(result, { tabId, attachedAt: TIME, recording: false, dropped: 0, hasMore: false, cursorReset: false });
  assert.equal(result.contentTrust, "untrusted-page-content");
  assert.deepEqual(
    result.records.map(({ seq, text, level, source }) => [seq, text, level, source]),
    CALLS.map(([, text, level = "info"], index) => [index + 1, text, level, "console"]),
  );
});

test("a record says where it was logged, and an exception its first five frames", async () => {
  const source = `console.log("here");\nfunction down(n) {\n  if (n === 0) throw new RangeError("deep");\n  down(n - 1);\n}\ndown(9);`;
  const url = s.site.route("/throws.js", (_, response) => response.end(source));
  await d.open(`<script src="${url}"></script><script>Promise.reject({ code: 7 }); throw "text"</script>`);
  const rejected = await d.logged("in promise");
  const [logged, thrown, text] = await d.logs();
  const pageUrl = await d.run("location.href");
  assertLike(logged, { url, line: 1, column: 9, time: TIME, pageUrl, stack: undefined, frameUrl: undefined });
  assertLike(thrown, { text: "Uncaught RangeError: deep", source: "exception", level: "error", url, line: 3 });
  const caller = { function: "down", url, line: 4, column: 3 };
  assert.deepEqual(thrown.stack.slice(1), [caller, caller, caller, caller]);
  assertLike(text, { text: "Uncaught text", source: "exception" });
  assertLike(rejected, { text: "Uncaught (in promise) {code: 7}", source: "exception", level: "error" });
});

test("the browser's own messages are recorded, and filters pick among all", async () => {
  const headers = { "content-security-policy": "style-src 'none'" };
  const logs = "console.debug('One'); console.log('TWO'); console.warn('Über'); null.x";
  await d.open(`<style>p {}</style><script>${logs}</script><img src="/missing.png">`, { headers });
  assertLike(await d.logged("404"), { source: "browser", level: "error", url: s.site.url("/missing.png") });
  assertLike(await d.logged("Content Security Policy"), { source: "browser", level: "error" });
  for (const [filter, count] of [
    [{}, 6],
    [{ level: "debug" }, 6],
    [{ level: "info" }, 5],
    [{ level: "warning" }, 4],
    [{ level: "error" }, 3],
    [{ source: "console" }, 3],
    [{ source: "exception" }, 1],
    [{ source: "browser" }, 2],
    [{ text: "two" }, 1],
    [{ text: "üBER", level: "warning", source: "console" }, 1],
    [{ text: "null" }, 1],
  ]) {
    assert.equal((await d.logs(filter)).length, count, JSON.stringify(filter));
  }
});

test("an unattached tab shows what Chrome replays, once, and no requests", async () => {
  const frame = d.page("<script>console.log('framed')</script>", { host: "b.test" });
  const tabId = await d.unattached(
    `<script>console.log("early", { id: 7 }); console.log(Symbol("s")); throw Error("old")</script><img src="/missing.png"><iframe src="${frame}"></iframe>`,
  );
  const { records, attachedAt } = await s.call("debug_console", { tabId });
  const texts = records.map(({ text }) => text.replace(/.*404.*/, "404"));
  assert.deepEqual(texts.toSorted(), ["404", "Symbol(s)", "Uncaught Error: old", "early {id: 7}", "framed"]);
  assert.ok(records.every(({ time, pageUrl }) => time <= attachedAt && pageUrl.startsWith("http://a.test")));
  assert.equal(records[texts.indexOf("framed")].frameUrl, frame);
  await s.call("page_snapshot");
  assert.deepEqual([await d.logs(), await d.requests()], [records, []]);
});

test("records outlast navigation, and cover iframes but not workers", async () => {
  const logging = (name, html = "") => `<script>console.log({ from: "${name}" })</script>${html}`;
  const inner = d.page(logging("inner"), { host: "c.test" });
  const remote = d.page(logging("remote", `<iframe src="${inner}"></iframe>`), { host: "b.test" });
  const sibling = d.page(logging("sibling"), { host: "sub.a.test" });
  const frames = [remote, sibling, d.page(logging("local"))].map((url) => `<iframe src="${url}"></iframe>`);
  const first = d.page(frames.join(""));
  await d.open();
  await d.goto(first);
  const worker = "new Worker(URL.createObjectURL(new Blob(['console.log(1); postMessage(2)'])))";
  assert.equal(await d.run(`new Promise((done) => (${worker}.onmessage = ({ data }) => done(data)))`), 2);
  const second = d.page(logging("second"), { host: "d.test" });
  await d.goto(second);
  const records = (await d.logs()).map(({ text, frameUrl, pageUrl }) => [text, frameUrl, pageUrl]);
  assert.deepEqual(records.sort(), [
    ["{from: 'inner'}", inner, first],
    ["{from: 'local'}", undefined, first],
    ["{from: 'remote'}", remote, first],
    ["{from: 'second'}", undefined, second],
    ["{from: 'sibling'}", sibling, first],
  ]);
});

test("going back to a cached page repeats none of its messages, and records its new ones", async () => {
  await d.open("<script>console.log('once'); onpageshow = (event) => console.log('shown', event.persisted)</script>");
  await d.goto(d.page("", { host: "b.test" }));
  const { url } = await s.call("page_navigate", { action: "back" });
  assertLike(await d.logged("shown true"), { pageUrl: url });
  assert.deepEqual(await d.texts(), ["once", "shown false", "shown true"]);
});

test("a cursor yields only later records, until it is outdated", async () => {
  await d.open("<script>for (const n of [1, 2, 3]) console.log('hit', n), console.log('miss')</script>");
  const read = async (after) => {
    const { records, ...rest } = await s.call("debug_console", { text: "hit", limit: 2, after });
    return { texts: records.map(({ text }) => text), ...rest };
  };
  const first = await read();
  assertLike(first, { texts: ["hit 1", "hit 2"], hasMore: true });
  const second = await read(first.next);
  assertLike(second, { texts: ["hit 3"], hasMore: false, cursorReset: false });
  assert.deepEqual(await d.logs({ after: second.next }), []);

  await s.call("debug_clear");
  await d.run("console.log('hit 4')");
  const cleared = await read(second.next);
  assertLike(cleared, { texts: ["hit 4"], cursorReset: true });
  await s.call("page_detach");
  assertLike(await read(cleared.next), { texts: ["hit 1", "hit 2"], cursorReset: true });

  for (const after of ["nonsense", `${first.next}x`, (await s.call("debug_network")).next]) {
    assertLike(await s.fails("debug_console", { after }), { code: "INVALID_REQUEST", message: /after/ });
  }
});

test("long messages are shortened, and a result that would be too large is split", async () => {
  await d.open();
  await d.run("console.log('x'.repeat(10_000)); console.log('🦀'.repeat(10_001)); console.log('y'.repeat(5e6))");
  assert.deepEqual(
    (await d.logs()).map(({ text, truncated }) => [[...text].length, truncated]),
    [undefined, true, true].map((truncated) => [10_000, truncated]),
  );
  await d.run("for (let n = 0; n < 497; n++) console.log('z'.repeat(10_000))");
  const { records, hasMore, next } = await s.call("debug_console", { limit: 1000 });
  assert.deepEqual([hasMore, records.length + (await d.logs({ after: next })).length], [true, 500]);
});

test("recording keeps no logged object alive", async () => {
  await d.open();
  // V8 itself keeps the last 1,000 messages, with or without a debugger.
  await d.run(`{ const big = {}; window.weak = new WeakRef(big); console.log(big) }
    for (let n = 0; n < 1000; n++) console.log(n)`);
  await until(() => d.run("gc(), weak.deref() === undefined"));
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { freePort } from "../support/stack.mjs";
import { BUTTON, sharedBrowser } from "./support.mjs";

const s = sharedBrowser();
const go = (action, more) => s.call("page_navigate", { action, ...more });
const answer = (path, status, headers, body) =>
  s.site.route(path, (_, response) => response.writeHead(status, headers).end(body));
const HTML = { "content-type": "text/html" };

test("goes to a page, back, forward and again, and refs expire", async () => {
  const [one, two] = [
    s.site.page(`<title>One</title>${BUTTON}`),
    s.site.page("<title>Two</title>", { host: "b.test" }),
  ];
  const { url, title, navigated, httpStatus } = await s.goto(one);
  assert.deepEqual([url, title, navigated, httpStatus], [one, "One", true, 200]);
  await s.refuses("page_navigate", { action: "forward" }, "NOT_FOUND");
  const ref = await s.ref("Go");
  await s.goto(two);
  assert.equal((await go("back")).title, "One");
  await s.refuses("page_click", { ref }, "STALE_REF");
  assert.equal(await s.value("location.href"), one);
  assert.equal((await go("forward")).url, two);
  await s.value("mark = 1");
  assert.equal((await go("reload")).httpStatus, 200);
  assert.equal(await s.value("typeof mark"), "undefined");
  for (const args of [{ action: "goto" }, { action: "back", url: one }, { action: "goto", url: "nonsense" }]) {
    await s.refuses("page_navigate", args, "INVALID_REQUEST");
  }
});

test("an HTTP error succeeds, a network error does not, and redirects are followed", async () => {
  assert.equal((await s.goto(answer("/missing", 404, HTML, "No"))).httpStatus, 404);
  assert.equal((await s.goto(answer("/bare", 500))).httpStatus, 500);
  await s.refuses(
    "page_navigate",
    { action: "goto", url: `http://127.0.0.1:${await freePort()}/` },
    "NAVIGATION_FAILED",
    /ERR_CONNECTION_REFUSED/,
  );
  await s.refuses("page_navigate", { action: "reload" }, "NAVIGATION_FAILED", /ERR_CONNECTION_REFUSED/);
  const end = s.site.page("<title>End</title>", { host: "b.test" });
  assert.equal((await s.goto(answer("/moved", 302, { location: end }))).url, end);
  assert.equal((await s.goto(s.site.page(`<script>location = "${end}"</script>`))).title, "End");
});

test("a fragment, a 204 and a download end without a load event", async () => {
  const { url } = await s.goto(s.site.page("Here"));
  assert.equal((await s.goto(`${url}#part`)).url, `${url}#part`);
  assert.equal((await go("back")).url, url);
  const stayed = await s.goto(answer("/empty", 204));
  assert.deepEqual([stayed.url, stayed.navigated], [url, false]);
  const { download } = await s.goto(
    answer("/file", 200, { "content-disposition": "attachment; filename=list.csv" }, "a,b"),
  );
  assert.match(download.filename, /\/list.*\.csv$/);
});

test("about:blank belongs to the page before it, never to the extension, and data: is refused aloud", async () => {
  const { url } = await s.goto(s.site.page("Here"));
  assert.equal((await s.goto("about:blank")).url, "about:blank");
  assert.equal(await s.value("origin"), new URL(url).origin);
  await s.goto("about:blank");
  await s.refuses("page_navigate", { action: "goto", url: "data:text/html,x" }, "NAVIGATION_FAILED", /tabs_open/);
});

test("each load state waits for what it should", async () => {
  const stuck = s.site.page(`<img src=${s.slow(60_000)}><script defer src=${s.slow(100, "ran = true")}></script>`);
  await s.goto(stuck, { wait: "domcontentloaded" });
  assert.equal(await s.value("ran"), true);
  await s.timesOut("page_wait", { load: "load" }, /load state load/);
  await s.call("page_wait", { load: "domcontentloaded" });

  s.site.route("/stream", (_, response) =>
    response.writeHead(200, { "content-type": "text/event-stream" }).write("data: 1\n\n"),
  );
  const inner = `<script>fetch("${s.slow(700)}").then(() => parent.postMessage(0, "*"))</script>`;
  const busy = `<script>new EventSource("/stream"); fetch("/stream?unread"); onmessage = () => document.title = "idle"</script>`;
  assert.equal((await s.goto(s.site.page(busy + s.frame(inner, "b.test")), { wait: "networkidle" })).title, "idle");
  await s.call("page_wait", { load: "networkidle" });
});

test("waits for text, selectors and the URL, across navigations", async () => {
  await s.show(`<p id=p>Loading   now</p><p hidden class=x>Secret</p><x-a id=host></x-a>
    <script>host.attachShadow({ mode: "closed" }).innerHTML = "<style>b{}</style>In <b>shadow</b>"</script>`);
  for (const args of [
    { text: "Loading now" },
    { text: "In shadow" },
    { gone: "Secret" },
    { selector: "p" },
    { selectorGone: ".x" },
  ]) {
    await s.call("page_wait", args);
  }
  for (const [args, reason] of [
    [{ text: "loading" }, /"loading" is not visible/],
    [{ gone: "Loading" }, /"Loading" is not gone/],
    [{ selector: ".x" }, /selector "\.x"/],
    [{ selectorGone: "#p" }, /selectorGone/],
    [{ url: "elsewhere" }, /url does not contain "elsewhere"/],
  ]) {
    await s.timesOut("page_wait", args, reason);
  }
  for (const args of [{}, { text: "a", gone: "b" }, { selector: "[[" }, { text: " " }])
    await s.refuses("page_wait", args, "INVALID_REQUEST");

  const next = s.site.page(
    `<script>setTimeout(() => { document.write("Done"); setTimeout(() => location.hash = "end", 100) }, 100)</script>`,
    { host: "b.test" },
  );
  await s.value(`setTimeout(() => location = "${next}", 100)`);
  await s.call("page_wait", { text: "Done" });
  assert.equal((await s.call("page_wait", { url: "#end" })).url, `${next}#end`);
});

test("evaluates to JSON, or to the string form", async () => {
  await s.show(BUTTON);
  for (const [expression, value] of [
    ["const a = 2; a * 3", 6],
    ["const a = await Promise.resolve(null); a", null],
    ["new Promise((done) => setTimeout(done, 10, [1, undefined, NaN]))", [1, null, null]],
    [
      "({ d: new Date(0), u: undefined, f() {}, m: new Map(), n: { x: -0 } })",
      { d: "1970-01-01T00:00:00.000Z", m: {}, n: { x: 0 } },
    ],
    ["log // the page's own world", []],
    ["'a\\ud800'", "a\ufffd"],
    ...["undefined", "NaN", "-Infinity", "-0", "10n", "() => 1", "Symbol(s)"].map((form) => [
      form.replace("(s)", "('s')"),
      form,
    ]),
    ["Promise.resolve()", "undefined"],
    ["const c = {}; c.c = c; c", "[object Object]"],
  ]) {
    assert.deepEqual(await s.value(expression), value, expression);
  }
  for (const [expression, message] of [
    ["nope()", /ReferenceError: nope/],
    ["Promise.reject(new Error('late'))", /late/],
    ["throw 'plain'", /plain/],
    ["1 +", /SyntaxError/],
  ]) {
    await s.refuses("page_eval", { expression }, "EVAL_ERROR", message);
  }
  await s.refuses("page_eval", { expression: " " }, "INVALID_REQUEST");
  await s.refuses("page_eval", { expression: "'x'.repeat(5e6)" }, "PAYLOAD_TOO_LARGE");
  await s.timesOut("page_eval", { expression: "new Promise(() => {})" }, /script/);
});

test("evaluates on an element, and reports what a script set off", async () => {
  await s.show(BUTTON);
  const ref = await s.ref("Go");
  assert.deepEqual(await s.value("async (el) => [el.id, log];", ref), ["b", []]);
  await s.refuses("page_eval", { ref, expression: "1 + 1" }, "EVAL_ERROR", /function/);
  assert.equal((await s.call("page_eval", { expression: "document.title = 'Set'" })).title, "Set");
  assert.ok((await s.call("page_eval", { expression: "void open('about:blank')" })).newTabId);
  const { navigated, title } = await s.call("page_eval", {
    expression: `location = "${s.site.page("<title>Next</title>")}"`,
  });
  assert.deepEqual([navigated, title], [true, "Next"]);
  await s.refuses("page_eval", { ref, expression: "(el) => 1" }, "STALE_REF");
});

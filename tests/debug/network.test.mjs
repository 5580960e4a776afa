import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { WebSocketServer } from "ws";
import { startStack, until } from "../support/stack.mjs";
import { assertLike, debugging } from "./support.mjs";

const MIB = 1024 * 1024;
let s, d, sockets;
before(async () => {
  s = await startStack();
  d = debugging(s);
  sockets = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  const answer = (path, status, headers, body) =>
    s.site.route(path, (request, response) =>
      request.resume().on("end", () => response.writeHead(status, headers).end(body)),
    );
  const text = { "content-type": "text/plain; charset=utf-8" };
  answer("/api", 200, { "content-type": "application/json", "set-cookie": ["a=1; HttpOnly", "b=2"] }, '{"ok":"é"}');
  answer("/broken", 500, text, "no");
  answer("/empty", 204, {});
  answer("/cached.js", 200, { "cache-control": "max-age=600", "content-type": "text/javascript" }, "1");
  answer("/style.css", 200, { "content-type": "text/css" }, "p {}");
  answer("/hop1", 302, { location: "/hop2", "set-cookie": "hop=1" });
  answer("/hop2", 307, { location: "/api", "set-cookie": "hop=2" });
  answer("/moved", 301, { location: "/api", "cache-control": "max-age=600" });
  answer("/binary", 200, { "content-type": "application/octet-stream" }, Buffer.from([0, 255, 128]));
  answer("/euros", 200, text, "€".repeat(MIB));
  answer("/bytes", 200, { "content-type": "image/png" }, Buffer.alloc(15 * MIB, 200));
  answer("/huge", 200, text, Buffer.alloc(30e6, "x"));
  answer("/cors", 200, { "access-control-allow-origin": "*", "access-control-allow-headers": "*" }, "ok");
  s.site.route("/hang", () => {});
  s.site.route("/stream", (_, response) => response.writeHead(200, { "content-type": "text/css" }).write("a"));
  s.site.route("/reset", (request) => request.socket.destroy());
});
after(async () => {
  sockets.close();
  await s.stop();
});

const fetching = (path, options = "{}") => `fetch("${path}", ${options}).then((r) => r.arrayBuffer(), () => {})`;
const details = async (url, state) => s.call("debug_request", { id: (await d.request(url, state)).id, body: true });

test("requests are listed with their type and outcome, and filters pick among them", async () => {
  await d.open('<link rel="stylesheet" href="/style.css"><script src="/cached.js"></script><img src="/missing.png">');
  await d.run(`await ${fetching("/api", "{ method: 'POST' }")}; await ${fetching("/reset")};
    const xhr = new XMLHttpRequest(); xhr.open("GET", "/broken", false); xhr.send();
    await ${fetching("/cached.js?", "{}")}; await ${fetching("/cached.js?", "{}")}; void fetch("/hang")`);
  const pageUrl = await d.run("location.href");
  assertLike(await d.request(pageUrl), { id: 1, type: "document", method: "GET", status: 200, statusText: "OK" });
  const api = await d.request("/api");
  assertLike(api, { type: "fetch", method: "POST", fromCache: false, pageUrl, startTime: /^\d{4}-.*Z$/ });
  assert.ok(api.durationMs >= 0 && api.transferSize > 10);
  assertLike(await d.request("/reset", "failed"), { error: /^net::ERR_/, status: undefined });
  assertLike(await d.request("/hang", "pending"), { status: undefined, durationMs: undefined });
  await until(async () => (await d.requests({ url: "/cached.js?" }))[1].fromCache);

  for (const [filter, paths] of [
    [{ type: "stylesheet" }, ["/style.css"]],
    [{ type: "script" }, ["/cached.js"]],
    [{ type: "xhr" }, ["/broken"]],
    [{ type: "image", url: "http:" }, ["/missing.png"]],
    [{ method: "post" }, ["/api"]],
    [{ status: "404" }, ["/missing.png"]],
    [{ status: "5xx" }, ["/broken"]],
    [{ failed: true }, ["/reset"]],
    [{ url: "/API" }, []],
  ]) {
    const found = (await d.requests(filter)).map(({ url }) => new URL(url).pathname);
    assert.deepEqual(found, paths, JSON.stringify(filter));
  }
  const first = await s.call("debug_network", { limit: 2 });
  assert.deepEqual([first.hasMore, (await d.requests({ after: first.next }))[0].id], [true, 3]);
});

test("a request's details hold the headers on the wire, its timing and both bodies", async () => {
  await d.open("", { headers: { "set-cookie": "session=secret; HttpOnly" } });
  await d.run(fetching("/api", "{ method: 'PUT', body: 'né', headers: { authorization: 'Bearer t' } }"));
  const request = await details("/api");
  assertLike(request.requestHeaders, { Cookie: /session=secret/, authorization: "Bearer t" });
  assert.equal(request.responseHeaders["set-cookie"], "a=1; HttpOnly\nb=2");
  assertLike(request, {
    remoteAddress: `127.0.0.1:${s.site.port}`,
    contentTrust: "untrusted-page-content",
    dropped: 0,
    requestBody: { body: "né", size: 3, truncated: false },
    responseBody: { body: '{"ok":"é"}', size: 11, truncated: false },
  });
  for (const phase of ["queueMs", "sendMs", "waitMs", "receiveMs"]) assert.ok(request.timing[phase] >= 0, phase);
  assert.equal(request.timing.sslMs, undefined);
  assertLike(await s.call("debug_request", { id: 1 }), { requestBody: undefined, responseBody: undefined });
  assert.match((await s.call("debug_request", { id: 1, body: true })).responseBody.body, /^<!doctype html>/);
});

test("each redirect hop is a record, with its own headers", async () => {
  await d.open("", { host: "hops.test" });
  await d.run(fetching("/hop1"));
  const last = await details("/api");
  const [first, second] = [await details("/hop1", "redirected"), await details("/hop2", "redirected")];
  assert.deepEqual(
    [first, second, last].map((hop) => [
      hop.status,
      hop.redirectedFrom,
      hop.requestHeaders.Cookie,
      hop.responseHeaders["set-cookie"],
    ]),
    [
      [302, undefined, undefined, "hop=1"],
      [307, first.id, "hop=1", "hop=2"],
      [200, second.id, "hop=2", "a=1; HttpOnly\nb=2"],
    ],
  );
  await d.run(`await ${fetching("/moved")}; await ${fetching("/moved")}`);
  assertLike(await details("/moved", "redirected"), { fromCache: true });
  assert.match((await details("/api")).requestHeaders.Cookie, /hop=2/);
});

test("iframes are recorded from their first request, and their documents belong to their parents", async () => {
  const inner = d.page('<script src="/cached.js?inner"></script>', { host: "c.test" });
  const outer = d.page(`<link rel="stylesheet" href="/style.css"><iframe src="${inner}"></iframe>`, { host: "b.test" });
  await d.open(`<iframe src="${outer}"></iframe>`);
  const pageUrl = await d.run("location.href");
  for (const [url, frameUrl, body] of [
    [outer, undefined, /iframe/],
    ["/style.css", outer, /p {}/],
    [inner, outer, /script/],
    ["/cached.js?inner", inner, /1/],
  ]) {
    const request = await details(url);
    assertLike(request, { frameUrl, pageUrl });
    assertLike(request.responseBody, { body });
    assert.equal((await d.requests({ url })).length, 1);
  }
  await d.run("document.querySelector('iframe').remove()");
  await until(async () => /iframe is gone/.test((await details("/cached.js?inner")).responseBody.unavailable));
});

test("a WebSocket is recorded as its handshake, and a preflight as a request of its own", async () => {
  await d.open();
  const url = `ws://a.test:${sockets.address().port}/socket`;
  await d.run(`new WebSocket("${url}"); new WebSocket("ws://a.test:${s.site.port}/refused");
    await ${fetching(s.site.url("/cors", "b.test"), "{ headers: { custom: '1' } }")};
    await ${fetching(s.site.url("/api", "b.test"))}`);
  const socket = await details(url);
  assertLike(socket, { type: "websocket", method: "GET", status: 101 });
  assertLike(socket.requestHeaders, { Upgrade: "websocket" });
  assertLike(socket.responseBody, { body: null, unavailable: /WebSocket/ });
  assertLike(await d.request("/refused", "failed"), { type: "websocket", error: /404/ });
  assert.deepEqual((await d.requests({ url: "/cors" })).map(({ method }) => method).sort(), ["GET", "OPTIONS"]);
  assertLike(await d.request("/api", "failed"), { error: /CORS/ });
});

test("workers run as usual, and leave no request that never ends", async () => {
  const script = (path, source) =>
    s.site.route(path, (_, response) => response.writeHead(200, { "content-type": "text/javascript" }).end(source));
  script("/worker.js", "fetch('/api').then(() => postMessage('ran'))");
  script("/service.js", "");
  await d.open("", { host: "localhost" });
  const ran = await d.run(`await navigator.serviceWorker.register("/service.js"); await navigator.serviceWorker.ready;
    await new Promise((done) => (new Worker("/worker.js").onmessage = ({ data }) => done(data)))`);
  assert.equal(ran, "ran");
  await until(async () => (await d.requests()).every(({ state }) => state !== "pending"));
  assert.deepEqual(await d.requests({ url: "/api" }), []);
});

test("a body comes back as text or base64, cut to 1 MiB", async () => {
  await d.open();
  for (const [path, expected] of [
    ["/binary", { body: "AP+A", base64Encoded: true, size: 3, truncated: false }],
    ["/euros", { body: "€".repeat(Math.floor(MIB / 3)), size: 3 * MIB, truncated: true }],
    [
      "/bytes",
      { body: Buffer.alloc(MIB, 200).toString("base64"), base64Encoded: true, size: 15 * MIB, truncated: true },
    ],
  ]) {
    await d.run(`void await ${fetching(path)}`);
    const { body, ...facts } = (await details(path)).responseBody;
    assert.deepEqual({ body: body === expected.body, ...facts }, { ...expected, body: true });
  }
  await d.run(fetching("/api", "{ method: 'POST', body: new Uint8Array([0, 255, 128]) }"));
  assertLike((await details("/api")).requestBody, { body: "AP+A", base64Encoded: true, size: 3 });
});

test("a 30 MB response and a 5 MB request body neither drop the link nor lose the record", async () => {
  await d.open('<form method="post" action="/api?form" enctype="text/plain"><input type="hidden" name="a"></form>');
  const { attachedAt } = await s.call("debug_network");
  await d.run(
    `await ${fetching("/huge")}; void await ${fetching("/broken", "{ method: 'POST', body: 'y'.repeat(5e6) }")}`,
  );
  const [{ responseBody, ...request }, { requestBody }] = [await details("/huge"), await details("/broken")];
  assertLike(request, { status: 200, attachedAt });
  assert.ok(request.transferSize > 30e6);
  assertLike({ ...requestBody, body: requestBody.body?.length }, { body: MIB, size: 5e6, truncated: true });
  assertLike(responseBody, { body: null, unavailable: /20 MB/ });

  await d.run("document.forms[0].a.value = 'z'.repeat(5e6), document.forms[0].submit()");
  assertLike(await details("/api?form"), { method: "POST", type: "document", status: 200, attachedAt });
});

test("a body that cannot be had says why, and the call succeeds", async () => {
  await d.open();
  await d.run(`await Promise.all([${["/reset", "/empty", "/hop1"].map((path) => fetching(path))}]);
    window.unread = await fetch("/stream"); void fetch("/hang");
    void await ${fetching("/broken", "{ method: 'POST', body: 'x' }")}`);
  const reason = async (url, state) => {
    const { body, unavailable } = (await details(url, state)).responseBody;
    assert.equal(body, null);
    return unavailable;
  };
  const empty = await until(async () => (await d.requests({ url: "/empty" })).find(({ state }) => state !== "pending"));
  for (const [url, state, why] of [
    ["/reset", "failed", /failed/],
    ["/empty", empty.state, /no body/],
    ["/hop1", "redirected", /redirect hop/],
    ["/hang", "pending", /in flight/],
    ["/stream", "pending", /never read/],
  ]) {
    assert.match(await reason(url, state), why);
  }

  assert.equal((await s.fails("page_eval", { expression: "alert(1)" })).code, "DIALOG_OPEN");
  assert.match(await reason("/broken"), /dialog/);
  assert.match((await details("/broken")).requestBody.unavailable, /dialog/);
  await s.call("page_dialog", { action: "accept" });
  assert.equal((await details("/broken")).responseBody.body, "no");

  await d.goto(d.page());
  assert.match(await reason("/broken"), /navigated/);
});

test("fonts and media have their types, and a new connection its phases", async () => {
  const font = "<style>@font-face { font-family: f; src: url(/face.woff2) } p { font-family: f }</style><p>x";
  await d.open(`${font}<audio src=/tune.mp3 preload=auto></audio>`, { host: "fresh.test" });
  for (const [type, path] of [
    ["font", "/face.woff2"],
    ["media", "/tune.mp3"],
  ]) {
    await until(async () => (await d.requests({ type }))[0].url.endsWith(path));
  }
  await d.run(fetching(s.site.url("/cors", "unseen.test")));
  const { timing } = await details("unseen.test");
  assert.ok(timing.dnsMs >= 0 && timing.connectMs >= 0, JSON.stringify(timing));
});

// --cdp-url: a browser that is somebody else's to start and to quit.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { createServer } from "node:tls";
import { flowFile, sctl } from "../flows/support.mjs";
import { freePort, run, startBrowser, startSite, temporaryDirectory, until } from "../support/stack.mjs";
import { startStandalone } from "./support.mjs";

const certificate = join(temporaryDirectory("tls"), "grid.pem");
const heard = [];
let site;
let browser;
let grid;
let port;
let path;

before(async () => {
  site = await startSite();
  browser = await startBrowser({ headless: true, chromiumArgs: ["--remote-debugging-port=0"] });
  const address = await until(() =>
    /^(\d+)\n(.+)$/.exec(readFileSync(join(browser.profile, "DevToolsActivePort"), "utf8")),
  );
  [, port, path] = address;

  const options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -subj /CN=grid";
  const extensions = ["subjectAltName=IP:127.0.0.1", "basicConstraints=CA:FALSE"].flatMap((one) => ["-addext", one]);
  const { stdout: key } = await run("openssl", [...options.split(" "), ...extensions, "-out", certificate]);
  grid = createServer({ key, cert: readFileSync(certificate) }, (outer) => {
    const inner = connect(port, "127.0.0.1").on("error", () => outer.destroy());
    outer.once("data", (request) => heard.push(String(request)));
    outer
      .on("error", () => inner.destroy())
      .pipe(inner)
      .pipe(outer);
  });
  await once(grid.listen(0, "127.0.0.1"), "listening");
});
after(() => Promise.all([grid?.close(), browser?.stop(), site?.stop()]));

async function pages() {
  const { targetInfos } = await browser.cdp.send("Target.getTargets");
  return targetInfos.filter(({ type }) => type === "page").map(({ url }) => url);
}

for (const [name, options] of Object.entries({
  "an HTTP address": () => ({ args: ["--cdp-url", `http://127.0.0.1:${port}`] }),
  "a WebSocket in SCTL_CDP_URL": () => ({ env: { SCTL_CDP_URL: `ws://127.0.0.1:${port}${path}` } }),
  "a grid with TLS and a password": () => ({
    args: ["--cdp-url", `https://user:p%40ss@127.0.0.1:${grid.address().port}`],
    env: { SSL_CERT_FILE: certificate },
  }),
})) {
  test(`by ${name}, sctl works in a tab of its own and leaves the browser as it was`, async () => {
    const s = await startStandalone(options());
    const url = site.page(`<button onclick="document.title = 'Done'">Go</button>`);
    try {
      await s.call("page_navigate", { action: "goto", url });
      assert.equal((await s.call("page_click", { name: "Go" })).title, "Done");
      assert.deepEqual((await pages()).sort(), ["about:blank", url]);
      assert.equal((await s.call("browser_status")).mine.chromePid, undefined);
    } finally {
      await s.stop();
    }
    await until(async () => String(await pages()) === "about:blank");
  });
}

test("a flow runs there too", async () => {
  const steps = [{ action: "navigate", url: site.page("<h1>Shop</h1>"), expectText: "Shop" }];
  const { status, stderr } = await sctl(["run", flowFile({ steps }), "--cdp-url", `http://127.0.0.1:${port}`]);
  assert.equal(status, 0, stderr);
  await until(async () => String(await pages()) === "about:blank");
});

test("the grid was given its password", () => {
  assert.equal(heard.length, 2);
  for (const request of heard) assert.ok(request.includes(`Basic ${btoa("user:p@ss")}`));
});

test("a URL that leads nowhere is explained, without its key", async () => {
  for (const [url, message] of [
    ["localhost:9222/?token=key-4711", /must begin with http/],
    [`ws://127.0.0.1:${await freePort()}/?token=key-4711`, /no browser answers at 127\.0\.0\.1:\d+: .*refused/],
    [`http://127.0.0.1:${site.port}/?token=key-4711`, /json\/version gave HTTP 404/],
    [`wss://127.0.0.1:${grid.address().port}${path}?token=key-4711`, /certificate/],
  ]) {
    const s = await startStandalone({ args: ["--cdp-url", url] });
    const failure = await s.fails("page_snapshot").finally(s.stop);
    assert.match(failure.message, message);
    assert.doesNotMatch(failure.message, /4711/);
  }
});

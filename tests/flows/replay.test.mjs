// `sctl run`, in browsers of its own.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { managedEnv, startStandalone } from "../desk/support.mjs";
import { binary, launch, run, startDisplay, startSite, temporaryDirectory, until } from "../support/stack.mjs";
import { flowFile, jsonLines, sctl } from "./support.mjs";

const site = await startSite();
after(() => site.stop());

const open = (html, options) => ({ action: "navigate", url: site.page(html, options), expectUrl: "/page" });
const IMPATIENT = { SCTL_EXPECT_MS: "0" };

test("each flow is a line and a case, has a browser of its own, and leaves a screenshot if it fails", async () => {
  const cwd = temporaryDirectory("cwd");
  const visit = open(
    "<p id=p></p><script>p.textContent = localStorage.seen ?? 'First visit'; localStorage.seen = 'Again'</script>",
  );
  flowFile({ name: "fails", steps: [visit, { action: "click", name: "Buy", expectUrl: "/" }] }, "a.json", cwd);
  flowFile({ name: "passes", steps: [{ ...visit, expectText: "First visit" }] }, "b.json", cwd);
  const args = ["run", "a.json", "b.json", "--report", "out/run.json", "--junit", "out/run.xml"];
  const { status, stdout, stderr } = await sctl(args, { cwd, env: IMPATIENT });

  const message = "no target for click name=Buy candidates=";
  const [error, screenshot] = [`step 2 click: ${message}`, "out/run-1-fails.png"];
  assert.deepEqual([status, stdout], [1, "ok run name=passes steps=1\n"]);
  assert.equal(stderr, `a.json: ${error}\n  screenshot: ${screenshot}\n1 passed, 1 failed\n`);
  const failure = { step: 2, action: "click", message };
  const lines = [
    { ok: false, command: "run", path: "a.json", name: "fails", error, failure, screenshot },
    { ok: true, command: "run", path: "b.json", name: "passes", steps: 1 },
  ];
  assert.equal(
    readFileSync(join(cwd, "out/run.json"), "utf8"),
    lines.map((line) => `${JSON.stringify(line)}\n`).join(""),
  );
  assert.match(readFileSync(join(cwd, "out/run.xml"), "utf8"), /tests="2" failures="1"/);
  assert.equal(readFileSync(join(cwd, screenshot)).toString("latin1", 1, 4), "PNG");
});

test("a secret is filled from the environment, and is in no report", async () => {
  const [cwd, password] = [temporaryDirectory("cwd"), "p&ss word-77"];
  const form = `<form action=/echo><input name=p type=password aria-label=Password><button>Go</button></form>`;
  let received;
  site.route("/echo", (request, response) => {
    received = new URL(request.url, "http://a.test").searchParams.get("p");
    response.end("ok");
  });
  const steps = [
    open(form, { host: "localhost" }),
    { action: "secret", name: "Password", login: "shop", field: "password" },
    { action: "click", name: "Go", expectUrl: "/welcome" },
  ];
  const args = ["run", flowFile({ steps }), "--json", "--report", "report.json", "--secret-env", "shop.password=SHOP"];
  const [report] = jsonLines((await sctl(args, { cwd, env: { ...IMPATIENT, SHOP: password } })).stdout);
  assert.equal(received, password);
  assert.match(report.error, /^step 3 click: expectUrl failed .*\/echo\?p=\[redacted]$/);
  assert.equal(report.screenshot, undefined);
  assert.match(jsonLines((await sctl(args, { cwd })).stdout)[0].error, /shop.password names a variable that is unset/);
  assert.match((await sctl(args.slice(0, 2))).stderr, /^step 2 secret: .*--secret-env shop.password=VARIABLE/);
});

test("a run that cannot start says why in its report", async () => {
  const file = flowFile({ vars: { site: "x" }, steps: [open("Hello")] });
  const error = async (args, env) => jsonLines((await sctl(["run", file, "--json", ...args], { env })).stdout)[0].error;
  assert.match(await error(["--var", "sight=y"]), /no var is named sight; declared: site/);
  assert.match(await error([], { SCTL_CHROME: "/no/chrome" }), /\/no\/chrome/);
});

test("a run that is told to stop still writes its reports", async () => {
  let asked = false;
  const url = site.route("/never", () => {
    asked = true;
  });
  const report = join(temporaryDirectory("out"), "report.json");
  const file = flowFile({ steps: [{ action: "navigate", url, expectUrl: "/" }] });
  const args = ["run", file, file, "--report", report, "--data-dir", temporaryDirectory("data")];
  const running = launch(binary("sctl"), args, { env: managedEnv() });
  await until(() => asked);
  running.child.kill("SIGTERM");
  assert.equal((await running.exited).status, 1);
  assert.deepEqual(
    jsonLines(readFileSync(report, "utf8")).map(({ error }) => error),
    ["interrupted", "interrupted"],
  );
});

test("a terminal is shown each step", { skip: !existsSync("/usr/bin/script") }, async () => {
  const file = flowFile({ steps: [open("<button>Go</button>"), { action: "hover", name: "Go" }] });
  const command = `'${binary("sctl")}' run '${file}' --data-dir '${temporaryDirectory("data")}'`;
  const { stdout } = await run("script", ["-qec", command, "/dev/null"], { env: managedEnv({ TERM: "xterm" }) });
  assert.match(stdout, /demo 1\/2 Open a page.*demo 2\/2 Hover over “Go”.*ok run name=demo steps=2/s);
});

test("in a window, flows are paced and a cursor shows, which the page and the tools do not see", async (t) => {
  const display = await startDisplay();
  const env = { SCTL_HEADED: "1", DISPLAY: display.name, SCTL_PACE_MS: "150", SCTL_TYPE_MS: "-5" };
  const client = await startStandalone({ env });
  t.after(() => client.stop().finally(display.stop));
  const html = `<input aria-label=Word><button onclick="this.textContent = 'Sent'">Send</button><script>
    var [times, strays, shown] = [[], [], false];
    for (const type of ["input", "click"]) addEventListener(type, (event) => times.push(event.timeStamp));
    for (const type of ["pointerover", "toggle", "animationend"]) addEventListener(type, ({ target }) => target.localName === "sctl-hud" && strays.push(type), true);
    addEventListener("click", () => shown = document.querySelector("sctl-hud") !== null);
  </script>`;
  const steps = [open(html), { action: "type", name: "Word", text: "ab" }, { action: "click", name: "Send" }];
  const { changes } = await client.call("run_flow", { steps });
  assert.match(changes, /^~ button "Sent" \[ref=e\d+]$/);
  await client.call("page_press", { key: "PageDown" });
  assert.doesNotMatch((await client.call("page_snapshot")).text + (await client.call("page_read")).text, /PageDown/);
  const { times, strays, shown } = (await client.call("page_eval", { expression: "({ times, strays, shown })" })).value;
  assert.deepEqual([strays, shown], [[], true]);
  // A busy machine only makes the pauses longer.
  assert.ok(times[1] - times[0] >= 25 && times[2] - times[1] >= 150, String(times));
});

test("a username that is part of the site's name, or of a receipt, does not get in the way", async () => {
  const form = "<input aria-label=User><input type=password aria-label=Password>";
  const secret = (name, field) => ({ action: "secret", name, login: "shop", field });
  const flow = flowFile({
    steps: [open(form, { host: "localhost" }), secret("User", "username"), secret("Password", "password")],
  });
  for (const USER of ["local", "ted"]) {
    const given = ["--secret-env", "shop.username=USER", "--secret-env", "shop.password=KEY"];
    const { status, stderr } = await sctl(["run", flow, ...given], { env: { USER, KEY: "Password123!" } });
    assert.equal(status, 0, stderr);
  }
});

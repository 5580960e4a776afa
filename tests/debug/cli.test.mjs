import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { startStack } from "../support/stack.mjs";
import { debugging } from "./support.mjs";

let s, tab;
before(async () => {
  s = await startStack();
  const d = debugging(s);
  s.site.route("/api", (_, response) =>
    response.writeHead(201, { "content-type": "text/plain", "set-cookie": ["a=1", "b=2"] }).end("one\n\x1b[2Jtwo"),
  );
  s.site.route("/reset", (request) => request.socket.destroy());
  s.site.route("/hang", () => {});
  tab = await d.open("\n<script>console.warn('evil\\n\\x1b[2J', [1, 2])</script>");
  await d.run(`await fetch("/api", { method: "POST", body: "sent" }).then((response) => response.text());
    await fetch("/reset").catch(() => {}); void fetch("/hang")`);
  await Promise.all([d.request("/api"), d.logged("Failed to load")]);
});
after(() => s.stop());

const CLOCK = String.raw`\d\d:\d\d:\d\d\.\d{3}`;
const lines = (...patterns) => new RegExp(patterns.join("[^]*").replaceAll("  ", " +"));

// In order: later commands see what earlier ones did.
const COMMANDS = [
  ["debug start", 0, /^tab \d+ is recording, until/],
  [
    "debug status",
    0,
    lines("^TAB  RECORDING  REMAINING  ATTACHED  CONSOLE  NETWORK\n\\d+  yes  1h  [-\\d]+ [:\\d]+  2  4\n$"),
  ],
  ["debug stop", 0, /^tab \d+ stopped recording\n$/],
  ["debug stop", 0, /^tab \d+ was not recording\n$/],
  [
    "debug console --limit 1",
    0,
    lines(
      `^SEQ  TIME  LEVEL  SOURCE  LOCATION  TEXT\n1  ${CLOCK}  warning  console  http\\S+:2:17  evil\\\\n\\\\u\\{1b}`,
    ),
    /continue with --after c\S+/,
  ],
  ["debug console --level error --source browser --text FAILED", 0, /TEXT\n2 .*Failed to load.*\n$/],
  ["debug console --text nothing", 0, /^\(no console records\)\n$/],
  ["debug console --after c00000000-1", 0, /evil/, /outdated/],
  [
    "debug network",
    0,
    lines(
      "^ID  TIME  METHOD  STATUS  TYPE  SIZE  DURATION  URL\n",
      `2  ${CLOCK}  POST  201  fetch  \\d+  [\\d.]+ms  http\\S+/api\n`,
      "GET  failed:net::ERR_\\w+  fetch",
      "GET  pending  fetch  -  -  http\\S+/hang\n$",
    ),
  ],
  ["debug network --method post --status 2xx --type fetch --url api", 0, /URL\n2 .*\n$/],
  ["debug network --failed", 0, /URL\n3 .*\n$/],
  [
    "debug request 2 --body",
    0,
    lines(
      "^POST http\\S+/api\nstatus: 201 Created \\(finished\\)\nsummary: fetch, .*\ntiming: queue ",
      "request headers:\n  Accept: ",
      "request body \\(4 bytes\\):\n  sent\n\nresponse headers:",
      "  set-cookie: a=1\n  set-cookie: b=2\n",
      "response body \\(11 bytes\\):\n  one\n  \\\\u\\{1b}\\[2Jtwo\n$",
    ),
  ],
  ["debug request 3 --body", 0, /response body unavailable: the request failed/],
  ["debug request 2 -o json", 0, /^{\n {2}"tabId": .*"requestBody"/s],
  ["debug request 99", 3, /^$/, /^error: NOT_FOUND/],
  ["debug network --status 4", 3, /^$/, /^error: INVALID_REQUEST/],
  ["debug console --limit 0", 3, /^$/, /limit/],
  ["debug console --activate", 3, /^$/, /activate/],
  ["debug stop --all", 3, /^$/, /--all/],
  ["debug clear", 0, /^cleared .* tab \d+\n$/],
  ["debug network", 0, /^\(no requests\)\n$/],
  ['cdp send Runtime.evaluate --timeout 30s --params {"expression":"6*7"}', 0, /^{\n {2}"result": {.*"value": 42/s],
  ["cdp send Page.disable", 3, /^$/, /^error: INVALID_REQUEST/],
  ["cdp send Page.reload --params [1]", 3, /^$/, /JSON object/],
];

for (const [command, status, stdout, stderr = /^$/] of COMMANDS) {
  test(`sctl ${command}`, async () => {
    const result = await s.cli(...command.split(" "), "--tab", tab);
    assert.equal(result.status, status, result.stderr);
    assert.match(result.stdout, stdout);
    assert.match(result.stderr, stderr);
  });
}

test("sctl debug stop --all needs no tab, and the help of cdp send warns of commands that hang a page", async () => {
  assert.equal((await s.cli("debug", "stop", "--all")).stdout, "no tab was recording\n");
  assert.match((await s.cli("cdp", "send", "--help")).stdout, /Fetch\.enable.*Debugger\.pause/s);
});

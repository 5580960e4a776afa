// The official conformance suite, over HTTP. Its other server scenarios call tools, prompts and resources that only its
// own sample server has.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { after, test } from "node:test";
import { repository, run, startDaemon, temporaryDirectory } from "../support/stack.mjs";
import { startHttp } from "./support.mjs";

const BOTH = [
  "completion-complete",
  "dns-rebinding-protection",
  "prompts-list",
  "resources-list",
  "server-sse-multiple-streams",
  "tools-list",
];
const GENERIC = {
  "2025-11-25": [
    ...BOTH,
    "logging-set-level",
    "ping",
    "resources-subscribe",
    "resources-unsubscribe",
    "server-initialize",
    "server-session-lifecycle",
  ],
  "2026-07-28": [
    ...BOTH,
    "caching",
    "http-header-validation",
    "input-required-result-unsupported-methods",
    "sep-2164-resource-not-found",
    "server-stateless",
  ],
};
/** Two checks of server-stateless call the sample server's `test_missing_capability`. */
const NEED_THE_SAMPLE = ["sep-2575-server-rejects-undeclared-capability", "sep-2575-missing-capability-http-400"];

const daemon = await startDaemon();
const server = await startHttp(["sctl-mcp", ...daemon.flags]);
// The suite has no way to send a token. Its other headers, Host among them, pass unchanged.
const withToken = createServer((incoming, outgoing) => {
  const headers = { ...incoming.headers, authorization: `Bearer ${server.token}` };
  const onward = request(new URL(incoming.url, server.url), { method: incoming.method, headers }, (answer) => {
    outgoing.writeHead(answer.statusCode, answer.headers).flushHeaders();
    answer.pipe(outgoing);
  });
  incoming.pipe(onward.on("error", () => outgoing.destroy()));
  outgoing.on("close", () => onward.destroy());
});
await once(withToken.listen(0, "127.0.0.1"), "listening");
after(() => Promise.all([withToken.close().closeAllConnections(), server.stop(), daemon.stop()]));

for (const [revision, scenarios] of Object.entries(GENERIC)) {
  test(`the generic server scenarios of ${revision} pass`, async (t) => {
    const results = temporaryDirectory("conformance");
    const { stderr } = await run(process.execPath, [
      ...["--import", join(repository, "tests/mcp/conformance-preload.mjs")],
      join(repository, "tests/node_modules/@modelcontextprotocol/conformance/dist/index.js"),
      ...["server", "--url", `http://127.0.0.1:${withToken.address().port}/mcp`],
      ...["--requirements", revision, "--output-dir", results],
    ]);
    let passed = 0;
    for (const scenario of scenarios) {
      const folder = readdirSync(results).find((name) => new RegExp(`^server-${scenario}-\\d{4}`).test(name));
      assert.ok(folder, `${scenario} did not run: ${stderr}`);
      const checks = JSON.parse(readFileSync(join(results, folder, "checks.json"), "utf8"));
      const failed = checks.filter(({ id, status }) => /FAILURE|WARNING/.test(status) && !NEED_THE_SAMPLE.includes(id));
      assert.deepEqual(failed, [], scenario);
      passed += checks.filter(({ status }) => status === "SUCCESS").length;
    }
    assert.ok(passed >= scenarios.length);
    t.diagnostic(`${passed} checks of ${scenarios.length} scenarios`);
  });
}

// Runs the shell blocks of docs/headless.md as they stand.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { chromiumPath } from "../support/browser.mjs";
import { connectMcp } from "../support/client.mjs";
import { binary, launch, prepareDaemon, run, startSite, temporaryDirectory, until } from "../support/stack.mjs";
import { fails, succeeds } from "./support.mjs";

const manual = readFileSync(new URL("../../docs/headless.md", import.meta.url), "utf8");
const [start, sidecar, script] = [...manual.matchAll(/```sh\n(.*?)```/gs)].map(([, block]) => block);

test("the manual's commands lead from nothing to a page, with no display", async (t) => {
  const [place, site, bin] = [await prepareDaemon(), await startSite(), temporaryDirectory("bin")];
  t.after(() => site.stop());
  // The programs on PATH differ from the real ones only in keeping off the default port and the network.
  const wrap = (name, ...command) =>
    writeFileSync(join(bin, name), `#!/bin/sh\nexec '${command.join("' '")}' "$@"\n`, { mode: 0o755 });
  for (const name of ["sctl", "sctl-mcp"]) wrap(name, binary(name), ...place.flags);
  const offline = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  wrap("chromium", chromiumPath(), ...offline, ...(process.getuid() === 0 ? ["--no-sandbox"] : []));
  const url = site.page('<input aria-label="Name"><button onclick="document.title = 1">Go</button>', {
    host: "127.0.0.1",
  });
  const env = { PATH: `${bin}:${process.env.PATH}`, HOME: temporaryDirectory("home"), url };

  const shell = launch("sh", ["-ec", `${start}echo ready; wait`], { env });
  t.after(() => shell.stop());
  await until(() => shell.output.stdout.includes("ready") || !shell.running(), { timeout: 120_000 });
  assert.match(shell.output.stdout, /^paired [a-z0-9-]+ \([0-9a-f]{32}\)\nready\n$/, shell.output.stderr);

  const client = await connectMcp("sh", ["-c", `exec ${sidecar}`], { env });
  t.after(() => client.stop());
  const call = async (name, args) => (await client.mcp.callTool({ name, arguments: args })).content;
  assert.match((await call("page_navigate", { action: "goto", url }))[0].text, /"httpStatus":200/);
  assert.match((await call("page_click", { selector: "button" }))[0].text, /"title":"1"/);
  assert.equal((await call("page_screenshot"))[0].type, "image");
  assert.match(await succeeds(run("sh", ["-ec", script], { env })), /textbox "Name"/);

  await place.json("rules", "ask", "127.0.0.1");
  await fails(place.cli("page", "click", "--selector", "button"), /--policy open|rule/);
});

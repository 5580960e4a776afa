// Installs what scripts/package built, the app too, with the real install script, and has the programs work together.
// On Windows the app is installed for good, so it is no part of scripts/test. The release workflow runs it everywhere.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { until } from "../support/until.mjs";
import { serveReleases } from "./releases.mjs";

const dist = fileURLToPath(new URL("../../target/dist", import.meta.url));
const files = Object.fromEntries(readdirSync(dist).map((name) => [name, readFileSync(join(dist, name))]));
const [, version] = /sctl-browser-extension-(.+)\.zip/.exec(files["checksums.txt"]);
const server = await serveReleases({ [version]: files });
const home = mkdtempSync(join(tmpdir(), "sctl dist "));
after(() => {
  server.stop();
  rmSync(home, { recursive: true, maxRetries: 10 });
});

const bin = join(home, "bin");
// PowerShell 7's module path, inherited through this process, would keep 5.1 from finding its own commands.
const own = { HOME: home, XDG_DATA_HOME: undefined, PSModulePath: undefined, PSMODULEPATH: undefined };
const env = { ...process.env, ...own, SCTL_REPOSITORY: server.repository, SCTL_INSTALL_DIR: bin, SCTL_APP: "1" };
const output = async (program, ...args) => (await promisify(execFile)(program, args, { env })).stdout;

const latest = `${server.repository}/releases/latest/download`;
const inPowerShell = (shell) => [shell, "-NoProfile", "-Command", `irm ${latest}/install.ps1 | iex`];
const inShell = ["sh", "-c", `curl -fsSL ${latest}/install.sh | sh`];
const { commands, app } = {
  linux: { commands: [inShell], app: join(bin, "sctl-app") },
  darwin: { commands: [inShell], app: join(home, "Applications/sctl.app/Contents/MacOS/sctl-app") },
  win32: { commands: ["powershell", "pwsh"].map(inPowerShell), app: `${process.env.LOCALAPPDATA}/sctl/sctl-app.exe` },
}[process.platform];

for (const command of commands) {
  test(`${command[0]} installs the programs and the app`, async () => {
    assert.ok((await output(...command)).includes(`sctl ${version}`));
    assert.equal((await output(app, "--version")).trim(), `sctl-app ${version}`);
  });
}

test("the installed daemon answers, and clients are pointed at the installed sidecar", async () => {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const flags = ["--data-dir", join(home, "data"), "--listen-address", `127.0.0.1:${probe.address().port}`];
  await once(probe.close(), "close");
  const sctl = async (...args) => JSON.parse(await output(join(bin, "sctl"), ...flags, "-o", "json", ...args));

  const daemon = spawn(join(bin, "sctl"), [...flags, "serve"], { env, stdio: ["ignore", "ignore", "inherit"] });
  const exited = once(daemon, "exit");
  try {
    assert.equal(await until(async () => (await sctl("status")).daemonVersion), version);
    assert.ok(existsSync(join((await sctl("browsers", "install")).dir, "manifest.json")));
    const { command } = (await sctl("clients", "config")).mcpServers.sctl;
    assert.equal((await output(command, "--version")).trim(), `sctl-mcp ${version}`);
  } finally {
    daemon.kill();
    await exited;
  }
});

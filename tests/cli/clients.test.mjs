// `sctl clients`, in a home directory of its own for each test.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { connectMcp } from "../support/client.mjs";
import { binary, prepareDaemon, run, startDaemon, temporaryDirectory } from "../support/stack.mjs";
import { fails, parseTable, succeeds } from "./support.mjs";

function makeHome(variables = () => ({})) {
  const home = temporaryDirectory("home");
  const env = { HOME: home, ...variables(home) };
  const clients = (...args) => run(binary("sctl"), ["clients", ...args], { env });
  const path = (file) => join(home, file);
  return {
    env,
    path,
    clients,
    read: (file) => fs.readFileSync(path(file), "utf8"),
    write(file, text) {
      fs.mkdirSync(dirname(path(file)), { recursive: true });
      fs.writeFileSync(path(file), text);
    },
    row: async (id) => parseTable(await succeeds(clients())).find((row) => row.CLIENT === id),
  };
}

const command = fs.realpathSync(binary("sctl-mcp"));

test("every known client gets an entry of its own shape in its own file, and loses it again", async () => {
  const home = makeHome();
  for (const [id, name, file, root, extra] of [
    ["claude-desktop", "Claude Desktop", ".config/Claude/claude_desktop_config.json", "mcpServers"],
    ["claude-code", "Claude Code", ".claude.json", "mcpServers"],
    ["cursor", "Cursor", ".cursor/mcp.json", "mcpServers"],
    ["vscode", "VS Code", ".config/Code/User/mcp.json", "servers", { type: "stdio" }],
    ["windsurf", "Windsurf", ".codeium/windsurf/mcp_config.json", "mcpServers"],
    ["devin", "Devin Desktop", ".config/devin/mcp_config.json", "mcpServers"],
    ["gemini", "Gemini CLI", ".gemini/settings.json", "mcpServers"],
    ["zed", "Zed", ".config/zed/settings.json", "context_servers"],
    ["codex", "Codex CLI", ".codex/config.toml"],
  ]) {
    assert.equal((await home.row(id)).STATUS, "not found");
    assert.equal(await succeeds(home.clients("add", id)), `added sctl to ${home.path(file)}; restart the client\n`);
    const tools = id === "claude-desktop" ? "compact" : "compact,debug";
    const entry = { ...extra, command, args: ["--name", name, "--tools", tools] };
    if (root) assert.deepEqual(JSON.parse(home.read(file)), { [root]: { sctl: entry } });
    else assert(home.read(file).startsWith(`[mcp_servers.sctl]\ncommand = "${command}"\nargs = ["--name", "${name}"`));
    assert.deepEqual(Object.values(await home.row(id)), [id, name, "configured", tools, home.path(file)]);
    assert.match(await succeeds(home.clients("add", id)), /already/);
    assert.match(await succeeds(home.clients("remove", id)), /^removed/);
    assert.match(await succeeds(home.clients("remove", id)), /is not in/);
    assert.equal((await home.row(id)).STATUS, "installed");
  }
  await fails(home.clients("add", "emacs"), /no client is called emacs; sctl knows claude-desktop/);
});

test("the variables that move a configuration are honoured", async () => {
  const home = makeHome((home) => ({
    CODEX_HOME: `${home}/a`,
    CLAUDE_CONFIG_DIR: `${home}/b`,
    XDG_CONFIG_HOME: `${home}/c`,
  }));
  const files = { codex: "a/config.toml", "claude-code": "b/.claude.json", zed: "c/zed/settings.json" };
  for (const [id, file] of Object.entries(files)) assert.equal((await home.row(id)).FILE, home.path(file));
});

test("an edit keeps the link, the permissions and every other byte, and leaves a backup", async () => {
  const home = makeHome();
  const original = '\ufeff// mine\r\n{\r\n\t"context_servers": {\r\n\t\t"other": {"n": 1.0}, // why\r\n\t},\r\n}\r\n';
  const [link, target] = [".config/zed/settings.json", "dotfiles/zed.json"];
  home.write(target, original);
  fs.chmodSync(home.path(target), 0o640);
  fs.mkdirSync(home.path(".config/zed"), { recursive: true });
  fs.symlinkSync("../../dotfiles/zed.json", home.path(link));

  const change = JSON.parse(await succeeds(home.clients("add", "zed", "--tools", "all", "-o", "json")));
  assert.deepEqual(change, { file: home.path(link), changed: true, backup: home.path(`${link}.sctl-backup`) });
  assert.equal(fs.readFileSync(change.backup, "utf8"), original);
  assert(fs.lstatSync(home.path(link)).isSymbolicLink());
  for (const file of [home.path(target), change.backup]) assert.equal(fs.statSync(file).mode & 0o777, 0o640);
  assert.deepEqual(fs.readdirSync(home.path("dotfiles")), ["zed.json"]);
  assert.equal((await home.row("zed")).TOOLS, "all");
  await succeeds(home.clients("remove", "zed"));
  assert.equal(home.read(target), original);
});

test("a file that cannot be changed safely is left alone, with the cause", async () => {
  const file = ".cursor/mcp.json";
  for (const [content, reason, mode] of [
    ['{\n"mcpServers": {', /not valid JSON \(.*line 2/],
    ['{"mcpServers": []}', /mcpServers does not hold servers/],
    [Buffer.from("\ufeff{}", "utf16le"), /not UTF-8/],
    ["{}", /read-only/, 0o444],
  ]) {
    const home = makeHome();
    home.write(file, content);
    fs.chmodSync(home.path(file), mode ?? 0o644);
    await fails(home.clients("add", "cursor"), reason);
    assert.deepEqual(fs.readFileSync(home.path(file)), Buffer.from(content));
    assert.deepEqual(fs.readdirSync(home.path(".cursor")), ["mcp.json"]);
    if (mode) continue;
    assert.equal((await home.row("cursor")).STATUS, "unreadable");
    assert.match((await home.clients()).stderr, reason);
  }
  const home = makeHome();
  fs.symlinkSync("gone", home.path(".claude.json"));
  await fails(home.clients("add", "claude-code"), /link to a file that does not exist/);
});

test("a stale entry is reported, and mended without losing the person's choices", async () => {
  const home = makeHome();
  const mine = { args: ["--name=mine", "--tools", "all"], env: { A: "1" }, autoApprove: ["tabs_list"] };
  home.write(".cursor/mcp.json", JSON.stringify({ mcpServers: { sctl: { command: "/gone/sctl-mcp", ...mine } } }));
  assert.equal((await home.row("cursor")).STATUS, "stale");
  const doctor = await (await prepareDaemon({ env: home.env })).cli("doctor", "-o", "json");
  assert.match(JSON.parse(doctor.stdout).checks.at(-1).remedy, /sctl clients add cursor/);
  await succeeds(home.clients("add", "cursor"));
  const args = ["--name", "mine", "--tools", "all"];
  assert.deepEqual(JSON.parse(home.read(".cursor/mcp.json")).mcpServers.sctl, { ...mine, command, args });
  assert.match((await home.clients("--listen-address", "127.0.0.1:1")).stderr, /cursor: .*another listen address/);
});

test("the configuration to copy names only what is not the default, and works", async (t) => {
  const entry = async (printing) => JSON.parse(await succeeds(printing)).mcpServers.sctl;
  assert.deepEqual(await entry(makeHome().clients("config")), { command, args: ["--tools", "compact"] });

  const daemon = await startDaemon({ dataDir: join(temporaryDirectory("data"), 'a "spaced" földer') });
  t.after(() => daemon.stop());
  const copied = await entry(daemon.cli("clients", "config"));
  const client = await connectMcp(copied.command, copied.args);
  t.after(() => client.stop());
  const { content } = await client.mcp.callTool({ name: "tabs_list" });
  assert.match(content[0].text, /^NO_BROWSER_CONNECTED/);
});

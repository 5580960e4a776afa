// install.sh and install.ps1 against a local server. The system that they see is made up, and so are the programs.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { launch, repository, run, temporaryDirectory } from "../support/processes.mjs";
import { until } from "../support/until.mjs";
import { serveReleases } from "./releases.mjs";

const sha256 = (content) => createHash("sha256").update(content).digest("hex");
const onPath = (name) =>
  process.env.PATH.split(":")
    .map((dir) => join(dir, name))
    .find(existsSync);
const program = (body) => `#!/bin/sh\n${body}\n`;

function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode: 0o755 });
}

function archive(name, format, files) {
  const cwd = temporaryDirectory("archive");
  for (const [path, content] of Object.entries(files)) write(join(cwd, name, path), content);
  const [tool, flags] = format === "zip" ? ["zip", "-qr"] : ["tar", "-czf"];
  execFileSync(tool, [flags, `${name}.${format}`, name], { cwd });
  return { [`${name}.${format}`]: readFileSync(join(cwd, `${name}.${format}`)) };
}

/** The files that scripts/package makes for a platform. */
function release(version, platform, body = `echo "sctl ${version} ${platform}"`) {
  const [name, app, runs] = [`sctl-${version}-${platform}`, `sctl-app-${version}-${platform}`, program(body)];
  const files = platform.startsWith("windows")
    ? { ...archive(name, "zip", { "sctl.exe": runs, "sctl-mcp.exe": runs }), [`${app}.exe`]: "setup" }
    : {
        ...archive(name, "tar.gz", { sctl: runs, "sctl-mcp": runs }),
        ...archive(app, "tar.gz", { "sctl-app": runs, "icon.png": "icon", [`sctl.app/${version}`]: "" }),
      };
  const lines = Object.entries(files).map(([file, content]) => `${sha256(content)}  ${file}\n`);
  return { ...files, "checksums.txt": lines.join("") };
}

const text = (name) => readFileSync(join(repository, "installers", name), "utf8");

// Stands in for running the app's installer, which is a Windows program.
const startProcess = `function Start-Process($FilePath, $ArgumentList) {
  Write-Host "ran $(Get-Content -LiteralPath $FilePath) $ArgumentList"; @{ ExitCode = [int]$env:SETUP_STATUS } }`;

const shell = {
  name: "install.sh",
  platform: "linux-x86_64",
  file: "sctl-2.0.0-linux-x86_64.tar.gz",
  bin: ".local/bin",
  programs: ["sctl", "sctl-mcp"],
  start: (args) => ["sh", ["-c", `printf %s "$SCRIPT" | sh -s -- "$@"`, "sh", ...args]],
};
const powershell = {
  name: "install.ps1",
  platform: "windows-x86_64",
  file: "sctl-2.0.0-windows-x86_64.zip",
  bin: "Local/sctl/bin",
  programs: ["sctl-mcp.exe", "sctl.exe"],
  skip: !onPath("pwsh") && "PowerShell (pwsh) is not installed",
  // PowerShell's own rendering of an error wraps its lines.
  start(args) {
    const start = args.length > 0 ? `& ([scriptblock]::Create($env:SCRIPT)) ${args.join(" ")}` : "$env:SCRIPT | iex";
    return ["pwsh", ["-NoProfile", "-Command", `${startProcess}; try { ${start} } catch { Write-Host "$_"; exit 1 }`]];
  },
};

/** A new user's machine, and a server with versions 1.0.0 and 2.0.0. */
async function machine(t, script, platform = script.platform) {
  const releases = { "1.0.0": release("1.0.0", platform), "2.0.0": release("2.0.0", platform) };
  const server = await serveReleases(releases);
  t.after(() => server.stop());
  const [tools, temporary] = [temporaryDirectory("tools"), temporaryDirectory("tmp")];
  const home = join(temporaryDirectory("user"), "Zoë's [100%] $home");
  mkdirSync(home);
  write(join(tools, "uname"), program('[ "$1" = -s ] && echo "$SYSTEM" || echo "$PROCESSOR_ARCHITECTURE"'));
  const bin = join(home, script.bin);
  const environment = (env) => ({
    SCRIPT: text(script.name),
    SCTL_REPOSITORY: server.repository,
    PATH: `${tools}:${process.env.PATH}`,
    HOME: home,
    LOCALAPPDATA: join(home, "Local"),
    TMPDIR: temporary,
    SYSTEM: "Linux",
    OS: "Windows_NT",
    PROCESSOR_ARCHITECTURE: script === shell ? "x86_64" : "AMD64",
    DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
    POWERSHELL_TELEMETRY_OPTOUT: "1",
    POWERSHELL_UPDATECHECK: "Off",
    ...env,
  });
  const leftovers = () => readdirSync(temporary).filter((name) => /^(tmp\.|sctl)/.test(name));

  async function install(env, args, expectedStatus) {
    const { status, stdout, stderr } = await run(...script.start(args), { env: environment(env), cwd: home });
    assert.equal(status, expectedStatus, stdout + stderr);
    assert.deepEqual(leftovers(), []);
    return stdout + stderr;
  }
  return {
    releases,
    latest: releases["2.0.0"],
    home,
    bin,
    tools,
    environment,
    leftovers,
    installs: (env = {}, ...args) => install(env, args, 0),
    refuses: (env = {}, ...args) => install(env, args, 1),
    installed: (dir = bin) => (existsSync(dir) ? readdirSync(dir).sort() : []),
    versions: () => script.programs.map((name) => `${execFileSync(join(bin, name))}`.split(" ")[1]),
  };
}

for (const script of [shell, powershell]) {
  describe(script.name, { skip: script.skip }, () => {
    test("installs a chosen version, then the latest over it, and says how to reach it", async (t) => {
      const m = await machine(t, script);
      const first = await m.installs({ SCTL_VERSION: "v1.0.0" });
      assert.ok(first.includes(`${m.bin} is not on your PATH`), first);
      assert.deepEqual(m.versions(), ["1.0.0", "1.0.0"]);

      const old = statSync(join(m.bin, script.programs[0])).ino;
      const second = await m.installs({ PATH: `${m.bin}:${m.environment().PATH}` });
      assert.ok(second.includes(`Installed ${m.bin}/sctl`), second);
      assert.match(second, /^sctl 2\.0\.0 .*restart it/ms);
      assert.doesNotMatch(second, /PATH/);
      assert.deepEqual(m.versions(), ["2.0.0", "2.0.0"]);
      assert.notEqual(statSync(join(m.bin, script.programs[0])).ino, old, "a running copy must not be written over");
      assert.deepEqual(m.installed(), script.programs);
    });

    test("takes arm64, a relative directory, and checksums as Windows tools write them", async (t) => {
      const m = await machine(t, script, script.platform.replace("x86_64", "arm64"));
      const rewrite = (_, sum, name) => `${sum.toUpperCase()} *${name}\r\n`;
      m.latest["checksums.txt"] = m.latest["checksums.txt"].replace(/(\w+) {2}(.*)\n/g, rewrite);
      const processor = script === shell ? "aarch64" : "ARM64";
      assert.match(await m.installs({ PROCESSOR_ARCHITECTURE: processor, SCTL_INSTALL_DIR: "my tools" }), /-arm64$/m);
      assert.deepEqual(m.installed(join(m.home, "my tools")), script.programs);
    });

    test("a wrong checksum shows both hashes, and a program that cannot run leaves the old copy too", async (t) => {
      const m = await machine(t, script);
      await m.installs({ SCTL_VERSION: "1.0.0" });
      const expected = sha256(m.latest[script.file]);
      m.latest[script.file] = Object.values(release("2.0.0", script.platform, "echo altered"))[0];
      assert.match(
        await m.refuses(),
        new RegExp(`expected SHA-256: ${expected}\\s+found: +${sha256(m.latest[script.file])}`),
      );

      Object.assign(m.latest, release("2.0.0", script.platform, "exit 1"));
      assert.match(await m.refuses(), /does not run here/);
      assert.deepEqual(m.versions(), ["1.0.0", "1.0.0"]);
      assert.deepEqual(m.installed(), script.programs);
    });

    const editSums = (edit) => (latest) => Object.assign(latest, { "checksums.txt": edit(latest["checksums.txt"]) });
    const failures = [
      {
        when: "only a longer name has a checksum",
        env: { SCTL_VERSION: "2.0.0" },
        damage: editSums((sums) => sums.replace(script.file, `${script.file}.sig`)),
        says: /no line for sctl-2\.0\.0/,
      },
      {
        when: "the app's checksum is wrong",
        env: { SCTL_APP: "1" },
        damage: editSums((sums) => sums.replace(/\w+(?= {2}sctl-app)/, "0".repeat(64))),
        says: /sctl-app-2\.0\.0\S+ is damaged/,
      },
      { when: "a portal answers with a page", damage: editSums(() => "<html>Sign in</html>"), says: /lists no build/ },
      { when: "there is no such version", env: { SCTL_VERSION: "3.0.0" }, says: /not download \S+v3\.0\.0/ },
      { when: "the version is a path", env: { SCTL_VERSION: "../1.0.0" }, says: /SCTL_VERSION must be/ },
      { when: "the processor is another", env: { PROCESSOR_ARCHITECTURE: "riscv64" }, says: /no build for riscv64/ },
      { when: "the system is another", env: { SYSTEM: "FreeBSD", OS: "" }, says: /Linux(,| and) macOS/ },
      { when: "no repository is known", env: { SCTL_REPOSITORY: "" }, says: /et SCTL_REPOSITORY/ },
      {
        when: "the directory cannot be made",
        env: { SCTL_INSTALL_DIR: "/dev/null/bin" },
        says: /Set SCTL_INSTALL_DIR/,
      },
      { when: "an option is unknown", args: ["--ap"], says: /nknown option --ap/ },
    ];
    for (const { when, env, args = [], damage, says } of failures) {
      test(`installs nothing when ${when}`, async (t) => {
        const m = await machine(t, script);
        damage?.(m.latest);
        assert.match(await m.refuses(env, ...args), says);
        assert.deepEqual(m.installed(), []);
      });
    }
  });
}

test("on Linux, --app adds the app and a menu entry that starts it, and no profile is edited", async (t) => {
  const m = await machine(t, shell);
  Object.assign(m.latest, release("2.0.0", shell.platform, '[ $# != 0 ] || touch "$0.started"'));
  // GLib looks for the program before it undoes %%.
  const bin = join(temporaryDirectory("odd"), 'a "b" $c `d` \\e');
  assert.match(await m.installs({ SHELL: "/bin/zsh", SCTL_INSTALL_DIR: bin }, "--app"), /~\/\.zshrc/);
  assert.deepEqual(readdirSync(m.home), [".local"]);
  const entry = join(m.home, ".local/share/applications/sctl.desktop");
  const launcher = launch("sh", ["-c", 'gio launch "$0" && exec sleep 600', entry]);
  t.after(() => launcher.stop());
  await until(() => existsSync(join(bin, "sctl-app.started")), { what: "the app to start" });
});

test("on macOS, --app replaces the whole bundle", async (t) => {
  const m = await machine(t, shell, "darwin-arm64");
  const env = { SYSTEM: "Darwin", PROCESSOR_ARCHITECTURE: "arm64", SCTL_APP: "1" };
  await m.installs({ ...env, SCTL_VERSION: "1.0.0" });
  await m.installs(env);
  assert.deepEqual(readdirSync(join(m.home, "Applications"), { recursive: true }), ["sctl.app", "sctl.app/2.0.0"]);
});

test("on Windows, --app runs the installer silently, and reports its failure", { skip: powershell.skip }, async (t) => {
  const m = await machine(t, powershell);
  assert.match(await m.installs({}, "--app"), /ran setup \/S\nInstalled the app/);
  assert.match(await m.refuses({ SCTL_APP: "1", SETUP_STATUS: "2" }), /failed with status 2/);
});

test("install.sh makes do with wget", async (t) => {
  const m = await machine(t, shell);
  const needed = "setpriv perl sh wget mktemp rm sed head tr awk sha256sum tar gzip mkdir install mv";
  for (const name of needed.split(" ")) symlinkSync(onPath(name), join(m.tools, name));
  await m.installs({ PATH: m.tools });
  assert.deepEqual(m.versions(), ["2.0.0", "2.0.0"]);
});

test("install.sh cleans up when it is interrupted in a download", async (t) => {
  const m = await machine(t, shell);
  const stalled = new Promise((resolve) => {
    m.latest[shell.file] = resolve;
  });
  const { child, exited } = launch("sh", [join(repository, "installers/install.sh")], { env: m.environment() });
  await stalled;
  assert.equal(m.leftovers().length, 1);
  process.kill(-child.pid, "SIGTERM");
  assert.equal((await exited).status, 1);
  assert.deepEqual([m.leftovers(), m.installed()], [[], []]);
});

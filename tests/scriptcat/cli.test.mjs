import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { binary, launch, run, temporaryDirectory, until } from "../support/stack.mjs";
import { quotes, startScene, userscript } from "./support.mjs";

const s = await startScene("work");
after(() => s.stop());
const { cli, json, flags } = s.daemon;
const { library } = s.cat;
const folder = temporaryDirectory("scripts");
s.cat.asks = false;

function file(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const out = async (...args) => {
  const { status, stdout, stderr } = await cli(...args);
  assert.equal(status, 0, stderr);
  return stdout;
};

test("get lists scripts, shows one, and prints source verbatim", async () => {
  assert.deepEqual([await out("get"), await json("get", "scripts")], ["(no scripts)\n", []]);
  const { uuid, code } = library.put(userscript("Esc\u001b[2J", "a\u001b[0m\r\nb"));
  const table = new RegExp(`^UUID +NAME +ENABLED +VERSION\n${uuid}  Esc\\\\u\\{1b\\}\\[2J  true +1\\.0\n$`);
  assert.match(await out("get"), table);
  assert.match(await out("get", "sc", uuid), table);
  assert.equal((await json("get"))[0].contentTrust, "untrusted-user-script-metadata");
  assert.deepEqual((await json("get", uuid)).matches, ["https://a.test/*"]);
  assert.equal(await out("get", "script", uuid, "-o", "source"), code);
  assert.equal(await out("-o", "source", "get", uuid, "--lines", "8-99"), "b");
  const chosen = await run(binary("sctl"), [...flags, "get"], { env: { SCTL_SCRIPTCAT: "home" } });
  assert.match(chosen.stderr, /SCRIPTCAT_NOT_FOUND/);
});

test("grep prints as grep does, and sends only the flags that were given", async () => {
  const { uuid } = library.put(userscript("Haystack", "a\nhit\nHIT\nb\nc\nd\n\thit\r\n"));
  assert.equal(await out("grep", uuid, "hit"), "8:hit\n13:\thit\n");
  assert.deepEqual(s.cat.requests("scripts.source.grep")[0].params.input, { uuid, query: "hit" });
  assert.equal(
    await out("grep", "sc", uuid, "-iE", "hi.", "-C1"),
    "7-a\n8:hit\n9:HIT\n10-b\n--\n12-d\n13:\thit\n14-\n",
  );
  assert.equal(await out("grep", uuid, "--", "-none"), "");
  assert.match((await cli("grep", uuid, "hit", "-m", "1")).stderr, /showing 1 of 2/);
});

test("install takes a file as editors save it, and says what it replaced", async () => {
  const code = userscript("Saved").replaceAll("\n", "\r\n");
  const [, uuid] = /^installed: Saved \((.+)\) enabled=true\n$/.exec(
    await out("install", file("a.js", `\ufeff${code}`)),
  );
  assert.equal(library.scripts.get(uuid).code, code);
  assert.match(await out("install", file("a.js", code)), /\nit replaced version 1\.0 /);
});

test("edit takes pairs, files and JSON", async () => {
  const script = library.put(userscript("Draft", "a, b; -x -x @y\n"));
  const { uuid } = script;
  const pairs = ["--replace", "a, b", "--with", `@${file("new.txt", "c,\n")}`, "--replace", " @y", "--with", ""];
  assert.equal(await out("edit", uuid, ...pairs), `edited: Draft (${uuid}) enabled=true\n`);
  await out("edit", "scripts", uuid, "--replace", "-x", "--with", "@@z", "--replace-all");
  await out("edit", uuid, "-f", file("edits.json", '\ufeff[{"oldText":"c,\\n","newText":"d"}]\r\n'));
  const input = '[{"oldText":"@z","newText":"e","replaceAll":true}]';
  assert.equal((await run(binary("sctl"), [...flags, "edit", uuid, "-f", "-"], { input })).status, 0);
  assert.equal(script.code, userscript("Draft", "d; e e\n"));
});

test("enable, disable, delete, run and logs", async () => {
  const { uuid } = library.put(userscript("Job", "", ["@background"]));
  assert.equal(await out("disable", uuid), `disabled: ${uuid}\n`);
  assert.equal((await json("enable", "sc", uuid)).enabled, true);
  assert.match(
    await out("scripts", "run", uuid, "--timeout", "5s"),
    /^status: complete\nTIME +LEVEL +MESSAGE\n.* info +ran n=1\n$/,
  );
  assert.equal((await json("scripts", "run", uuid, "--no-wait")).status, "running");
  const filters = ["--since", "1970-01-01T00:00:01Z", "--level", "warn", "--text", "r", "--limit", "1"];
  assert.match((await cli("scripts", "logs", uuid, ...filters)).stderr, /raise --limit/);
  const [{ params }] = s.cat.requests("scripts.logs");
  assert.deepEqual(params.input, { uuid, since: 1000, severity: "warn", text: "r", limit: 1 });
  assert.deepEqual(await json("del", uuid), { uuid, deleted: true });
});

test("bad input exits with 3 and names its cause", async () => {
  const { uuid } = library.put(userscript("Untouched"));
  for (const [args, cause] of [
    [["get", "-o", "source"], /only for `sctl get <uuid>`/],
    [["status", "-o", "source"], /only for/],
    [["get", uuid, "--lines", "1-2"], /needs a UUID and -o source/],
    [["get", uuid, "-o", "source", "--lines", "2-1"], /such as 10-20/],
    [["get", uuid, "-o", "source", "--lines", "0-1"], /such as 10-20/],
    [["get", uuid, "-o", "source", "--lines", "99-99"], /INVALID_REQUEST/],
    [["get", uuid, "--browser", "a"], /unexpected argument/],
    [["get", ""], /not the uuid/],
    [["grep", uuid], /one query/],
    [["grep", uuid, "a", "-C", "11"], /--context/],
    [["grep", uuid, "a", "-m", "0"], /--max-count/],
    [["install", join(folder, "absent.js")], /cannot read/],
    [["install", file("empty.js", "")], /is empty/],
    [["install", file("big.js", `${quotes()} `)], /more than 2 MiB/],
    [["install", file("wide.js", Buffer.from(`\ufeff${userscript("Wide")}`, "utf16le"))], /not UTF-8/],
    [["install", file("bare.js", "run();")], /header is missing/],
    [["edit", uuid], /--replace/],
    [["edit", uuid, "--replace", "a"], /one --with for each/],
    [["edit", uuid, "--replace", "@version 1.0", "--with", "b"], /write @@/],
    [["edit", uuid, "--replace", "a", "--with", "b", "-f", "-"], /cannot be used with/],
    [["edit", uuid, "-f", file("none.json", "[]")], /at least one/],
    [["edit", uuid, "-f", file("odd.json", '[{"oldText":"a","newText":"b","all":true}]')], /unknown field `all`/],
    [["delete", uuid, uuid], /one script/],
    [["scripts", "run", uuid], /INVALID_REQUEST/],
  ]) {
    const { status, stdout, stderr } = await cli(...args);
    assert.deepEqual([status, stdout], [3, ""], args.join(" "));
    assert.match(stderr, cause);
  }
});

test("a write says where it waits; a rejection exits with 1, and Ctrl-C cancels with 2", async () => {
  s.cat.asks = true;
  const { uuid } = library.put(userscript("Asked"));
  const { status, stderr } = await s.rejected(cli("delete", uuid));
  assert.equal(status, 1);
  assert.match(stderr, /^Waiting .* “Asked”, in the tab that ScriptCat \(work\) opens .*\nerror: USER_REJECTED/);

  const waiting = launch(binary("sctl"), [...flags, "delete", uuid]);
  await s.cat.prompt();
  waiting.child.kill("SIGINT");
  assert.equal((await waiting.exited).status, 2);
  await until(() => s.cat.pending.size === 0);
});

test("no script is installed from a blocked site", async () => {
  await json("rules", "block", "blocked.test");
  assert.match((await cli("install", "https://blocked.test/a.user.js")).stderr, /BLOCKED/);
});

// `sctl compile`, with no browser.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import Ajv from "ajv";
import { repository, temporaryDirectory } from "../support/processes.mjs";
import { flowFile, jsonLines, sctl } from "./support.mjs";

const compile = async (...files) => jsonLines((await sctl(["compile", ...files, "--json"])).stdout);
const step = (fields) => ({ steps: [{ action: "press", key: "Enter" }, fields] });

/** A file, its error, and its line. */
const BROKEN = [
  ['{\n  "version": 1\n  "name": "x"\n}', "flow file is not valid JSON", 2],
  ["", "flow file is not valid JSON", 1],
  ["{\n“version”: 1}", "flow file is not valid JSON", 2],
  [Buffer.from('{\n\n"name": "caf\xe9"}', "latin1"), "flow file is not valid JSON", 3],
  ["[".repeat(100_000), "flow file is not valid JSON", 1],
  ["[]", "flow file must be an object", 1],
  ["{}", "unsupported flow version: undefined", 1],
  [{ version: 2 }, "unsupported flow version: 2", 2],
  [{ version: "1" }, "unsupported flow version: 1", 2],
  [{ name: " " }, "flow name is required", 3],
  [{ steps: {} }, "flow steps must be an array", 4],
  [step(null), "flow step must be an object", 9],
  [step({ action: "" }), "flow step requires action", 9],
  [{ steps: [{ action: "jump" }, 7] }, "flow step must be an object", 8],
  [step({ action: "jump" }), "unknown action: jump", 9],
  [step({ action: "press" }), "action press requires key", 9],
  [step({ action: "navigate" }), "action navigate requires url", 9],
  [step({ action: "check" }), "action check requires expectUrl or expectText", 9],
  [step({ action: "click", uid: "e1" }), "action click requires name", 9],
  [step({ action: "click", name: "Go" }), "action click requires expectUrl or expectText", 9],
  [step({ action: "navigate", url: "http://a.test" }), "action navigate requires expectUrl or expectText", 9],
  [step({ action: "type", name: ["Go"] }), "flow step name must be a string", 9],
  [step({ action: "secret", name: "PIN", login: "x" }), "action secret requires field: username, password or totp", 9],
  [{ steps: [], vars: [] }, "flow vars must be an object", 5],
];

test("a broken file gets its error, line and cause", async () => {
  const reports = await compile(...BROKEN.map(([content]) => flowFile(content)));
  assert.deepEqual(
    reports.map(({ ok, error, location, name, failure }) => [ok, error, location.line, name, failure]),
    BROKEN.map(([, error, line]) => [false, error, line, undefined, undefined]),
  );
  assert.match(reports[3].location.cause, /not UTF-8/);
  const file = flowFile(BROKEN[0][0]);
  const { status, stdout, stderr } = await sctl(["compile", file]);
  assert.deepEqual([status, stdout], [1, ""]);
  assert.match(stderr, new RegExp(`^flow file is not valid JSON\n  at ${file}:2:\\d+: .*comma`));
  assert.match((await compile(flowFile(" ".repeat(5 << 20))))[0].error, /larger than 4 MiB/);
});

test("files load alike however they were saved", async () => {
  const flow = { version: 1, name: "café ☕", steps: [{ action: "type", name: "Amount", text: "150" }] };
  const plain = `${JSON.stringify(flow, null, 2)}\n`;
  const windows = plain.replaceAll("\n", "\r\n");
  const dataDir = temporaryDirectory("data");
  mkdirSync(join(dataDir, "flows"));
  for (const content of [
    `\ufeff${windows}`,
    Buffer.from(`\ufeff${windows}`, "utf16le"),
    Buffer.from(`\ufeff${plain}`, "utf16le").swap16(),
    `// Pays in.\n${plain.replace('"150"', '150, /* a number */ "uid": "e4",').replace('"café ☕"', '" café ☕ "')}`,
  ]) {
    flowFile(content, "saved.flow.json", join(dataDir, "flows"));
    assert.equal((await sctl(["flows", "export", "saved"], { dataDir })).stdout, plain);
  }
});

test("unknown keys are warned of, with the nearest name", async () => {
  const steps = [{ action: "fill", name: "A", text: "{{cost}}", naer: "B", comment: "x" }];
  const file = flowFile({ $schema: "x", orgin: "x", vars: { price: 1 }, steps });
  assert.deepEqual((await compile(file))[0].warnings, [
    { step: 0, message: "unknown key orgin is ignored; did you mean origin?" },
    { step: 1, message: "unknown key naer is ignored; did you mean near?" },
    { step: 1, message: "unknown key comment is ignored" },
    { step: 1, message: "{{cost}} is not in vars, so it stays as written" },
  ]);
  const { status, stdout, stderr } = await sctl(["compile", "--headed", file]);
  assert.deepEqual([status, stdout], [0, "ok compile name=demo steps=1\n"]);
  assert.match(stderr, /^warning: .*step 1: unknown key naer/m);
});

test("reports are written, pass or fail", async () => {
  const cwd = temporaryDirectory("cwd");
  const outputs = ["--junit", "out/x/junit.xml", "--json", "--report", "out/y/report.json"];
  const read = () => ["out/y/report.json", "out/x/junit.xml"].map((path) => readFileSync(join(cwd, path), "utf8"));
  const suite = (failures, body) =>
    `<?xml version="1.0" encoding="UTF-8"?>\n<testsuite name="sctl" tests="1" failures="${failures}">\n${body}\n</testsuite>\n`;

  flowFile({ name: `<a> & "b" 'c'\u0001`, steps: [] }, "flow.json", cwd);
  const passed = await sctl(["compile", ...outputs, "flow.json"], { cwd });
  const line = `${JSON.stringify({ ok: true, command: "compile", path: "flow.json", name: `<a> & "b" 'c'\u0001`, steps: 0 })}\n`;
  const name = "compile &lt;a&gt; &amp; &quot;b&quot; &apos;c&apos;\\u{1}";
  assert.deepEqual(
    [passed.stdout, ...read()],
    [line, line, suite(0, `  <testcase name="${name}" classname="flow.json"/>`)],
  );

  const failed = await sctl(["run", "none.json", ...outputs], { cwd });
  const [{ error, ...rest }] = jsonLines(failed.stdout);
  assert.deepEqual([failed.status, failed.stderr, rest], [1, "", { ok: false, command: "run", path: "none.json" }]);
  assert.match(error, /^cannot read flow file none.json: /);
  const failure = `    <failure message="${error}">${error}</failure>`;
  assert.deepEqual(read(), [
    failed.stdout,
    suite(1, `  <testcase name="run none.json" classname="none.json">\n${failure}\n  </testcase>`),
  ]);
});

test("a usage error exits with 1, prints the usage and writes no report", async () => {
  const [cwd, file] = [temporaryDirectory("cwd"), flowFile({ steps: [] })];
  for (const args of [
    ["compile"],
    ["run", file, "--fast"],
    ["compile", file, "--junit", "--json"],
    ["run", file, "--shard", "3/2"],
    ["run", file, "--jobs", "0"],
    ["run", file, "--var", "x"],
    ["run", file, "--secret-env", "shop.pin=X"],
  ]) {
    const { status, stdout, stderr } = await sctl([...args, "--report", "report.json"], { cwd });
    assert.deepEqual([status, stdout, existsSync(join(cwd, "report.json"))], [1, "", false], args.join(" "));
    assert.match(stderr, new RegExp(`Usage: sctl ${args[0]}`));
  }
});

test("shards share out a folder's flows", async () => {
  const folder = temporaryDirectory("flows");
  mkdirSync(join(folder, "b"));
  for (const name of ["c", "a", "b/z", "d", ".hidden"]) flowFile({ name, steps: [] }, `${name}.json`, folder);
  const names = async (shard) => (await sctl(["run", folder, "--shard", shard])).stdout.match(/(?<=name=)\S+/g);
  assert.deepEqual(await Promise.all(["1/3", "2/3", "3/3", "5/5"].map(names)), [["a", "d"], ["b/z"], ["c"], null]);
  assert.match((await compile(temporaryDirectory("empty")))[0].error, /holds no .json file/);
});

test("the JSON Schema agrees with sctl", async () => {
  const conforms = new Ajv({ strict: false }).compile(JSON.parse((await sctl(["flows", "schema"])).stdout));
  for (const example of ["shop", "bank"]) {
    assert.ok(conforms(JSON.parse(readFileSync(join(repository, "examples", example, "flow.json")))), example);
  }
  for (const [content, error] of BROKEN.filter(([content]) => content.constructor === Object)) {
    assert.ok(!conforms({ version: 1, name: "demo", steps: [], ...content }), error);
  }
});

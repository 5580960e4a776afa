// The stand-in against what the real extension did. The daemon's half is in wire/src/peer/tests.rs.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { derive, mac, macInput, normalise, unwrap } from "./stand-in/crypto.mjs";
import { read } from "./stand-in/library.mjs";
import { decode, LEGACY_INPUTS } from "./stand-in/schema.mjs";

const { about, ...vectors } = JSON.parse(readFileSync(new URL("vectors.json", import.meta.url), "utf8"));
const bytes = (hex) => Buffer.from(hex, "hex");

const checks = {
  normalisation: ({ input, output }) => assert.equal(normalise(input), output),
  kdf({ code, ikmAscii, macKeyHex, encKeyHex }) {
    assert.equal(normalise(code), ikmAscii);
    assert.deepEqual([derive(code, "mac"), derive(code, "enc")], [bytes(macKeyHex), bytes(encKeyHex)]);
  },
  handshakes(vector) {
    for (const side of ["ext", "daemon"]) {
      assert.equal(macInput(side, vector), vector[`${side}MacInput`]);
      assert.equal(mac(bytes(vector.macKeyHex), side, vector), vector[`${side}Hmac`]);
    }
  },
  keyWrap: (vector) => assert.deepEqual(unwrap(bytes(vector.encKeyHex), vector), bytes(vector.longTermKeyHex)),
  sourceHash(vector) {
    const { sha256, totalLines } = read(vector, {});
    assert.deepEqual([sha256, totalLines], [vector.sha256, vector.totalLines]);
  },
};

for (const [group, entries] of Object.entries(vectors)) {
  test(`the vectors of ${group}`, () => [entries].flat().forEach(checks[group]));
}

test("the stand-in hangs up on every kind of frame that ScriptCat hangs up on", () => {
  const uuid = "00000000-0000-4000-8000-000000000000";
  const call = (method, input) => ({ jsonrpc: "2.0", id: "1", method: `scripts.${method}`, params: { input } });
  const good = call("list", {});
  const fatal = [
    [good],
    { ...good, extra: 1 },
    { ...good, id: 1 },
    { ...good, id: null },
    { ...good, params: null },
    { jsonrpc: "2.0", id: "1", result: {}, error: null },
    call("list"),
    call("list", { scriptcat: "work" }),
    call("metadata.get", {}),
    call("metadata.get", { uuid: uuid.replace("-4", "-7") }),
    call("source.get", { uuid, startLine: null }),
    call("source.get", { uuid, startLine: 0, endLine: 1 }),
    call("source.grep", { uuid, query: "a", maxMatches: 1.5 }),
    call("source.grep", { uuid, query: "a", mode: "glob" }),
    call("toggle.request", { uuid, enable: "true" }),
    call("edit.request", { uuid, edits: [] }),
    call("edit.request", { uuid, edits: [{ oldText: "a", newText: "b", all: true }] }),
  ];
  assert.deepEqual(decode(JSON.stringify(good), LEGACY_INPUTS), good);
  for (const data of ["{", ...fatal.map((frame) => JSON.stringify(frame))]) {
    assert.equal(decode(data, LEGACY_INPUTS), undefined, data);
  }
});

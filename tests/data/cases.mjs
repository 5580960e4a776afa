// Runs cases that are written as data. A case is a list of steps:
//   [arguments, expected, names?]    calls the tool; a string as `expected` is an error code
//   ["expression", expected, names?] asks Chrome itself, in the extension's worker, until it agrees
// `expected` need only be a part of the result. `names` keeps fields of it, which "$name" then stands for.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { inWorker } from "../support/extension.mjs";
import { startStack, until } from "../support/stack.mjs";

export const UNTRUSTED = { contentTrust: "untrusted-page-content" };
export const ABSENT = (value) => value === undefined;
export const RECENT = (ms) => Number.isInteger(ms) && Math.abs(ms - Date.now()) < 600_000;

/** A stack for this file's tests. `known` holds what "$name" stands for. */
export function sharedStack(prepare = () => {}, options = {}) {
  const context = { known: {} };
  before(async () => {
    context.s = await startStack(options);
    context.known.site = context.s.site.url("");
    await prepare(context.s, context.known);
  });
  after(() => context.s.stop());
  return context;
}

export function cases(context, tool, table) {
  for (const [title, steps] of Object.entries(table)) {
    test(`${tool}: ${title}`, async () => {
      for (const step of steps) await runStep(context, tool, step);
    });
  }
}

async function runStep({ s, known }, tool, [input, expected = {}, names = {}]) {
  const args = fill(input, known, typeof input === "string");
  const check = (actual) => {
    const wanted = fill(expected, known);
    assert.deepEqual(part(actual, wanted), wanted, `${JSON.stringify(args)} gave ${JSON.stringify(actual)}`);
    return { actual };
  };
  let result;
  if (typeof args === "string") {
    const ask = async () => check(await inWorker(s.browser, `(async () => (${args}))()`));
    result = (await until(ask, { timeout: 20_000 }).catch(({ cause }) => Promise.reject(cause))).actual;
  } else if (typeof expected === "string") {
    const { code, message } = await s.fails(tool, args);
    assert.equal(code, expected, `${JSON.stringify(args)}: ${message}`);
  } else {
    result = check(await s.call(tool, args)).actual;
  }
  for (const [name, path] of Object.entries(names)) known[name] = path.split(".").reduce((at, key) => at[key], result);
}

function fill(value, known, asScript = false) {
  if (asScript) return value.replace(/\$(\w+)/g, (_, name) => JSON.stringify(known[name]));
  if (typeof value === "string") {
    return /^\$\w+$/.test(value) ? known[value.slice(1)] : value.replace(/\$(\w+)/g, (_, name) => known[name]);
  }
  if (Array.isArray(value)) return value.map((item) => fill(item, known));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fill(item, known)]));
}

/** What `actual` has of `wanted`'s shape. A function in `wanted` stands for any value that it accepts. */
function part(actual, wanted) {
  if (typeof wanted === "function") return wanted(actual) ? wanted : actual;
  if (Array.isArray(wanted) && Array.isArray(actual)) return actual.map((item, index) => part(item, wanted[index]));
  if (typeof wanted !== "object" || wanted === null) return actual;
  return Object.fromEntries(Object.keys(wanted).map((key) => [key, part(actual?.[key], wanted[key])]));
}

// The stand-in's scripts, and what each method does with them.
import { randomUUID } from "node:crypto";
import { sha256 } from "./crypto.mjs";

const METADATA = { contentTrust: "untrusted-user-script-metadata" };
const SOURCE = { contentTrust: "untrusted-user-script-source" };
const LOG = { contentTrust: "untrusted-user-script-log" };

export const failure = (code, message) => Object.assign(new Error(message), { code });

function values(code, key) {
  const header = /==UserScript==(.*?)==\/UserScript==/s.exec(code)?.[1] ?? "";
  return [...header.matchAll(new RegExp(`@${key}\\b[ \\t]*(.*)`, "g"))].map(([, value]) => value.trim());
}

function describe(code) {
  const [name, namespace = "", version, background] = ["name", "namespace", "version", "background"].map(
    (key) => values(code, key)[0],
  );
  if (!name) throw failure("INTERNAL_ERROR", "internal error");
  return { name, namespace, version, type: background === undefined ? "normal" : "background" };
}

const summary = ({ code, logs, ...fields }) => ({ ...fields, ...describe(code), hasUpdateUrl: false });
const brief = ({ uuid, code, enabled }) => ({ uuid, name: describe(code).name, enabled });

export class Library {
  scripts = new Map();

  /** Installs without asking, over any script of the same name and namespace. */
  put(code) {
    const { name, namespace } = describe(code);
    const old = [...this.scripts.values()].map(summary).find((old) => old.name === name && old.namespace === namespace);
    const script = {
      uuid: old?.uuid ?? randomUUID(),
      enabled: true,
      updatedAt: new Date().toISOString(),
      code,
      logs: [],
    };
    this.scripts.set(script.uuid, script);
    return script;
  }

  /** Gives the result, or a function that gives it once the person approves. */
  async handle(method, input) {
    if (method === "scripts.list") return { scripts: [...this.scripts.values()].map(summary), ...METADATA };
    if (method === "scripts.install.request") {
      const code = input.code ?? (await (await fetch(input.url)).text());
      describe(code);
      return () => brief(this.put(code));
    }
    const script = this.scripts.get(input.uuid);
    if (!script) throw failure("NOT_FOUND", "script not found");
    const before = script.code;
    const write = (change) => () => {
      if (this.scripts.get(input.uuid)?.code !== before) throw failure("CONFLICT", "the script has changed");
      return change();
    };
    switch (method) {
      case "scripts.metadata.get":
        return { ...summary(script), matches: values(before, "match"), grants: values(before, "grant"), ...METADATA };
      case "scripts.source.get":
        return () => read(script, input);
      case "scripts.source.grep":
        return () => grep(script, input);
      case "scripts.edit.request": {
        const code = input.edits.reduce(edit, before);
        describe(code);
        return write(() => brief(Object.assign(script, { code })));
      }
      case "scripts.toggle.request":
        return write(() => brief(Object.assign(script, { enabled: input.enable })));
      case "scripts.delete.request":
        return write(() => ({ uuid: script.uuid, deleted: this.scripts.delete(script.uuid) }));
      case "scripts.run":
        return run(script, input);
      default:
        return { logs: script.logs.slice(-(input.limit ?? 100)), truncated: script.logs.length > input.limit, ...LOG };
    }
  }
}

export function read({ uuid, code }, { startLine = 1, endLine = Infinity, maxBytes = Infinity }) {
  const lines = code.split("\n");
  if (startLine > lines.length) throw failure("INVALID_REQUEST", "startLine is past the end");
  if (Buffer.byteLength(code) > maxBytes) throw failure("PAYLOAD_TOO_LARGE", "read it by startLine and endLine");
  const range = { startLine, endLine: Math.min(endLine, lines.length), totalLines: lines.length };
  return { uuid, code: lines.slice(startLine - 1, endLine).join("\n"), sha256: sha256(code), ...range, ...SOURCE };
}

function grep({ uuid, code }, { query, mode, ignoreCase, contextLines = 0, maxMatches = 50 }) {
  const pattern = new RegExp(mode === "regex" ? query : query.replace(/\W/g, "\\$&"), ignoreCase ? "i" : "");
  const all = code.split("\n").flatMap((line, index, lines) => {
    const before = lines.slice(Math.max(0, index - contextLines), index);
    const after = lines.slice(index + 1, index + 1 + contextLines);
    return pattern.test(line) ? [{ lineNumber: index + 1, line, before, after }] : [];
  });
  const counts = { totalMatches: all.length, truncated: all.length > maxMatches, skippedLongLines: 0 };
  return { uuid, matches: all.slice(0, maxMatches), ...counts, ...SOURCE };
}

function edit(code, { oldText, newText, replaceAll }) {
  const parts = code.split(oldText);
  if (parts.length !== 2 && !(replaceAll && parts.length > 2))
    throw failure("INVALID_REQUEST", "oldText is not unique");
  return parts.join(newText);
}

function run(script, { wait = true }) {
  if (describe(script.code).type === "normal") throw failure("INVALID_REQUEST", "not a background script");
  const entry = { time: Date.now(), severity: "info", message: "ran", fields: [{ name: "n", value: "1" }] };
  script.logs.push(entry);
  return { status: wait ? "complete" : "running", startedAt: entry.time, logs: wait ? [entry] : [], ...LOG };
}

// Which frames make ScriptCat close its socket without a reply.
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const text = (value) => typeof value === "string";
const flag = (value) => typeof value === "boolean";
const filled = (value) => text(value) && value !== "";
const from = (minimum) => (value) => Number.isInteger(value) && value >= minimum;
const oneOf = (choices) => (value) => choices.includes(value);
const uuid = (value) =>
  text(value) && /^[\da-f]{8}-[\da-f]{4}-[1-5][\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/i.test(value);
const anything = () => true;

function shape(required, optional = {}) {
  const all = new Map(Object.entries({ ...required, ...optional }));
  return (value) =>
    isObject(value) &&
    Object.keys(required).every((key) => key in value) &&
    Object.entries(value).every(([key, field]) => all.get(key)?.(field));
}

const edit = shape({ oldText: text, newText: text }, { replaceAll: flag });

export const LEGACY_INPUTS = {
  "scripts.list": shape({}),
  "scripts.metadata.get": shape({ uuid }),
  "scripts.source.get": shape({ uuid }, { startLine: from(1), endLine: from(1), maxBytes: from(1) }),
  "scripts.source.grep": shape(
    { uuid, query: text },
    { mode: oneOf(["text", "regex"]), ignoreCase: flag, contextLines: from(0), maxMatches: from(1) },
  ),
  "scripts.install.request": shape({}, { url: text, code: text }),
  "scripts.edit.request": shape({
    uuid,
    edits: (edits) => Array.isArray(edits) && edits.length > 0 && edits.every(edit),
  }),
  "scripts.toggle.request": shape({ uuid, enable: flag }),
  "scripts.delete.request": shape({ uuid }),
};

export const INSTANCE_INPUTS = {
  ...LEGACY_INPUTS,
  "scripts.run": shape({ uuid }, { wait: flag, timeoutMs: from(1) }),
  "scripts.logs": shape(
    { uuid },
    { since: from(0), severity: oneOf(["debug", "info", "warn", "error"]), text, limit: from(1) },
  ),
};

const jsonrpc = oneOf(["2.0"]);
const error = (value) => isObject(value) && Number.isInteger(value.code) && text(value.message);
const envelopes = [
  shape({ jsonrpc, method: filled }, { id: filled, params: isObject }),
  shape({ jsonrpc, id: filled, result: anything }),
  shape({ jsonrpc, id: filled, error }),
];

/** The frame, or undefined if it is fatal. */
export function decode(data, inputs) {
  try {
    const frame = JSON.parse(data);
    const fits = envelopes.some((fits) => fits(frame)) && (inputs[frame.method]?.(frame.params.input) ?? true);
    return fits ? frame : undefined;
  } catch {
    return undefined;
  }
}

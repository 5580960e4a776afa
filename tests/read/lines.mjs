import assert from "node:assert/strict";

const quoted = '"(?:[^"\\\\]|\\\\.)*"';
const LINE = new RegExp(
  `^(?<indent> *)(?<mark>[-+~]) (?<role>[\\w/-]+)(?: (?<name>${quoted}))?(?<states>(?: \\[[\\w=,-]+\\])*)(?:: (?<rest>.*))?$`,
);

/** Reads a snapshot as a caller would. Every line must be well formed. */
export function parse(text) {
  const lines = text.split("\n").filter((line) => line && !line.startsWith("("));
  return lines.map((line) => {
    const { indent, mark, role, name, states, rest } = LINE.exec(line)?.groups ?? assert.fail(`malformed: ${line}`);
    const ref = /\[ref=(e\d+)\]/.exec(states)?.[1];
    return { depth: indent.length / 2, mark, role, name: name ? JSON.parse(name) : "", states, ref, rest: rest ?? "" };
  });
}

export function refOf(text, name) {
  return parse(text).find((line) => line.name === name)?.ref ?? assert.fail(`no ref for "${name}" in:\n${text}`);
}

/** The text with the numbers of its refs left out. */
export const unnumbered = (text) => text.replace(/\[ref=e\d+\]/g, "[ref]");

/** Takes the margin off an indented template string. */
export function block(text) {
  const lines = text.replace(/^\n|\s+$/g, "").split("\n");
  const margin = /^ */.exec(lines[0])[0].length;
  return lines.map((line) => line.slice(margin)).join("\n");
}

// The facts that go to the daemon: a tree in pre-order, one record a line, with tabs between its fields.
// `read/records.rs` is the other half.

import { idOf } from "../refs.ts";
import { scrubber } from "./secrets.ts";

/** The role of a table cell that holds only text, which is then its name. Most nodes of a huge page are such. */
export const TEXT_CELL = "|";

export interface Fact {
  depth: number;
  /** "" for text, which is then the name. */
  role: string;
  name: string;
  /** Set if the node is to have a ref. */
  element: Element | undefined;
  /** It takes clicks or text, whatever its role. */
  actionable: boolean;
  states: string;
  value: string;
  url: string;
  box: string;
}

export function fact(depth: number, role: string, name = ""): Fact {
  return { depth, role, name, element: undefined, actionable: false, states: "", value: "", url: "", box: "" };
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the encoding's own characters
const RESERVED = /[\t\n\x1e\x1f]/g;
const STAND_INS: Record<string, string> = { "\n": "\x1e", "\t": "\x1f" };

export function encode(facts: Fact[]): string {
  const scrub = scrubber();
  const standIn = (c: string) => STAND_INS[c] ?? "\ufffd";
  const field = (text: string) => text && scrub(text).replace(RESERVED, standIn);
  let encoded = "";
  for (const { depth, role, name, element, actionable, states, value, url, box } of facts) {
    encoded += `${depth}\t${role}\t${field(name)}`;
    const more = states || value || url || box;
    if (element || more) encoded += `\t${actionable ? "*" : ""}${element ? idOf(element) : ""}`;
    if (more) encoded += `\t${states}\t${field(value)}\t${field(url)}\t${box}`;
    encoded += "\n";
  }
  return encoded.toWellFormed();
}

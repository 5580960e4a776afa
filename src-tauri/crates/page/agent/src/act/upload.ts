import { fail } from "../fault.ts";
import { matches } from "../read/dom.ts";
import type { Target } from "../target.ts";
import { Action, labelOf } from "./action.ts";
import type { Unmet } from "./clock.ts";
import { enabled, whenReady } from "./conditions.ts";
import { announce } from "./fill.ts";
import { tagOf } from "./geometry.ts";

interface Upload {
  label: string;
  /** False for a control that may open a file chooser. */
  isInput: boolean;
}

/** The input of the upload under way. One that opened a chooser need not be in the document. */
let input: HTMLInputElement | undefined;
let files: File[] = [];
let parts: BlobPart[] = [];

export function prepareUpload(target: Target, count: number, patience: number): Promise<Upload | Unmet> {
  return whenReady<Upload>(target, patience, (found) => {
    const element = (found instanceof HTMLLabelElement && found.control) || found;
    if (element instanceof HTMLInputElement && element.type === "file") {
      const unmet = enabled(element);
      if (!unmet) beginUpload(element, count);
      return unmet ?? { label: labelOf(element), isInput: true };
    }
    // A click on these does something else than open a chooser.
    const other = "input:not([type=button]), textarea, select, [type=submit], [type=reset], :read-write";
    if (matches(element, other))
      fail("INVALID_REQUEST", `${tagOf(element)} is not a file input, nor a button that opens one`);
    return { label: labelOf(element), isInput: false };
  });
}

export function beginUpload(element: HTMLInputElement, count: number): void {
  if (count > 1 && !element.multiple)
    fail("INVALID_REQUEST", "this file input takes one file, as it is not marked multiple");
  [input, files, parts] = [element, [], []];
  new Action({ target: element.isConnected ? element : undefined, causes: ["input", "change"] });
}

export const uploadInput = (): HTMLInputElement | undefined => input;

export function addBytes(base64: string): void {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  parts.push(new Blob([bytes]));
}

export function endFile(name: string, type: string, lastModified: number): void {
  files.push(new File(parts, name, { type, lastModified }));
  parts = [];
}

export function handOver(): void {
  if (!input) return;
  const transfer = new DataTransfer();
  for (const file of files.splice(0)) transfer.items.add(file);
  input.files = transfer.files;
  const element = input;
  new Action({ causes: [], perform: () => announce(element) });
}

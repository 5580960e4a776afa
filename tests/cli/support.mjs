import assert from "node:assert/strict";
import { approvalWindow, noApprovalWindow } from "../support/extension.mjs";

/** The stdout of a command that must succeed. */
export async function succeeds(command) {
  const { status, stdout, stderr } = await command;
  assert.equal(status, 0, stderr);
  return stdout;
}

/** A command must print no result, end with this status, and say why. */
export async function fails(command, reason, expected = 3) {
  const { status, stdout, stderr } = await command;
  assert.match(stderr, reason);
  assert.deepEqual({ status, stdout }, { status: expected, stdout: "" });
}

/** A table's rows as objects, by heading. */
export function parseTable(text) {
  const [headings, ...rows] = text
    .trimEnd()
    .split("\n")
    .map((line) => line.split(/ {2,}/));
  return rows.map((cells) => {
    assert.equal(cells.length, headings.length, text);
    return Object.fromEntries(cells.map((cell, column) => [headings[column], cell]));
  });
}

/** Presses a button of the approval window, and waits for the window to close. */
export async function answer(browser, button) {
  await (await approvalWindow(browser)).click(button);
  await noApprovalWindow(browser);
}

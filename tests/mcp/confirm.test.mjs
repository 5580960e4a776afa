// confirm_action, where the client asks its user. tests/desktop has the app's dialog.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { prepareDaemon, until } from "../support/stack.mjs";
import { frame, initialize, modernClient, startRaw } from "./support.mjs";

const daemon = await prepareDaemon();
const modern = startRaw(daemon.flags);
after(() => modern.stop());
const request = modernClient(modern, { elicitation: { form: {} } });
const confirm = (message, more) => request("tools/call", { name: "confirm_action", arguments: { message }, ...more });
const said = ({ content }) => content[0].text;

const YES = { action: "accept", content: { confirm: true } };
const ANSWERS = [
  [YES, /^\{"ok":true,"confirmed":true\}$/],
  [{ action: "accept", content: { confirm: false } }, /^USER_REJECTED/],
  [{ action: "accept", content: { confirm: "true" } }, /^USER_REJECTED/],
  [{ ...YES, action: "decline" }, /^USER_REJECTED/],
  [{ action: "cancel" }, /^USER_REJECTED/],
];

test("the question is a form with one required box, and only a tick confirms", async () => {
  const { resultType, requestState, inputRequests } = await confirm("Pay €40?");
  const { method, params } = inputRequests.confirm;
  assert.deepEqual(
    [resultType, method, params.mode, params.message],
    ["input_required", "elicitation/create", "form", "Pay €40?"],
  );
  assert.deepEqual(
    [params.requestedSchema.required, params.requestedSchema.properties.confirm.type],
    [["confirm"], "boolean"],
  );
  for (const [answer, outcome] of ANSWERS) {
    assert.match(said(await confirm("Pay €40?", { requestState, inputResponses: { confirm: answer } })), outcome);
  }
  assert.equal((await confirm("Pay €40?", { requestState, inputResponses: {} })).resultType, "input_required");
});

test("an answer counts only with the state that was issued for its message", async () => {
  const { requestState } = await confirm("Pay €40?");
  for (const [message, state] of [
    ["Pay €4000?", requestState],
    ["Pay €40?", undefined],
    ["Pay €40?", `${requestState.slice(0, -6)}AAAAAA`],
  ]) {
    const result = await confirm(message, { requestState: state, inputResponses: { confirm: YES } });
    assert.match(said(result), /^INVALID_REQUEST.*requestState/);
  }
});

test("the model has no argument with which to answer, and must say what it asks", async () => {
  for (const args of [{ message: "Pay?", confirm: true }, { message: " " }, { message: "x".repeat(2001) }]) {
    assert.match(said(await request("tools/call", { name: "confirm_action", arguments: args })), /^INVALID_REQUEST/);
  }
});

test("an older client gets a plain elicitation", async (t) => {
  const older = startRaw(daemon.flags);
  t.after(() => older.stop());
  await older.request({ ...initialize, params: { ...initialize.params, capabilities: { elicitation: {} } } });
  for (const [answer, outcome] of ANSWERS) {
    older.lines.length = 0;
    const params = { name: "confirm_action", arguments: { message: "Pay?" } };
    older.child.stdin.write(frame({ id: "call", method: "tools/call", params }));
    const question = JSON.parse(await until(() => older.lines[0]));
    assert.deepEqual([question.method, question.params.message], ["elicitation/create", "Pay?"]);
    older.child.stdin.write(frame({ id: question.id, result: answer }));
    assert.match(said(JSON.parse(await until(() => older.lines[1])).result), outcome);
  }
});

test("with neither elicitation nor the app, it says that nobody can be asked", async (t) => {
  const standalone = startRaw(["mcp", "--standalone", ...daemon.flags], "sctl");
  t.after(() => standalone.stop());
  const call = { name: "confirm_action", arguments: { message: "Pay?" } };
  assert.match(said(await modernClient(standalone, {})("tools/call", call)), /^UNSUPPORTED.*Ask the person/);
});

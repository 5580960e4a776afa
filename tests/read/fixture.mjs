import { after, before } from "node:test";
import { startStack } from "../support/stack.mjs";

/** The stack of the importing test file, with one tab open. */
export let s;
before(async () => {
  s = await startStack();
  await s.open("");
});
after(() => s?.stop());

export const load = (html, options) => s.call("page_navigate", { action: "goto", url: s.site.page(html, options) });
export const snapshot = async (options) => (await s.call("page_snapshot", options)).text;
export const evaluate = (expression, ref) => s.call("page_eval", { expression, ref });

/** A script that gives an element a closed shadow root. */
export const closed = (id, html) => `${id}.attachShadow({ mode: "closed" }).innerHTML = ${JSON.stringify(html)};`;

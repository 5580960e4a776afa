import assert from "node:assert/strict";
import { openPage } from "../support/extension.mjs";
import { until } from "../support/stack.mjs";

/** Keeps Chrome from asking for a favicon, which would add a request and an error at a moment of its own. */
const QUIET = '<link rel="icon" href="data:,">';

/** Shorthands for a stack. They address the client's default tab. */
export function debugging(s) {
  const listing = (tool) => async (filter) => (await s.call(tool, { limit: 1000, ...filter })).records;
  const [logs, requests] = [listing("debug_console"), listing("debug_network")];
  return {
    logs,
    requests,
    open: (html = "", options = undefined) => s.open(QUIET + html, options),
    page: (html = "", options = undefined) => s.site.page(QUIET + html, options),
    goto: (url) => s.call("page_navigate", { action: "goto", url }),
    run: async (expression) => (await s.call("page_eval", { expression, timeoutMs: 60_000 })).value,
    texts: async (filter) => (await logs(filter)).map(({ text }) => text),
    logged: (text) => until(async () => (await logs({ text }))[0], { what: `the message "${text}"` }),
    /** The newest request whose URL holds `url`, once it is in that state. */
    request: (url, state = "finished") =>
      until(async () => (await requests({ url })).findLast((record) => record.state === state), {
        what: `${url} to be ${state}`,
      }),
    /** A loaded tab that sctl has not attached to. */
    async unattached(html, options) {
      const url = s.site.page(QUIET + html, options);
      await (await openPage(s.browser, url, { background: true })).detach();
      return (await s.call("tabs_list")).tabs.find((tab) => tab.url === url).tabId;
    },
  };
}

/** Compares the fields that `expected` names. A pattern matches a string, and undefined means absent. */
export function assertLike(actual, expected) {
  const seen = Object.entries(expected).map(([name, wanted]) => {
    const matches = wanted instanceof RegExp && wanted.test(actual[name] ?? "");
    return [name, matches ? wanted : actual[name]];
  });
  assert.deepEqual(Object.fromEntries(seen), expected);
}

import assert from "node:assert/strict";
import { after, before } from "node:test";
import { startStack } from "../support/stack.mjs";

/** One browser for a file's tests, with helpers that work in the client's default tab. */
export function sharedBrowser(options = {}) {
  const s = {
    /** Loads HTML that has a global array `log`. */
    async show(html, pageOptions) {
      const url = s.site.page(`<script>var log = []</script>${html}`, pageOptions);
      return (await s.goto(url)).tabId;
    },
    goto: (url, more) => s.call("page_navigate", { action: "goto", url, ...more }),
    value: async (expression, ref) => (await s.call("page_eval", { expression, ref })).value,
    async logged(...expected) {
      assert.deepEqual(await s.value("log"), expected);
    },
    /** The ref on the snapshot's first line that holds `text`. */
    async ref(text) {
      const snapshot = (await s.call("page_snapshot")).text;
      const line = snapshot.split("\n").find((line) => line.includes(text) && line.includes("[ref="));
      assert.ok(line, `no ref for ${text} in:\n${snapshot}`);
      return /\[ref=(e\d+)]/.exec(line)[1];
    },
    async refuses(tool, args, code, pattern = /./) {
      const failure = await s.fails(tool, args);
      assert.equal(failure.code, code, failure.message);
      assert.match(failure.message, pattern);
    },
    /** The call cannot succeed. It gets more time only if the machine was too busy to try it once. */
    async timesOut(tool, args, pattern) {
      let failure;
      for (const timeoutMs of [250, 1000, 5000]) {
        failure = await s.fails(tool, { ...args, timeoutMs });
        assert.equal(failure.code, "TIMEOUT", failure.message);
        if (pattern.test(failure.message)) return;
      }
      assert.match(failure.message, pattern);
    },
    /** An `<iframe>` that shows `html`. */
    frame: (html, host, style = "") => `<iframe src="${s.site.page(html, { host })}" style="${style}"></iframe>`,
    /** A URL that answers after `delay` ms. */
    slow(delay, body = "{}", headers = {}) {
      const path = `/slow-${++slowRoutes}`;
      s.site.route(path, (_, response) => setTimeout(() => response.writeHead(200, headers).end(body), delay).unref());
      return path;
    },
  };
  let slowRoutes = 0;
  before(async () => Object.assign(s, await startStack({ policy: "open", ...options })));
  after(() => s.stop?.());
  return s;
}

export const BUTTON = `<button id=b onclick="log.push('b')">Go</button>`;
export const COVER = `<div id=veil class="modal-backdrop dark" style="position:fixed;inset:0" onclick="log.push('veil')"></div>`;

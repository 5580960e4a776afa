// An agent at work in a tab of its own. Every action carries a token, which the page reports to the server.
import assert from "node:assert/strict";

/** The request is synchronous, so the server has heard of an action before its call can end. */
const PAGE = `<!doctype html><title>Desk</title><link rel=icon href="data:,">
<label>Token <input id=token></label> <button id=send onclick="did(token.value)">Send</button> <output id=sent></output>
<script>
  function did(token) {
    const request = new XMLHttpRequest();
    request.open("POST", "/did?" + token, false);
    request.send();
    return (sent.value = token);
  }
</script>`;

/** Serves the page. Gives how often each token has been heard. */
export function serveDesk(site) {
  const heard = new Map();
  site.route("/desk", (_, response) => response.writeHead(200, { "content-type": "text/html" }).end(PAGE));
  site.route("/did", (request, response) => {
    const token = request.url.split("?")[1];
    heard.set(token, (heard.get(token) ?? 0) + 1);
    response.end();
  });
  return heard;
}

/** Gives numbers from 0 to below 1 (mulberry32). */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

export class Agent {
  calls = 0;
  tabId;
  #serial = 0;

  constructor({ name, client, browser, site, heard, random }) {
    Object.assign(this, { name, client, browser, site, heard, random });
  }

  call(tool, args) {
    this.calls++;
    return this.client.call(tool, { browser: this.browser, ...args });
  }

  async page(tool, args) {
    const result = await this.call(`page_${tool}`, { tabId: this.tabId, ...args });
    assert.equal(result.tabId, this.tabId, "the reply is about another tab");
    return result;
  }

  async open() {
    this.tabId = (await this.call("tabs_open", { url: "about:blank", background: true })).tabId;
    await this.reload();
  }

  /** Leaves no room in the tab's bounded records of requests, which would otherwise grow for most of a run. */
  async fillRecords() {
    const request = `fetch("/did?${this.#token()}-" + n, { method: "POST" }).then((answer) => answer.text())`;
    await this.page("eval", { expression: `for (let n = 0; n < 1000; n++) await ${request}`, timeoutMs: 60_000 });
  }

  reload() {
    return this.#navigate(this.#token());
  }

  /** Does one thing, chosen by weight. A wrong reply is an AssertionError; a failed call has a `code` of sctl's. */
  step() {
    const steps = [
      [40, this.#evaluate],
      [10, this.#act],
      [10, this.#fillAndClick],
      [15, this.#snapshot],
      [15, this.#list],
      [8, this.#blunder],
      [1, this.#navigate],
      [1, this.#screenshot],
    ];
    let left = this.random() * 100;
    const [, step] = steps.find(([weight]) => {
      left -= weight;
      return left < 0;
    });
    return step.call(this, this.#token());
  }

  #token() {
    return `${this.name}-${++this.#serial}`;
  }

  async #evaluate(token) {
    assert.equal((await this.page("eval", { expression: `"${token}"` })).value, token);
  }

  async #act(token) {
    assert.equal((await this.page("eval", { expression: `did("${token}")` })).value, token);
    assert.equal(this.heard.get(token), 1, "a script that succeeded did not run once");
  }

  async #fillAndClick(token) {
    await this.page("fill", { selector: "#token", text: token });
    await this.page("click", { selector: "#send" });
    assert.equal(this.heard.get(token), 1, "a click that succeeded did not land once");
  }

  async #snapshot() {
    const { text, url } = await this.page("snapshot");
    assert.match(text, /button "Send"/);
    assert(url.includes(`?${this.name}-`), "the snapshot is of another agent's page");
  }

  async #list() {
    const { tabs } = await this.call("tabs_list");
    if (tabs.some(({ tabId, url }) => tabId === this.tabId && url.includes(`?${this.name}-`))) return;
    this.tabId = undefined;
    throw Object.assign(new Error("the tab is not listed"), { code: "NOT_FOUND" });
  }

  async #blunder(token) {
    const error = await this.page("eval", { expression: `throw new Error("${token}")` }).catch((error) => error);
    assert(error instanceof Error, "a script that throws succeeded");
    if (!error.message.includes(token)) throw error;
  }

  async #navigate(token) {
    const url = this.site.url(`/desk?${token}`);
    assert.equal((await this.page("navigate", { action: "goto", url })).url, url);
  }

  async #screenshot() {
    assert((await this.page("screenshot", { format: "jpeg" })).image, "no picture came");
  }
}

export const repeats = (heard) =>
  [...heard].filter(([, times]) => times > 1).map(([token, times]) => `${token} was done ${times} times`);

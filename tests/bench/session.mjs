import assert from "node:assert/strict";
import { until } from "../support/stack.mjs";

/** Things that were started, to be stopped in reverse order. */
export class Parts {
  #parts = [];

  own = (part) => {
    this.#parts.unshift(part);
    return part;
  };

  async stop() {
    for (const part of this.#parts.splice(0)) await Promise.try(() => part.stop("SIGKILL")).catch(() => {});
  }
}

/** A running server with its browser, and a witness: a CDP session of our own, which sees what really happened. */
export class Session {
  #parts = new Parts();
  #witness;
  #visits = 0;

  static async start(server, site) {
    const session = Object.assign(new Session(), { site });
    try {
      session.actions = await server.start(session.#parts.own);
      const url = session.freshUrl("/form");
      await session.actions.goto(url);
      const { cdp } = session.actions.browser;
      session.#witness = await until(() => cdp.attach((target) => target.url === url), { timeout: 5000 });
      await session.#witness.send("Page.bringToFront");
      return session;
    } catch (error) {
      await session.stop();
      throw error;
    }
  }

  freshUrl(path) {
    return this.site.url(`${path}?visit=${++this.#visits}`);
  }

  /** Loads a page in the front tab. */
  async load(path) {
    if (this.hiddenSince) await this.#witness.send("Page.bringToFront");
    this.hiddenSince = undefined;
    await this.actions.goto(this.freshUrl(path));
    await this.observe("new Promise((done) => requestIdleCallback(done, { timeout: 3000 })).then(() => {})");
  }

  /** Puts another tab in front, as a person would. */
  async hide() {
    await this.actions.browser.cdp.send("Target.createTarget", { url: "about:blank" });
    this.hiddenSince = performance.now();
  }

  /** Takes a snapshot, and gives a function from a control's role and name to the server's ref for it. */
  async controls() {
    if (!this.actions.snapshot) return (_, name) => name.toLowerCase();
    const { text } = await this.actions.snapshot();
    return (role, name) => {
      const line = new RegExp(`^.*${role} " ?${name} ?".*$`, "m").exec(text)?.[0] ?? "";
      const ref = /\b(?:ref|uid)=(\w+)/.exec(line)?.[1];
      assert(ref, `the snapshot has no ${role} "${name}"`);
      return ref;
    };
  }

  observe(expression) {
    return this.#witness.evaluate(expression);
  }

  /** Fails unless the page comes to agree, soon. */
  async expect(expression, complaint) {
    await until(() => this.observe(expression), { timeout: 1000 }).catch(() => assert.fail(complaint));
  }

  get product() {
    return this.actions.browser.product;
  }

  stop() {
    return this.#parts.stop();
  }
}

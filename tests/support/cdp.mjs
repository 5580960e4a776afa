import { EventEmitter } from "node:events";

/** A CDP connection over Chromium's debugging pipe. Listeners get `(params, sessionId)`. */
export class Cdp extends EventEmitter {
  #input;
  #pending = new Map();
  #lastId = 0;
  #closed = false;

  constructor(input, output) {
    super();
    this.#input = input.on("error", () => this.#close());
    let partial = "";
    output.setEncoding("utf8").on("data", (text) => {
      const pieces = text.split("\0");
      pieces[0] = partial + pieces[0];
      partial = pieces.pop();
      for (const piece of pieces) this.#receive(JSON.parse(piece));
    });
    output.on("error", () => this.#close()).on("close", () => this.#close());
  }

  send(method, params = {}, sessionId = undefined) {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw new Error(`${method}: the browser is gone`);
      const id = ++this.#lastId;
      this.#pending.set(id, { method, sessionId, resolve, reject });
      this.#input.write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    });
  }

  /** Attaches to the first target that `matches`, or gives undefined if there is none. */
  async attach(matches) {
    const target = (await this.send("Target.getTargets")).targetInfos.find(matches);
    if (!target) return undefined;
    const { sessionId } = await this.send("Target.attachToTarget", { targetId: target.targetId, flatten: true });
    const send = (method, params) => this.send(method, params, sessionId);
    return {
      ...target,
      sessionId,
      send,
      detach: () => this.send("Target.detachFromTarget", { sessionId }),
      async evaluate(expression) {
        const reply = await send("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true });
        if (reply.exceptionDetails) throw new Error(reply.result.description ?? reply.exceptionDetails.text);
        return reply.result.value;
      },
    };
  }

  #receive({ id, method, params, sessionId, result, error }) {
    if (method === "Target.detachedFromTarget") this.#abandon((call) => call.sessionId === params.sessionId);
    if (method) this.emit(method, params, sessionId);
    const call = this.#pending.get(id);
    this.#pending.delete(id);
    if (error) call?.reject(new Error(`${call.method}: ${error.message}`));
    else call?.resolve(result);
  }

  #close() {
    this.#closed = true;
    this.#abandon(() => true);
  }

  #abandon(matches) {
    for (const [id, call] of this.#pending) {
      if (!matches(call)) continue;
      this.#pending.delete(id);
      call.reject(new Error(`${call.method}: the target is gone`));
    }
  }
}

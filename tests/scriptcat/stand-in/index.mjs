// A ScriptCat without a browser: as strict as the real one, and with its habits. It dials only when told to.
import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import WebSocket from "ws";
import { until } from "../../support/until.mjs";
import { derive, mac, unwrap } from "./crypto.mjs";
import { failure, Library } from "./library.mjs";
import { decode, INSTANCE_INPUTS, LEGACY_INPUTS } from "./schema.mjs";

export class StandIn {
  library = new Library();
  /** "Ask each time", or else "Allow directly". */
  asks = true;
  /** Every frame from the daemon, and those that closed the socket. */
  frames = [];
  fatal = [];
  /** Approvals by request ID, oldest first. */
  pending = new Map();
  /** The ID of every request that has had a prompt. */
  asked = [];
  /** Hooks: before a request is handled, and between the daemon's proof and the capabilities. */
  beforeRequest;
  beforeCapabilities;
  key;
  socket;

  /** With a `name`, it speaks the instance dialect. */
  constructor(daemon, { name, instanceId = name && randomBytes(16).toString("hex"), key } = {}) {
    Object.assign(this, { daemon, name, instanceId, key });
  }

  /** Gives `{ admitted: true }`, or `{ closed, error? }` with the close code. Earlier sockets stay open. */
  async dial({ code } = {}) {
    const port = this.daemon.address.split(":")[1];
    const options = { origin: `chrome-extension://${"a".repeat(32)}`, headers: { host: `localhost:${port}` } };
    const socket = new WebSocket(`ws://${this.daemon.address}/`, options);
    const inputs = this.name ? INSTANCE_INPUTS : LEGACY_INPUTS;
    const shake = { mode: code ? "pairing" : "session", instanceId: this.instanceId, code, inputs };
    const outcome = new Promise((resolve) => {
      shake.admit = () => resolve({ admitted: true });
      socket.on("close", (closed) => {
        // The real one voids its approvals when it loses a socket, though not when it swaps one.
        if (this.socket === socket) this.pending.clear();
        resolve({ closed, ...(shake.error && { error: shake.error }) });
      });
    });
    socket.on("error", () => {});
    socket.on("message", (data, isBinary) => {
      const frame = isBinary ? undefined : decode(data, inputs);
      this.frames.push(frame);
      if (frame && (shake.proved ? this.#receive(socket, shake, frame) : this.#prove(socket, shake, frame))) return;
      this.fatal.push(String(data).slice(0, 300));
      socket.close();
    });
    return outcome;
  }

  /** What a restart of its service worker does. */
  async swap({ overlap = false } = {}) {
    const old = this.socket;
    this.socket = undefined;
    if (!overlap) old.close();
    const outcome = await this.dial();
    old.close();
    return outcome;
  }

  /** With no code, as on a fatal frame; with 1001, as when the browser quits. */
  async hangUp(code) {
    if (this.socket?.readyState !== WebSocket.OPEN) return;
    this.socket.close(code);
    await once(this.socket, "close");
  }

  send(frame, socket = this.socket) {
    socket?.send(JSON.stringify({ jsonrpc: "2.0", ...frame }));
  }

  /** The oldest approval, once there is one. */
  prompt() {
    return until(() => this.pending.values().next().value, { what: "a prompt in ScriptCat" });
  }

  requests(method) {
    return this.frames.filter((frame) => frame?.method === method);
  }

  cancels(id) {
    return this.requests("$/cancelRequest").filter(({ params }) => params.id === id).length;
  }

  #prove(socket, shake, { id, method, params }) {
    const key = shake.code ? derive(shake.code, "mac") : this.key;
    if (method === "$session.authenticate") {
      Object.assign(shake, { nonceD: params.nonceD, nonceE: randomBytes(32).toString("hex") });
      const peer = this.name && { kind: "scriptcat", instanceId: this.instanceId };
      this.send({ id, result: { mode: shake.mode, nonceE: shake.nonceE, hmac: mac(key, "ext", shake), peer } }, socket);
      return /^[\da-f]{64}$/.test(params.nonceD);
    }
    if (method !== "$session.authenticated" || params.hmac !== mac(key, "daemon", shake)) return false;
    shake.key = shake.code ? unwrap(derive(shake.code, "enc"), params.key) : key;
    shake.proved = true;
    this.socket = socket;
    if (!this.name) this.key = shake.key;
    this.beforeCapabilities?.();
    return true;
  }

  #receive(socket, shake, { id, method, params, error }) {
    if (method === "$session.hello") {
      const peer = this.name && {
        name: this.name,
        product: "Chrome",
        productVersion: "140",
        extensionVersion: "1.6.0",
      };
      const capabilities = { schemaVersion: "1.0.0", methods: Object.keys(shake.inputs), peer };
      shake.request = randomUUID();
      this.send({ id: shake.request, method: "$session.capabilities", params: capabilities }, socket);
    } else if (!method && id === shake.request) {
      shake.error = error?.data.code;
      if (error) return true;
      this.key = shake.key;
      shake.admit();
    } else if (method === "$session.ping") this.send({ id, result: {} }, socket);
    else if (method === "$/cancelRequest") this.pending.delete(params.id);
    else if (method?.startsWith("scripts.")) this.#handle(id, method, params.input, method in shake.inputs);
    return true;
  }

  async #handle(id, method, input, known) {
    const respond = (work) => {
      this.pending.delete(id);
      try {
        this.send({ id, result: work() });
      } catch (error) {
        this.fail(id, error);
      }
    };
    try {
      if (!known) throw failure("INTERNAL_ERROR", "internal error");
      if ((await this.beforeRequest?.({ id, method })) === "lose") return;
      const result = await this.library.handle(method, input);
      if (typeof result !== "function") return respond(() => result);
      if (!this.asks) return respond(result);
      const decide = (work) => () => this.pending.has(id) && respond(work);
      const reject = () => {
        throw failure("USER_REJECTED", "rejected");
      };
      this.asked.push(id);
      this.pending.set(id, { id, method, input, approve: decide(result), reject: decide(reject) });
    } catch (error) {
      this.fail(id, error);
    }
  }

  fail(id, { code = "INTERNAL_ERROR", message }) {
    this.send({ id, error: { code: -32000, message, data: { code, operationId: randomUUID() } } });
  }
}

// A stand-in for the daemon, written from docs/protocol.md, to test the extension alone.
import assert from "node:assert/strict";
import { createCipheriv, createHmac, hkdfSync, randomBytes } from "node:crypto";
import { on, once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { WebSocketServer } from "ws";
import { repository, run, temporaryDirectory, until } from "../support/stack.mjs";

export const CODE = "7KQ2M9XD";
const derive = (purpose) =>
  Buffer.from(hkdfSync("sha256", CODE, "sctl-browser-v1/pair-salt", `sctl-browser-v1/${purpose}`, 32));
const mac = (key, text) => createHmac("sha256", key).update(`sctl-browser-v1/${text}`).digest("hex");

/** Builds the extension as a copy that no daemon keeps. */
async function buildExtension() {
  const folder = temporaryDirectory("extension");
  const { status, stderr } = await run(process.execPath, [join(repository, "extension/build.mjs"), folder]);
  assert.equal(status, 0, stderr);
  return folder;
}

export class StandIn {
  /** What the extension sent after the handshake, other than outcomes. */
  messages = [];
  /** How the next handshakes go: `accept`, `impostor`, or a function that is given the socket. */
  behaviour = "accept";
  connections = 0;
  #key = randomBytes(32);
  #pending = new Map();
  #lastId = 0;
  #server = createServer((_, response) => response.writeHead(426).end());
  #sockets = new WebSocketServer({ server: this.#server, maxPayload: 64 * 2 ** 20 });

  static async start() {
    const daemon = new StandIn();
    daemon.#sockets.on("connection", (socket) => daemon.#greet(socket).catch(() => socket.terminate()));
    await daemon.listen();
    daemon.folder = await buildExtension();
    const bundle = join(daemon.folder, "sctl-bundle.json");
    daemon.digest = JSON.parse(readFileSync(bundle)).digest;
    writeFileSync(bundle, JSON.stringify({ digest: daemon.digest, address: `127.0.0.1:${daemon.port}` }));
    return daemon;
  }

  async listen() {
    await once(this.#server.listen(this.port ?? 0, "127.0.0.1"), "listening");
    this.port = this.#server.address().port;
  }

  async pair() {
    const file = join(this.folder, "pairing.json");
    writeFileSync(file, JSON.stringify({ code: CODE }));
    await this.online();
    rmSync(file);
  }

  online = () => until(() => this.socket, { what: "the extension to connect" });

  /** Sends commands in one frame, and gives a promise of each outcome. */
  batch(commands) {
    const numbered = commands.map((command) => ({ id: ++this.#lastId, ...command }));
    this.socket.send(JSON.stringify(numbered));
    return numbered.map(({ id }) => new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject })));
  }

  call = (call, ...args) => this.batch([{ call, args }])[0];
  send = (tabId, method, params = {}) => this.batch([{ tabId, method, params }])[0];
  heard = (matches) => until(() => this.messages.find(matches), { what: String(matches) });

  setState(state) {
    this.socket.send(JSON.stringify([{ state: { name: "work", paused: false, waiting: 0, prompt: null, ...state } }]));
  }

  hangUp() {
    for (const socket of this.#sockets.clients) socket.terminate();
    this.socket = undefined;
  }

  async stop() {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.hangUp();
    this.#server.closeAllConnections();
    await closed;
  }

  async #greet(socket) {
    this.connections++;
    const frames = on(socket, "message", { close: ["close"] });
    const read = async () => JSON.parse((await frames.next()).value[0]);
    const send = (frame) => socket.send(JSON.stringify({ jsonrpc: "2.0", ...frame }));

    const nonceD = randomBytes(32).toString("hex");
    send({ id: "1", method: "$session.authenticate", params: { nonceD } });
    const { mode, nonceE, hmac, peer } = (await read()).result;
    if (typeof this.behaviour === "function") return this.behaviour(socket);
    const [key, label] = mode === "pairing" ? [derive("pair-mac"), "pair-"] : [this.#key, ""];
    if (hmac !== mac(key, `${label}ext${peer.instanceId}${nonceD}${nonceE}`)) return socket.close(1008);

    const impostor = this.behaviour === "impostor";
    const proof = mac(impostor ? "a guess" : key, `${label}daemon${peer.instanceId}${nonceE}${nonceD}`);
    send({
      method: "$session.authenticated",
      params: { hmac: proof, key: mode === "pairing" ? this.#wrappedKey() : undefined },
    });
    send({ method: "$session.hello", params: { daemonVersion: "0.0.0" } });
    if (impostor) {
      send({ id: "capabilities", result: {} });
      return socket.send(JSON.stringify([{ id: 1, call: "tabs.create", args: [{ url: "about:blank#impostor" }] }]));
    }
    const { id, params } = await read();
    this.capabilities = params;
    await this.accepted;
    send({ id, result: {} });
    this.socket = socket;
    for await (const [frame] of frames) this.#receive(JSON.parse(frame));
    if (this.socket === socket) this.socket = undefined;
  }

  #wrappedKey() {
    const iv = randomBytes(12);
    const cipher = createCipheriv("aes-256-gcm", derive("pair-enc"), iv);
    const sealed = Buffer.concat([cipher.update(this.#key), cipher.final(), cipher.getAuthTag()]);
    return { ciphertext: sealed.toString("base64"), iv: iv.toString("base64") };
  }

  #receive(message) {
    const call = this.#pending.get(message.id);
    if (!call) this.messages.push(message);
    else if ("error" in message) call.reject(new Error(message.error));
    else call.resolve(message.result);
  }
}

// The control channel spoken by hand, as an agent with a shell could.
import { createHmac, randomBytes } from "node:crypto";
import { on } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import WebSocket from "ws";

export const readToken = (daemon) => readFileSync(join(daemon.dataDir, "control.token"), "utf8");

export async function connectControl(daemon, client = "test-client") {
  const socket = new WebSocket(`ws://${daemon.address}/control`).on("error", () => {});
  const messages = on(socket, "message", { close: ["close"] });
  const send = (message) => socket.send(JSON.stringify(message));
  /** Undefined once the daemon has hung up. */
  async function next() {
    const { value } = await messages.next();
    return value && JSON.parse(value[0]);
  }

  const challenge = await next();
  const nonce = randomBytes(32).toString("hex");
  const mac = createHmac("sha256", Buffer.from(readToken(daemon), "hex"));
  const hmac = mac.update(`sctl-control-v1/client${challenge.nonce}${nonce}`).digest("hex");
  send({ nonce, hmac, interface: "cli", session: "by-hand", client });
  await next();

  return {
    send,
    next,
    close: () => socket.close(),
    /** `{ Ok }` or `{ Err }`. */
    async call(operation, args) {
      send({ call: { id: 1, call: { operation, arguments: args, client }, current: [] } });
      for (;;) {
        const { done } = await next();
        if (done) return done.result;
      }
    },
  };
}

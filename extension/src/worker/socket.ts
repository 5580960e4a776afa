import type { Message } from "../protocol.ts";

const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
/** A frame costs more than the event in it, so events that keep coming at over one a millisecond share frames. */
const FLOOD_EVENTS = 100;
const HOLD_MS = 4;
const LONGEST_HELD = 64 * 1024;

/** How a connection ended. */
export class Closed extends Error {
  constructor(
    readonly code: number,
    readonly reason: string,
  ) {
    super(`The connection closed with ${code}`);
  }
}

/** A WebSocket of JSON frames: read one at a time during the handshake, then handed to a listener. */
export class Socket {
  readonly closed: Promise<Closed>;
  readonly #socket: WebSocket;
  readonly #end: (closed: Closed) => void;
  readonly #unread: string[] = [];
  #arrived = (): void => {};
  /** Events that wait to share a frame, one on each line. */
  #held = "";
  /** Rises with each event, and falls by one each millisecond. */
  #backlog = 0;
  #lastEvent = 0;

  constructor(address: string) {
    const { promise, resolve } = Promise.withResolvers<Closed>();
    this.closed = promise;
    this.#end = resolve;
    this.#socket = new WebSocket(`ws://${address}/`);
    this.#socket.onclose = ({ code, reason }) => resolve(new Closed(code, reason));
    this.#socket.onmessage = ({ data }: MessageEvent<string>) => {
      this.#unread.push(data);
      this.#arrived();
    };
  }

  /** The next frame. Throws `Closed` if there will be none. */
  async read<Frame>(): Promise<Frame> {
    if (this.#unread.length === 0) {
      const arrival = new Promise<void>((resolve) => {
        this.#arrived = resolve;
      });
      await Promise.race([arrival, this.closed]);
    }
    const frame = this.#unread.shift();
    if (frame === undefined) throw await this.closed;
    return JSON.parse(frame);
  }

  listen<Frame>(listener: (frame: Frame) => void): void {
    this.#socket.onmessage = ({ data }: MessageEvent<string>) => listener(JSON.parse(data));
    for (const frame of this.#unread.splice(0)) listener(JSON.parse(frame));
  }

  /** Sends a message. A result that the daemon would hang up on becomes an error, and such an event is dropped. */
  send(message: Message | { jsonrpc: "2.0"; [member: string]: unknown }): void {
    if (this.#socket.readyState !== WebSocket.OPEN) return;
    const text = wellFormed(JSON.stringify(message));
    if (!("id" in message) && text.length < LONGEST_HELD && this.#isFlooded()) {
      this.#hold(text);
      return;
    }
    this.#flush();
    if (fits(text)) this.#socket.send(text);
    else if ("id" in message) this.#socket.send(JSON.stringify({ id: message.id, error: "The result is over 64 MiB" }));
  }

  #isFlooded(): boolean {
    const now = performance.now();
    this.#backlog = Math.min(Math.max(0, this.#backlog - (now - this.#lastEvent)) + 1, 2 * FLOOD_EVENTS);
    this.#lastEvent = now;
    return this.#backlog > FLOOD_EVENTS;
  }

  #hold(text: string): void {
    if (!this.#held) setTimeout(() => this.#flush(), HOLD_MS);
    this.#held = this.#held ? `${this.#held}\n${text}` : text;
    if (this.#held.length >= LONGEST_HELD) this.#flush();
  }

  #flush(): void {
    if (this.#held && this.#socket.readyState === WebSocket.OPEN) this.#socket.send(this.#held);
    this.#held = "";
  }

  /** Ends the connection now, without waiting for the other side to agree. */
  close(): void {
    this.#socket.onmessage = null;
    this.#socket.close();
    this.#end(new Closed(1000, ""));
  }
}

/** JSON.stringify writes lone surrogates, and no other surrogates, as escapes. Rust's strings cannot hold them. */
function wellFormed(json: string): string {
  if (!json.includes("\\ud")) return json;
  return json.replace(/\\(?:\\|ud[89a-f]..)/g, (sequence) => (sequence === "\\\\" ? sequence : "\ufffd"));
}

/** A UTF-16 unit takes one to three bytes, so only very long texts need measuring. */
function fits(text: string): boolean {
  if (text.length * 3 <= MAX_MESSAGE_BYTES) return true;
  return text.length <= MAX_MESSAGE_BYTES && new TextEncoder().encode(text).length <= MAX_MESSAGE_BYTES;
}

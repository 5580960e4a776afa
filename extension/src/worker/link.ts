// Finds the daemon, pairs with it, and keeps the connection up.
import type { Command, Message } from "../protocol.ts";
import type { LinkStatus, Status } from "../status.ts";
import { type Abilities, authenticate, type Credential, Declined, introduce } from "./handshake.ts";
import { DEFAULT_ADDRESS, keeperAddress, offeredCode, type Settings, saveSettings } from "./settings.ts";
import { Closed, Socket } from "./socket.ts";

/** Set by build.mjs. */
declare const BUILD_DIGEST: string;

const POLL_MS = 400;
const PROBE_TIMEOUT_MS = 3000;
const UPGRADE_REQUIRED = 426;
const CLOSE_REJECTED = 1008;
const CLOSE_NOT_NOW = 1013;
const LONGEST_HOLD_MS = { rejected: 60_000, stranger: 30_000, refused: 5000 };

const WRONG_CODE = "That code is wrong or has expired. Check it, or get a new one from the sctl app or “sctl connect”.";
const NO_DAEMON =
  "The code could not be checked, because sctl did not answer. Start sctl, check the address under Connection, and try again.";

export type Handlers = {
  abilities: Abilities;
  /** What a new connection must hear before any reply. */
  missed(): Promise<Message[]>;
  command(command: Command, socket: Socket): void;
  /** The connection has ended. The next one waits for this. */
  lost(): Promise<void>;
  changed(): void;
};

export class Link {
  readonly #settings: Settings;
  readonly #handlers: Handlers;
  #status: LinkStatus = { kind: "starting" };
  #keeper: string | undefined;
  #socket: Socket | undefined;
  #online = false;
  #typedCode: string | undefined;
  #codeError: string | undefined;
  /** An offered code that the daemon refused. */
  #spentCode: string | undefined;
  #keyRejected = false;
  /** Chrome slows every WebSocket of a process down after failed ones, so failures are not retried at full rate. */
  #hold = { until: 0, length: 0 };
  #wake = (): void => {};

  constructor(settings: Settings, handlers: Handlers) {
    this.#settings = settings;
    this.#handlers = handlers;
  }

  get status(): Omit<Status, "asking"> {
    const { instanceId, name, key } = this.#settings;
    return {
      link: this.#status,
      instanceId,
      name,
      address: this.#address,
      defaultAddress: this.#keeper ?? DEFAULT_ADDRESS,
      paired: key !== undefined && !this.#keyRejected,
      checkingCode: this.#typedCode !== undefined,
      codeError: this.#codeError,
    };
  }

  async run(): Promise<never> {
    for (;;) {
      const woken = Promise.withResolvers<void>();
      this.#wake = woken.resolve;
      await this.#step();
      setTimeout(woken.resolve, POLL_MS);
      await woken.promise;
    }
  }

  /** Tells the daemon something, if it is there. */
  tell(message: Message): void {
    if (this.#online) this.#socket?.send(message);
  }

  enterCode(code: string): void {
    if (this.#online) return;
    this.#typedCode = code;
    this.#codeError = undefined;
    this.#startOver();
  }

  async setAddress(address: string): Promise<void> {
    await saveSettings(this.#settings, { address });
    this.#keyRejected = false;
    this.#status = { kind: "starting" };
    this.#startOver();
  }

  get #address(): string {
    return this.#settings.address || this.#keeper || DEFAULT_ADDRESS;
  }

  async #step(): Promise<void> {
    this.#keeper = await keeperAddress();
    const address = this.#address;
    const found = await probe(address);
    if (address !== this.#address) return;
    if (found !== "listening") {
      // The daemon that comes next may be another one.
      this.#hold = { until: 0, length: 0 };
      this.#keyRejected = false;
      if (this.#typedCode) this.#codeChecked(NO_DAEMON);
      return this.#report({ kind: found });
    }
    const credential = await this.#credential();
    if (credential) await this.#connect(address, credential);
    else if (!this.status.paired && Date.now() >= this.#hold.until) this.#report({ kind: "unpaired" });
  }

  /** A working key comes before an offered code, so that a paired browser leaves a pairing window to others. */
  async #credential(): Promise<Credential | undefined> {
    const code = this.status.paired ? undefined : await offeredCode();
    if (this.#typedCode) return { code: this.#typedCode, offered: false };
    const held = Date.now() < this.#hold.until;
    if (code && code !== this.#spentCode && (!held || this.#status.kind === "rejected")) return { code, offered: true };
    const { key } = this.#settings;
    return key && !held ? { key } : undefined;
  }

  async #connect(address: string, credential: Credential): Promise<void> {
    const socket = new Socket(address);
    this.#socket = socket;
    let heartbeat: number | undefined;
    try {
      const key = await authenticate(socket, this.#settings.instanceId, credential);
      heartbeat = setInterval(() => socket.send({ event: "alive" }), 20_000);
      const offered = "code" in credential && credential.offered;
      if (offered) this.#report({ kind: "offered" });
      const digest = this.#keeper === address ? BUILD_DIGEST : undefined;
      await introduce(socket, { ...this.#handlers.abilities, digest, offered });
      // Saved before any command is read: the first may be to reload.
      if (key !== this.#settings.key) await saveSettings(this.#settings, { key });
      await this.#serve(socket);
    } catch (error) {
      if (this.#socket === socket) this.#failed(credential, error, heartbeat !== undefined);
    } finally {
      clearInterval(heartbeat);
      socket.close();
    }
  }

  async #serve(socket: Socket): Promise<void> {
    for (const message of await this.#handlers.missed()) socket.send(message);
    this.#online = true;
    this.#keyRejected = false;
    this.#hold = { until: 0, length: 0 };
    this.#codeChecked(undefined);
    this.#report({ kind: "connected", paused: false, waiting: 0 });
    socket.listen<Command[]>((commands) => {
      for (const command of commands) {
        this.#handlers.command(command, socket);
        if (!("state" in command)) continue;
        const { name, paused, waiting } = command.state;
        if (name !== this.#settings.name) saveSettings(this.#settings, { name });
        this.#report({ kind: "connected", paused, waiting });
      }
    });
    await socket.closed;
    this.#online = false;
    this.#report({ kind: "starting" });
    await this.#handlers.lost();
  }

  #failed(credential: Credential, error: unknown, authenticated: boolean): void {
    const rejected = error instanceof Closed && error.code === CLOSE_REJECTED;
    const reason = reasonForPerson(error);
    const typed = "code" in credential && !credential.offered;
    if (typed) this.#codeChecked(rejected ? WRONG_CODE : (reason ?? NO_DAEMON));
    else if (rejected && "code" in credential) this.#spentCode = credential.code;

    if (rejected && "key" in credential) {
      this.#keyRejected = true;
      this.#holdOff({ kind: "rejected" });
    } else if (!typed && !rejected && (reason || !authenticated)) {
      this.#holdOff(reason ? { kind: "refused", reason } : { kind: "stranger" });
    } else {
      this.#report({ kind: this.#keyRejected ? "rejected" : this.#settings.key ? "starting" : "unpaired" });
    }
  }

  #holdOff(status: LinkStatus & { kind: keyof typeof LONGEST_HOLD_MS }): void {
    // A daemon that is just stopping looks like a stranger once.
    const doubtful = status.kind === "stranger" && this.#hold.length === 0;
    const length = Math.min(this.#hold.length * 2 || POLL_MS, LONGEST_HOLD_MS[status.kind]);
    this.#hold = { until: Date.now() + length, length };
    if (!doubtful) this.#report(status);
  }

  #codeChecked(error: string | undefined): void {
    this.#typedCode = undefined;
    this.#codeError = error;
  }

  #startOver(): void {
    this.#hold = { until: 0, length: 0 };
    this.#socket?.close();
    this.#socket = undefined;
    this.#wake();
    this.#handlers.changed();
  }

  #report(status: LinkStatus): void {
    this.#status = status;
    this.#handlers.changed();
  }
}

function reasonForPerson(error: unknown): string | undefined {
  if (error instanceof Declined) return error.message;
  return error instanceof Closed && error.code === CLOSE_NOT_NOW ? error.reason : undefined;
}

/** A failed request, unlike a failed WebSocket, is neither throttled nor put in the extension's error log. */
async function probe(address: string): Promise<"listening" | "stranger" | "unreachable"> {
  const request = { method: "HEAD", mode: "no-cors", credentials: "omit", cache: "no-store" } as const;
  try {
    const response = await fetch(`http://${address}/`, { ...request, signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) });
    // The status is hidden where the person has limited this extension's site access.
    return response.status === UPGRADE_REQUIRED || response.type === "opaque" ? "listening" : "stranger";
  } catch {
    return "unreachable";
  }
}

// The tabs that the debugger is on.
import type { CdpCommand, Message } from "../protocol.ts";
import { isOwnPage, OWN_PAGE_REFUSAL } from "./own-pages.ts";
import { trimBody, trimEvent } from "./trim.ts";

const IDLE_MS = 10 * 60_000;

/** The commands that load their `url`. */
const LOADING = new Set(["Page.navigate", "Target.createTarget", "Network.loadNetworkResource"]);

export class Debuggees {
  /** To a script on the CDP endpoint, which gets events whole and keeps its tabs however idle. */
  lent = false;
  readonly #tell: (message: Message) => void;
  /** When each attached tab last got a command. */
  readonly #lastUsed = new Map<number, number>();
  /** Attachments under way. The tab's later commands line up behind them. */
  readonly #attaching = new Map<number, Promise<unknown>>();

  constructor(tell: (message: Message) => void) {
    this.#tell = tell;
    chrome.debugger.onEvent.addListener(({ tabId, sessionId }, method, params = {}) => {
      if (tabId !== undefined && this.has(tabId) && (this.lent || trimEvent(method, params)))
        tell({ tabId, sessionId, method, params });
    });
    chrome.debugger.onDetach.addListener(({ tabId }, reason) => {
      if (tabId !== undefined && this.#lastUsed.delete(tabId)) tell({ event: "detached", tabId, reason });
    });
    chrome.tabs.onUpdated.addListener((tabId, { url }) => {
      if (isOwnPage(url)) this.#abandon(tabId, "own_page");
    });
  }

  has(tabId: number): boolean {
    return this.#lastUsed.has(tabId);
  }

  get any(): boolean {
    return this.#lastUsed.size > 0;
  }

  attach(tabId: number): Promise<void> {
    const attached = this.#inTurn(tabId, () => this.#attach(tabId));
    const settled = Promise.allSettled([attached]);
    this.#attaching.set(tabId, settled);
    settled.then(() => this.#attaching.get(tabId) === settled && this.#attaching.delete(tabId));
    return attached;
  }

  send({ tabId, sessionId, method, params: given }: CdpCommand): Promise<unknown> {
    const { cutAt, ...params } = given ?? {};
    return this.#inTurn(tabId, () => {
      if (!this.has(tabId)) throw new Error(`Debugger is not attached to the tab with id: ${tabId}.`);
      if (LOADING.has(method) && isOwnPage(params.url)) throw new Error(OWN_PAGE_REFUSAL);
      this.#lastUsed.set(tabId, Date.now());
      const result = chrome.debugger.sendCommand({ tabId, sessionId: sessionId ?? undefined }, method, params);
      return typeof cutAt === "number" ? result.then((whole) => trimBody(whole ?? {}, cutAt)) : result;
    });
  }

  detach(tabId: number): Promise<void> {
    return this.#inTurn(tabId, () => {
      this.#lastUsed.delete(tabId);
      // No later debugger could answer a dialog left open, and it would block every attachment. Chrome handles this
      // command without the page, before the detach, and refuses it where there is no dialog.
      chrome.debugger.sendCommand({ tabId }, "Page.handleJavaScriptDialog", { accept: false }).catch(() => {});
      return chrome.debugger.detach({ tabId });
    });
  }

  /** Asks Chrome which tabs are attached, so it also frees those that an earlier worker left behind. */
  async releaseAll(): Promise<void> {
    this.lent = false;
    await Promise.all(this.#attaching.values());
    const targets = await chrome.debugger.getTargets();
    const attached = targets.flatMap(({ attached, tabId }) => (attached && tabId !== undefined ? [tabId] : []));
    // Tabs under DevTools or another extension are listed too. Chrome refuses us those.
    await Promise.allSettled([...new Set([...attached, ...this.#lastUsed.keys()])].map((tabId) => this.detach(tabId)));
  }

  releaseIdle(): void {
    if (this.lent) return;
    for (const [tabId, lastUsed] of this.#lastUsed) {
      if (Date.now() - lastUsed >= IDLE_MS) this.#abandon(tabId, "idle");
    }
  }

  async #attach(tabId: number): Promise<void> {
    await chrome.debugger.attach({ tabId }, "1.3");
    this.#lastUsed.set(tabId, Date.now());
    // Checked once attached, and before any command, so that no navigation can slip in between.
    const [{ url, pendingUrl }, visited] = await Promise.all([chrome.tabs.get(tabId), visitedUrls(tabId)]);
    if (isOwnPage(url) || isOwnPage(pendingUrl)) {
      this.#lastUsed.delete(tabId);
      await chrome.debugger.detach({ tabId });
      throw new Error(OWN_PAGE_REFUSAL);
    }
    // Going back would reach such a page, and Chrome tells us only once it has loaded.
    if (visited.some(isOwnPage)) await chrome.debugger.sendCommand({ tabId }, "Page.resetNavigationHistory");
  }

  #abandon(tabId: number, reason: string): void {
    if (!this.#lastUsed.delete(tabId)) return;
    this.detach(tabId).catch(() => {});
    this.#tell({ event: "detached", tabId, reason });
  }

  #inTurn<T>(tabId: number, start: () => Promise<T>): Promise<T> {
    return this.#attaching.get(tabId)?.then(start) ?? start();
  }
}

/** Chrome answers this without the page, so also for one that hangs. It refuses between two documents. */
async function visitedUrls(tabId: number): Promise<string[]> {
  const history = await chrome.debugger.sendCommand({ tabId }, "Page.getNavigationHistory").catch(() => undefined);
  return (history as { entries: { url: string }[] } | undefined)?.entries.map(({ url }) => url) ?? [];
}

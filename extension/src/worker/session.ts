// What lasts as long as the browser runs, and so outlives both this worker and the daemon.
import type { Message } from "../protocol.ts";

type Opening = { tabId: number; openerTabId: number; at: number; closed?: boolean };
type Stored = { startedAt: number; openings: Opening[] };

const RELOADS_WITHIN_MS = 30_000;

export class BrowserSession {
  readonly #stored = load();

  /** Chrome's tab IDs are unique only while this stays the same. */
  async startedAt(): Promise<number> {
    return (await this.#stored).startedAt;
  }

  opened(tabId: number, openerTabId: number): Promise<void> {
    const opening = { tabId, openerTabId, at: Date.now() };
    return this.#change((openings) => [...openings, opening]);
  }

  /** A closed tab is remembered for as long as it links an open one to its opener. */
  closed(tabId: number): Promise<void> {
    return this.#change((openings) => {
      if (!openings.some((opening) => opening.tabId === tabId)) return undefined;
      const linking = new Set<number>();
      const newestFirst = openings.toReversed().filter((opening) => {
        opening.closed ||= opening.tabId === tabId;
        return (!opening.closed || linking.has(opening.tabId)) && linking.add(opening.openerTabId);
      });
      return newestFirst.reverse();
    });
  }

  /** Which tab opened which, for a daemon that was not there to hear it. */
  async retell(): Promise<Message[]> {
    const { openings } = await this.#stored;
    const now = Date.now();
    return [
      ...openings.map(
        ({ tabId, openerTabId, at }): Message => ({ event: "tabOpened", tabId, openerTabId, ago: now - at }),
      ),
      ...openings.filter(({ closed }) => closed).map(({ tabId }): Message => ({ event: "tabRemoved", tabId })),
    ];
  }

  /** Reloading empties the session's storage, so its content goes by way of the disk. */
  async reloadExtension(): Promise<void> {
    await chrome.storage.local.set({ carried: { ...(await this.#stored), until: Date.now() + RELOADS_WITHIN_MS } });
    chrome.runtime.reload();
  }

  async #change(change: (openings: Opening[]) => Opening[] | undefined): Promise<void> {
    const stored = await this.#stored;
    const openings = change(stored.openings);
    if (!openings) return;
    stored.openings = openings;
    await chrome.storage.session.set({ openings });
  }
}

async function load(): Promise<Stored> {
  const [kept, { carried }] = await Promise.all([
    chrome.storage.session.get<Partial<Stored>>(),
    chrome.storage.local.get<{ carried?: Stored & { until: number } }>("carried"),
  ]);
  const { startedAt = Date.now(), openings = [] } = carried && Date.now() < carried.until ? carried : kept;
  await chrome.storage.session.set({ startedAt, openings });
  if (carried) await chrome.storage.local.remove("carried");
  return { startedAt, openings };
}

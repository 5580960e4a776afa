// What lasts as long as the browser runs, and so outlives both this worker and the daemon.
import type { Message } from "../protocol.ts";

type Opening = { tabId: number; openerTabId: number; at: number; closed?: boolean };
type Stored = { startedAt: number; openings: Opening[] };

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

  async #change(change: (openings: Opening[]) => Opening[] | undefined): Promise<void> {
    const stored = await this.#stored;
    const openings = change(stored.openings);
    if (!openings) return;
    stored.openings = openings;
    await chrome.storage.session.set({ openings });
  }
}

async function load(): Promise<Stored> {
  const { startedAt = Date.now(), openings = [] } = await chrome.storage.session.get<Partial<Stored>>();
  await chrome.storage.session.set({ startedAt });
  return { startedAt, openings };
}

// Carries out the daemon's commands, and tells it what happens in the browser.
import type { Command, Message } from "../protocol.ts";
import type { Debuggees } from "./debuggees.ts";
import { evictForeignFrames } from "./foreign-frames.ts";
import { isOwnPage, OWN_PAGE_REFUSAL } from "./own-pages.ts";
import type { Socket } from "./socket.ts";

type Call = (...args: never[]) => unknown;

export class Relay {
  readonly #debuggees: Debuggees;
  readonly #calls: Map<string, Call>;

  constructor(debuggees: Debuggees) {
    this.#debuggees = debuggees;
    const calls: Record<string, Call> = {
      "debugger.attach": ({ tabId }: { tabId: number }) => debuggees.attach(tabId),
      "debugger.detach": ({ tabId }: { tabId: number }) => debuggees.detach(tabId),
      "frames.evict": evictForeignFrames,
      "tabs.query": chrome.tabs.query,
      "tabs.get": chrome.tabs.get,
      "tabs.create": (properties: chrome.tabs.CreateProperties) => chrome.tabs.create(notOwnPage(properties)),
      "tabs.update": (tabId: number, properties: chrome.tabs.UpdateProperties) =>
        chrome.tabs.update(tabId, notOwnPage(properties)),
      "tabs.remove": chrome.tabs.remove,
      "windows.getAll": chrome.windows.getAll,
      "windows.get": chrome.windows.get,
      "windows.getLastFocused": chrome.windows.getLastFocused,
      "windows.update": chrome.windows.update,
      "extension.isAllowedFileSchemeAccess": chrome.extension.isAllowedFileSchemeAccess,
      "runtime.reload": chrome.runtime.reload,
    };
    this.#calls = new Map(Object.entries(calls).filter(([, call]) => call !== undefined));
  }

  get methods(): string[] {
    return [...this.#calls.keys()];
  }

  /** Starts a command at once. Its outcome goes to the connection that asked, never to a later one. */
  async run(command: Extract<Command, { id: number }>, socket: Socket): Promise<void> {
    const { id } = command;
    try {
      const result = await ("call" in command ? this.#call(command.call, command.args) : this.#debuggees.send(command));
      socket.send({ id, result: result ?? {} });
    } catch (error) {
      socket.send({ id, error: error instanceof Error ? error.message : String(error) });
    }
  }

  #call(name: string, args: unknown[] = []): unknown {
    const call = this.#calls.get(name);
    if (!call) throw new Error(`This browser has no ${name}`);
    return call(...(args as never[]));
  }
}

export function reportBrowserEvents(debuggees: Debuggees, tell: (message: Message) => void): void {
  chrome.tabs.onActivated.addListener(({ tabId, windowId }) => tell({ event: "tabActivated", tabId, windowId }));
  chrome.tabs.onRemoved.addListener((tabId) => tell({ event: "tabRemoved", tabId }));
  chrome.windows.onFocusChanged.addListener((windowId) => {
    if (windowId !== chrome.windows.WINDOW_ID_NONE) tell({ event: "windowFocused", windowId });
  });
  // A tab's openerTabId will not do: it names the tab that was in front, not a background tab that opened it.
  chrome.webNavigation.onCreatedNavigationTarget.addListener(({ tabId, sourceTabId }) => {
    if (debuggees.has(sourceTabId)) tell({ event: "tabOpened", tabId, openerTabId: sourceTabId });
  });

  const report = (item: chrome.downloads.DownloadItem | undefined): void => {
    if (item) tell({ event: "download", downloadId: item.id, url: item.url, filename: item.filename });
  };
  chrome.downloads.onCreated.addListener((item) => {
    if (debuggees.any && item.state === "in_progress") report(item);
  });
  chrome.downloads.onChanged.addListener(async ({ id, filename }) => {
    if (debuggees.any && filename) report((await chrome.downloads.search({ id }))[0]);
  });
}

function notOwnPage<Properties extends { url?: string }>(properties: Properties): Properties {
  if (isOwnPage(properties.url)) throw new Error(OWN_PAGE_REFUSAL);
  return properties;
}

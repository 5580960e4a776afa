import type { Message } from "../protocol.ts";
import type { Debuggees } from "./debuggees.ts";
import type { BrowserSession } from "./session.ts";

/** Tells the daemon what happens to tabs, windows and downloads. */
export function reportBrowserEvents(
  debuggees: Debuggees,
  session: BrowserSession,
  tell: (message: Message) => void,
): void {
  chrome.tabs.onActivated.addListener(({ tabId, windowId }) => tell({ event: "tabActivated", tabId, windowId }));
  chrome.tabs.onRemoved.addListener((tabId) => {
    session.closed(tabId);
    tell({ event: "tabRemoved", tabId });
  });
  chrome.tabs.onReplaced.addListener((tabId, formerTabId) => tell({ event: "tabReplaced", tabId, formerTabId }));
  chrome.windows.onFocusChanged.addListener((windowId) => {
    if (windowId !== chrome.windows.WINDOW_ID_NONE) tell({ event: "windowFocused", windowId });
  });
  // A tab's openerTabId will not do: it names the tab that was in front, not a background tab that opened it.
  chrome.webNavigation.onCreatedNavigationTarget.addListener(({ tabId, sourceTabId }) => {
    session.opened(tabId, sourceTabId);
    tell({ event: "tabOpened", tabId, openerTabId: sourceTabId });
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

// While a script is connected to the daemon's CDP endpoint, the daemon plays the browser for it, and must hear more.
import type { Message, News } from "../protocol.ts";
import type { Debuggees } from "./debuggees.ts";

type Listed = { id: string; tabId: number; url: string; title: string };
type Brands = { fullVersionList: { brand: string; version: string }[] };

export function reportWhileLent(debuggees: Debuggees, tell: (message: Message) => void): void {
  const report = (news: News): void => {
    if (debuggees.lent) tell({ event: "news", news });
  };
  const changed = (tab: chrome.tabs.Tab): void => {
    if (tab.id !== undefined && isAwake(tab)) report({ kind: "tabChanged", tabId: tab.id, ...looksOf(tab) });
  };
  chrome.tabs.onCreated.addListener(changed);
  chrome.tabs.onUpdated.addListener((_, __, tab) => changed(tab));
  chrome.tabs.onRemoved.addListener((tabId) => report({ kind: "tabGone", tabId }));
  chrome.tabs.onReplaced.addListener((_, tabId) => report({ kind: "tabGone", tabId }));
  chrome.webNavigation.onCreatedNavigationTarget.addListener(({ tabId, sourceTabId, url }) =>
    report({ kind: "tabSpawned", tabId, openerTabId: sourceTabId, url }),
  );
  chrome.webNavigation.onCommitted.addListener(({ tabId, url, transitionQualifiers }) =>
    report({ kind: "frameLoaded", tabId, url, fromHistory: transitionQualifiers.includes("forward_back") }),
  );
  chrome.downloads.onCreated.addListener(({ id, finalUrl }) => report({ kind: "downloadBegan", id, url: finalUrl }));
  chrome.downloads.onChanged.addListener(async ({ id, state }) => {
    if (!debuggees.lent || !state || state.current === "in_progress") return;
    for (const { url, filename, bytesReceived } of await chrome.downloads.search({ id })) {
      const path = state.current === "complete" ? filename : undefined;
      report({ kind: "downloadEnded", id, firstUrl: url, path, bytes: bytesReceived });
    }
  });
}

/** The tabs that are awake, with their target IDs. */
export async function listTargets(): Promise<Listed[]> {
  const [targets, tabs] = await Promise.all([chrome.debugger.getTargets(), chrome.tabs.query({})]);
  const awake = new Map(tabs.filter(isAwake).map((tab) => [tab.id, tab]));
  return targets.flatMap(({ id, tabId, type }) => {
    const tab = awake.get(tabId);
    return tab && tabId !== undefined && type === "page" ? [{ id, tabId, ...looksOf(tab) }] : [];
  });
}

/** The user agent itself gives only the major version. */
export async function describeBrowser(): Promise<{ product: string; userAgent: string }> {
  const data: { getHighEntropyValues(hints: string[]): Promise<Brands> } = Reflect.get(navigator, "userAgentData");
  const { fullVersionList } = await data.getHighEntropyValues(["fullVersionList"]);
  const version = fullVersionList.find(({ brand }) => brand === "Chromium")?.version;
  return { product: `Chrome/${version ?? "0.0.0.0"}`, userAgent: navigator.userAgent };
}

/** A tab that Chrome has put away has no page to answer. */
function isAwake({ discarded, status }: chrome.tabs.Tab): boolean {
  return !discarded && status !== "unloaded";
}

function looksOf({ url, pendingUrl, title = "" }: chrome.tabs.Tab): { url: string; title: string } {
  return { url: url || pendingUrl || "about:blank", title };
}

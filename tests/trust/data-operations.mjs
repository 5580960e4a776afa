// A call of every action of the domain tools, aimed at what the browser holds about one site.

/** In the extension's worker: notes the site at `url` everywhere, and gives the IDs. */
export const plant = (url) => `(async () => {
  const url = ${JSON.stringify(url)};
  const [bookmark, download, closing] = await Promise.all([
    chrome.bookmarks.create({ title: "marked", url }),
    chrome.downloads.download({ url }),
    chrome.tabs.create({ url, active: false }),
    chrome.readingList.addEntry({ title: "marked", url, hasBeenRead: false }),
    chrome.history.addUrl({ url }),
    chrome.cookies.set({ url, name: "session", value: url }),
    chrome.cookies.set({ url, name: "wide", value: url, domain: new URL(url).hostname.replace(/^[^.]+/, "") }),
  ]);
  while ((await chrome.tabs.get(closing.id)).status !== "complete");
  await chrome.tabs.remove(closing.id);
  const [{ tab }] = await chrome.sessions.getRecentlyClosed();
  return { bookmark: bookmark.id, download, closed: tab.sessionId };
})()`;

const actions = (tool, calls) => calls.map((args) => [tool, args]);
const confirm = true;

/** `refused` are BLOCKED by a blocked site, `unknown` cannot find its items, and `clean` run and say nothing of it. */
export function dataTools({ url = "http://a.test/", tabId, windowId, bookmark, download, closed }) {
  const domain = new URL(url).hostname;
  const tabIds = [tabId];
  return {
    refused: [
      ...actions("tabs_manage", [
        { action: "reload", tabIds },
        { action: "duplicate", tabId },
        { action: "windows-open", urls: [url] },
        { action: "windows-close", windowIds: [windowId] },
      ]),
      ...actions("reading_list", [
        { action: "add", url },
        { action: "mark-read", urls: [url] },
        { action: "rm", urls: [url], confirm },
      ]),
      ["bookmarks", { action: "add", url }],
      ...actions("history", [
        { action: "visits", url },
        { action: "rm", urls: [url], confirm },
        { action: "clear", confirm },
      ]),
      ...actions("browsing_data", [
        { action: "clear", types: ["cookies"], confirm },
        { action: "clear", types: ["cookies"], origins: [`http://sibling${domain.replace(/^[^.]+/, "")}`], confirm },
      ]),
      ["downloads", { action: "start", url }],
      ...actions("cookies", [
        { action: "list", url },
        { action: "get", url, name: "session" },
        { action: "set", url, name: "session", value: "x" },
        { action: "set", url, name: "session", value: "x", domain },
        { action: "rm", url, name: "session", confirm },
        { action: "clear", domain, confirm },
      ]),
    ],
    unknown: [
      ...actions("bookmarks", [
        { action: "edit", id: bookmark, title: "x" },
        { action: "move", ids: [bookmark], folder: "1" },
        { action: "remove", ids: [bookmark] },
      ]),
      ["recently_closed", { action: "restore", sessionId: closed }],
      ...actions("downloads", [
        ...["pause", "resume", "show"].map((action) => ({ action, id: download })),
        ...["cancel", "delete-file"].map((action) => ({ action, id: download, confirm })),
        { action: "erase", ids: [download], confirm },
      ]),
      ...actions("tab_groups", [
        { action: "add", groupId: 1, tabIds },
        { action: "edit", groupId: 1, title: "x" },
      ]),
      ...actions("extensions", [
        { action: "enable", id: "none" },
        { action: "disable", id: "none", confirm },
        { action: "uninstall", id: "none" },
      ]),
    ],
    clean: [
      ...actions("tabs_manage", [
        ...["move", "pin", "unpin", "mute", "unmute"].map((action) => ({ action, tabIds })),
        { action: "windows-focus", windowId },
        { action: "windows-state", windowId, state: "normal" },
      ]),
      ...actions("tab_groups", [{ action: "create", tabIds }, { action: "list" }, { action: "ungroup", tabIds }]),
      ...["reading_list", "recently_closed", "downloads", "cookies", "extensions"].map((tool) => [
        tool,
        { action: "list" },
      ]),
      ...actions("bookmarks", [
        { action: "list", folder: "2" },
        { action: "list", recursive: true },
        { action: "search", query: "marked" },
        { action: "mkdir", title: "New" },
      ]),
      ["history", { action: "search", limit: 1 }],
      ["history", { action: "search" }],
      ...actions("cookies", [
        { action: "list", domain },
        { action: "clear", all: true, confirm },
      ]),
    ],
  };
}

// The domain tools on a large profile, against Chrome's own time for the call. All three columns share one browser.
import assert from "node:assert/strict";
import { FOLDER_ID, SIZES, startLargeProfile } from "./large-profile.mjs";
import { Parts } from "./session.mjs";
import { runCli } from "./shell.mjs";

export const servers = [
  { id: "alone", label: "Chrome’s own time" },
  { id: "sctl", label: "sctl" },
  { id: "cli", label: "sctl CLI" },
];

export function opener(site) {
  const parts = new Parts();
  let started;
  return async ({ id }) => {
    started ??= startLargeProfile(site, parts.own);
    const stack = await started.catch((error) => parts.stop().then(() => Promise.reject(error)));
    return { ...stack, id, shared: true, product: stack.browser.product, stop: () => parts.stop() };
  };
}

const target = [
  { text: "under 20% or 3 ms more", limit: ({ alone }) => Math.max(alone * 1.2, alone + 3) },
  { text: "CLI under 10 ms more", server: "cli", limit: ({ oursIn, row }) => oursIn(row) + 10 },
];

/**
 * `chrome` is the bare call, or several side by side, timed inside the extension's worker. `holds` judges sctl's result. A call that needs a
 * tab's ID is given by `onTab`.
 */
const row = (id, label, { onTab, holds, reps = 15, ...call }) => ({
  id,
  label,
  reps,
  target,
  prepare:
    ({ id: server, worker, client, daemon }) =>
    async () => {
      const lastTab = "chrome.tabs.query({}).then((tabs) => tabs.at(-1).id)";
      const { chrome, tool, args = {}, cli } = onTab?.(await worker.evaluate(lastTab)) ?? call;
      if (server === "alone") {
        const calls = [chrome].flat().map((call) => `chrome.${call}`);
        const timing = `(async (start) => (await Promise.all([${calls}]), performance.now() - start))(performance.now())`;
        return { value: await worker.evaluate(timing) };
      }
      const start = performance.now();
      const reply = await (server === "cli"
        ? runCli(daemon, ["-o", "json", ...cli.split(" ")])
        : client.mcp.callTool({ name: tool, arguments: args }));
      const value = performance.now() - start;
      const text = reply.text ?? reply.content[0].text;
      assert(!reply.isError && holds(JSON.parse(text)), `unexpected result: ${text}`);
      return { value };
    },
});

const has = (field, count) => (result) => result[field].length === count;

export const rows = [
  row("tabs", "List 200 tabs, with their target IDs", {
    chrome: ["tabs.query({})", "debugger.getTargets()"],
    tool: "tabs_list",
    cli: "tabs list",
    holds: has("tabs", SIZES.tabs),
  }),
  row("windows", "List windows", {
    chrome: "windows.getAll({ populate: true })",
    tool: "windows_list",
    cli: "windows list",
    holds: ({ windows }) => windows[0].tabCount === SIZES.tabs,
  }),
  row("tabs-mute", "Mute a tab", {
    onTab: (tab) => ({
      chrome: `tabs.update(${tab}, { muted: true })`,
      tool: "tabs_manage",
      args: { action: "mute", tabIds: [tab] },
      cli: `tabs mute ${tab}`,
    }),
    holds: has("tabIds", 1),
  }),
  row("groups", "List groups, with their tab counts", {
    chrome: ["tabGroups.query({})", "tabs.query({})"],
    tool: "tab_groups",
    args: { action: "list" },
    cli: "groups list",
    holds: has("groups", SIZES.groups),
  }),
  row("bookmarks-list", "List a bookmark folder", {
    chrome: `bookmarks.getChildren("${FOLDER_ID}")`,
    tool: "bookmarks",
    args: { action: "list", folder: FOLDER_ID },
    cli: `bookmarks list --folder ${FOLDER_ID}`,
    holds: has("nodes", 100),
  }),
  row("cookies-site", "List one site’s cookies", {
    chrome: 'cookies.getAll({ url: "https://site-7.test/", partitionKey: {} })',
    tool: "cookies",
    args: { action: "list", url: "https://site-7.test/" },
    cli: "cookies list --url https://site-7.test/",
    holds: has("items", SIZES.cookies / 100),
  }),
  row("reading-list", "List the reading list", {
    chrome: "readingList.query({})",
    tool: "reading_list",
    args: { action: "list" },
    cli: "reading-list list",
    holds: has("entries", 100),
  }),
  row("downloads", "List downloads", {
    chrome: 'downloads.search({ orderBy: ["-startTime"], limit: 100 })',
    tool: "downloads",
    args: { action: "list" },
    cli: "downloads list",
    holds: has("items", 100),
  }),
  row("recent", "List recently closed tabs", {
    chrome: "sessions.getRecentlyClosed()",
    tool: "recently_closed",
    args: { action: "list" },
    cli: "recent list",
    holds: has("items", 25),
  }),
  row("extensions", "List extensions", {
    chrome: "management.getAll()",
    tool: "extensions",
    args: { action: "list" },
    cli: "extensions list",
    holds: ({ items }) => items.some(({ name }) => name === "sctl Browser"),
  }),
  row("browsing-data", "Clear one site’s local storage", {
    chrome: 'browsingData.remove({ origins: ["https://new.test"] }, { localStorage: true })',
    tool: "browsing_data",
    args: { action: "clear", types: ["localStorage"], origins: ["https://new.test"], confirm: true },
    cli: "browsing-data clear --types localStorage --origin https://new.test --yes",
    holds: has("types", 1),
  }),
  // These come last, because Chrome is slower for a while after them.
  row("bookmarks-add", "Add a bookmark", {
    chrome: 'bookmarks.create({ url: "https://new.test/", title: "New" })',
    tool: "bookmarks",
    args: { action: "add", url: "https://new.test/", title: "New" },
    cli: "bookmarks add https://new.test/ --title New",
    holds: ({ id }) => id,
  }),
  row("bookmarks-search", "Search 20,000 bookmarks", {
    chrome: 'bookmarks.search("orchid")',
    tool: "bookmarks",
    args: { action: "search", query: "orchid" },
    cli: "bookmarks search orchid",
    holds: has("nodes", 100),
  }),
  row("bookmarks-all", "List all 20,000", {
    chrome: "bookmarks.getTree()",
    tool: "bookmarks",
    args: { action: "list", recursive: true },
    cli: "bookmarks list --recursive",
    holds: ({ nodes }) => nodes.length > SIZES.bookmarks,
    reps: 3,
  }),
  row("history", "Search 50,000 history entries", {
    chrome: 'history.search({ text: "orchid", startTime: 0, maxResults: 100 })',
    tool: "history",
    args: { action: "search", text: "orchid" },
    cli: "history search orchid",
    holds: has("items", 100),
    reps: 6,
  }),
  row("cookies", "List 100 of 5,000 cookies", {
    chrome: "cookies.getAll({ partitionKey: {} })",
    tool: "cookies",
    args: { action: "list" },
    cli: "cookies list",
    holds: has("items", 100),
  }),
];

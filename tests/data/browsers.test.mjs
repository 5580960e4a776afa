// Extensions, and the domain tools with two browsers online.
import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { extensionUrl, inWorker, openPage, openPopup } from "../support/extension.mjs";
import { startBrowser, startPairedBrowser, temporaryDirectory, until } from "../support/stack.mjs";
import { ABSENT, cases, sharedStack, UNTRUSTED } from "./cases.mjs";

const sample = temporaryDirectory("sample");
writeFileSync(join(sample, "manifest.json"), JSON.stringify({ manifest_version: 3, name: "Sample", version: "1.2" }));
const context = sharedStack(
  async (s, known) => {
    known.own = new URL(await extensionUrl(s.browser, "")).host;
    const { items } = await s.call("extensions", { action: "list" });
    known.sample = items.find(({ name }) => name === "Sample").id;
    // Without developer mode, Chrome turns no unpacked extension back on.
    const page = await openPage(s.browser, "chrome://extensions/");
    await page.evaluate("chrome.developerPrivate.updateProfileConfiguration({ inDeveloperMode: true })");
  },
  { extensions: [sample] },
);
const UNKNOWN = "a".repeat(32);
const sampleIs = (enabled) => ["chrome.management.get($sample)", { enabled }];
const has = (wanted) => (items) =>
  items.some((item) => Object.entries(wanted).every(([key, value]) => item[key] === value));

cases(context, "extensions", {
  lists: [
    [
      { action: "list" },
      {
        items: has({
          name: "Sample",
          version: "1.2",
          enabled: true,
          type: "extension",
          installType: "development",
          mayDisable: true,
        }),
        ...UNTRUSTED,
      },
    ],
  ],
  "turns off when confirmed, and on": [
    [{ action: "disable", id: "$sample" }, "CONFIRMATION_REQUIRED"],
    [
      { action: "disable", id: "$sample", confirm: true },
      { id: "$sample", enabled: false, contentTrust: ABSENT },
    ],
    sampleIs(false),
    [
      { action: "enable", id: "$sample" },
      { id: "$sample", enabled: true },
    ],
    sampleIs(true),
  ],
  "spares sctl Browser, and knows an unknown ID": [
    [{ action: "disable", id: "$own", confirm: true }, "INVALID_REQUEST"],
    [{ action: "uninstall", id: "$own" }, "INVALID_REQUEST"],
    [{ action: "enable", id: UNKNOWN }, "NOT_FOUND"],
    [{ action: "disable", id: UNKNOWN, confirm: true }, "NOT_FOUND"],
    [{ action: "uninstall", id: UNKNOWN }, "NOT_FOUND"],
  ],
});

let second;
after(() => second?.stop());

// This copy stands for a browser with no reading list, whose administrator installed every extension.
test("a second browser pairs", async () => {
  const { s, known } = context;
  const copy = temporaryDirectory("copy");
  cpSync(await s.daemon.install(), copy, { recursive: true });
  const edit = (name, change) => writeFileSync(join(copy, name), change(readFileSync(join(copy, name), "utf8")));
  edit("manifest.json", (text) => text.replace(/"readingList",\s*/, ""));
  const asAdmin = `{ const get = chrome.management.get;
    chrome.management.get = async (id) => ({ ...(await get(id)), ...(self.locked ? { mayDisable: false } : { installType: "admin" }) }); }\n`;
  edit(
    JSON.parse(readFileSync(join(copy, "manifest.json"), "utf8")).background.service_worker,
    (text) => asAdmin + text,
  );
  second = await startBrowser({ extensions: [copy, sample], headless: true });
  await (await openPopup(second)).enter("Pairing code", (await s.daemon.json("connect")).code);

  const online = await until(async () => {
    const { browsers } = await s.call("browsers_list");
    return browsers.filter(({ online }) => online).length === 2 && browsers;
  });
  assert.deepEqual(
    online.map(({ name }) => name),
    online.map(({ name }) => name).sort(),
  );
  known.tags = online.map(({ id, name }) => ({ browser: { id, name } }));
  known.first = s.browser.info.name;
  known.second = online.find(({ name }) => name !== known.first).name;
  for (const browser of [s.browser, second]) {
    await inWorker(
      browser,
      `Promise.all([
        chrome.bookmarks.create({ title: "shared", url: "https://shared.test/" }),
        chrome.history.addUrl({ url: "https://shared.test/" }),
        chrome.cookies.set({ url: "https://shared.test/", name: "shared", value: "1" }),
        chrome.downloads.download({ url: "data:,shared", filename: "shared.txt" }),
        chrome.tabs.create({ url: "${s.site.page("<title>Shut</title>")}" }).then(async ({ id }) => {
          while ((await chrome.tabs.get(id)).title !== "Shut");
          await chrome.tabs.remove(id);
        }),
        chrome.tabs.query({}).then(([tab]) => chrome.tabs.group({ tabIds: [tab.id] })),
      ])`,
    );
  }
  await inWorker(second, 'chrome.cookies.set({ url: "https://more.test/", name: "more", value: "1" })');
  known.folder = (await inWorker(second, 'chrome.bookmarks.create({ title: "Only here" })')).id;
});

for (const [tool, args, key] of [
  ["bookmarks", { action: "search", query: "shared" }, "nodes"],
  ["history", { action: "search", text: "shared" }, "items"],
  ["history", { action: "visits", url: "https://shared.test/" }, "visits"],
  ["cookies", { action: "list", name: "shared" }, "items"],
  ["downloads", { action: "list" }, "items"],
  ["tab_groups", { action: "list" }, "groups"],
]) {
  cases(context, tool, {
    [`${args.action} merges in order of name, and tags only then`]: [
      [args, { [key]: "$tags" }],
      [{ ...args, browser: "$second" }, { [key]: [{ browser: ABSENT }] }],
    ],
  });
}

cases(context, "cookies", {
  "the limit holds for each browser, and there is more if either has more": [
    [
      { action: "list", limit: 1 },
      { items: "$tags", hasMore: true },
    ],
    [{ action: "get", url: "https://shared.test/", name: "shared" }, "BROWSER_AMBIGUOUS"],
  ],
});

cases(context, "bookmarks", {
  "a merged call is NOT_FOUND only if every browser says so": [
    [
      { action: "list", folder: "$folder" },
      { nodes: [], hasMore: false },
    ],
    [{ action: "list", folder: "$folder", browser: "$first" }, "NOT_FOUND"],
    [{ action: "list", folder: "99999" }, "NOT_FOUND"],
  ],
});

cases(context, "reading_list", {
  "a browser without the API is UNSUPPORTED, which fails a merged call too": [
    [{ action: "list", browser: "$first" }, { entries: [] }],
    [{ action: "list", browser: "$second" }, "UNSUPPORTED"],
    [{ action: "list" }, "UNSUPPORTED"],
  ],
});

cases(context, "recently_closed", {
  "list merges, and restore needs one browser": [
    [{ action: "list" }, { items: "$tags", hasMore: false }],
    [{ action: "restore" }, "BROWSER_AMBIGUOUS"],
  ],
});

cases(context, "extensions", {
  "list merges, and what a policy installed is spared": [
    [{ action: "list" }, { items: (items) => new Set(items.map(({ browser }) => browser.id)).size === 2 }],
    [{ action: "disable", id: "$sample", confirm: true, browser: "$second" }, "INVALID_REQUEST"],
    [{ action: "uninstall", id: "$sample", browser: "$second" }, "INVALID_REQUEST"],
  ],
});

test("so is what may not be turned off, and UNSUPPORTED names the API", async () => {
  const { s, known } = context;
  await inWorker(second, "self.locked = true");
  const disable = { action: "disable", id: known.sample, confirm: true, browser: known.second };
  assert.match((await s.fails("extensions", disable)).message, /neither turned off nor removed/);
  assert.match((await s.fails("reading_list", { action: "list" })).message, /chrome\.readingList/);
});

test("two reading lists merge", async (t) => {
  const { s } = context;
  await second.stop();
  const third = await startPairedBrowser(s.daemon, { headless: true });
  t.after(() => third.stop());
  for (const { info } of [s.browser, third]) {
    await s.call("reading_list", { action: "add", url: "https://shared.test/", browser: info.name });
  }
  const { entries } = await until(() => s.call("reading_list", { action: "list" }));
  assert.deepEqual(entries.map(({ browser }) => browser.name).sort(), [s.browser.info.name, third.info.name].sort());
});

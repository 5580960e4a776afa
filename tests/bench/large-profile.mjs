// A paired browser with years of use behind it.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { attachWorker } from "../support/extension.mjs";
import { startBrowser, startClient, startDaemon, startPairedBrowser, temporaryDirectory } from "../support/stack.mjs";

export const SIZES = { bookmarks: 20_000, folders: 100, history: 50_000, cookies: 5000, tabs: 200, groups: 10 };
/** The first of the bookmark folders. */
export const FOLDER_ID = "100";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const TOPICS = ["fern", "moss", "cactus", "orchid", "maple", "tulip", "basil", "lichen", "willow", "clover"];
const address = (index) => `https://site-${index % 500}.test/${TOPICS[index % 10]}/${index}`;
const title = (index) => `Growing ${TOPICS[index % 10]}, part ${index}`;
/** Chrome counts microseconds from 1601. */
const chromeTime = (minutesAgo) => BigInt(Date.now() - minutesAgo * 60_000 + 11_644_473_600_000) * 1000n;

/** `own(part)` has a part stopped afterwards. Gives `{ daemon, client, worker }`. */
export async function startLargeProfile(site, own) {
  const profile = temporaryDirectory("large");
  // Bookmarks and history are written as files: the APIs would take minutes. Chrome first has to make its tables.
  await makeHistoryTables(profile, site);
  writeBookmarks(join(profile, "Default"));
  writeHistory(join(profile, "Default/History"));

  const daemon = own(await startDaemon());
  const browser = own(await startPairedBrowser(daemon, { profile, chromiumArgs: ["--renderer-process-limit=6"] }));
  const file = site.route("/file", (_, response) => response.writeHead(200, { "content-type": "text/csv" }).end("a,b"));
  // Of cookies that an API sets, Chrome keeps only about 3,000.
  const cookies = times(SIZES.cookies / 100, (n) => `c${n}=${crypto.randomUUID()}; Path=/`);
  site.route("/cookies", (_, response) => response.writeHead(204, { "set-cookie": cookies }).end());
  const worker = await attachWorker(browser);
  await worker.evaluate(`(async () => {
    const open = async (url) => (await chrome.tabs.create({ url, active: false })).id;
    const loaded = async (id) => { while ((await chrome.tabs.get(id)).status !== "complete") await new Promise((wake) => setTimeout(wake, 20)); };
    for (let n = 0; n < 25; n++) {
      const id = await open("${site.page("<title>Closed</title>")}?" + n);
      await loaded(id);
      await chrome.tabs.remove(id);
    }
    for (let n = 0; n < 100; n++) await fetch("http://site-" + n + ".test:${site.port}/cookies", { credentials: "include" });
    const { length } = await chrome.cookies.getAll({});
    if (length !== ${SIZES.cookies}) throw new Error("Chrome kept only " + length + " cookies");
    const ids = [];
    for (let n = (await chrome.tabs.query({})).length; n < ${SIZES.tabs}; n++) ids.push(await open("about:blank#" + n));
    for (let n = 0; n < ${SIZES.groups}; n++) await chrome.tabs.group({ tabIds: ids.slice(n * 5, n * 5 + 5) });
    for (let n = 0; n < 200; n++) await chrome.readingList.addEntry({ url: "https://read.test/" + n, title: "Story " + n, hasBeenRead: false });
    for (let n = 0; n < 100; n++) await chrome.downloads.download({ url: "${file}", filename: n + ".csv" });
    for (const id of ids) await loaded(id);
  })()`);
  return { daemon, browser, worker, client: own(await startClient({ daemon })) };
}

async function makeHistoryTables(profile, site) {
  const { promise: visited, resolve } = Promise.withResolvers();
  const url = site.route("/first-visit", (_, response) => resolve(response.end()));
  const browser = await startBrowser({ profile, headless: true });
  await browser.cdp.send("Target.createTarget", { url });
  await visited;
  await browser.stop();
}

function writeBookmarks(directory) {
  const perFolder = SIZES.bookmarks / SIZES.folders;
  const folder = (id, name, children) => ({ id: String(id), type: "folder", name, children });
  const bookmark = (n) => ({
    id: String(1000 + n),
    type: "url",
    name: title(n),
    url: address(n),
    date_added: String(chromeTime(n)),
  });
  const folders = times(SIZES.folders, (f) =>
    folder(
      Number(FOLDER_ID) + f,
      `Folder ${f}`,
      times(perFolder, (n) => bookmark(f * perFolder + n)),
    ),
  );
  const roots = {
    bookmark_bar: folder(1, "Bar", []),
    other: folder(2, "Other", folders),
    synced: folder(3, "Mobile", []),
  };
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, "Bookmarks"), JSON.stringify({ version: 1, roots }));
}

function writeHistory(file) {
  const WHOLE_REDIRECT_CHAIN = 0x3000_0000;
  const database = new DatabaseSync(file);
  const url = database.prepare("INSERT INTO urls (url, title, visit_count, last_visit_time) VALUES (?, ?, 1, ?)");
  const visit = database.prepare("INSERT INTO visits (url, visit_time, transition) VALUES (?, ?, ?)");
  database.exec("BEGIN");
  for (let n = 0; n < SIZES.history; n++) {
    const when = chromeTime(n + 1);
    visit.run(url.run(address(n), title(n), when).lastInsertRowid, when, WHOLE_REDIRECT_CHAIN);
  }
  database.exec("COMMIT");
  database.close();
}

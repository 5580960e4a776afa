// The commands on tabs, windows and browser data: that each flag arrives, and what is printed.
import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { startStack, temporaryDirectory, until } from "../support/stack.mjs";
import { answer, fails, parseTable, succeeds } from "./support.mjs";

const other = temporaryDirectory("extension");
writeFileSync(join(other, "manifest.json"), JSON.stringify({ manifest_version: 3, name: "Other", version: "1.2" }));
const s = await startStack({ extensions: [other] });
after(() => s.stop());

const sctl = (line) => s.cli(...line.split(" "));
const out = (line) => succeeds(sctl(line));
const table = async (line) => parseTable(await out(line));
const column = async (heading, line) => (await table(line)).map((row) => row[heading]);
const TIME = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$/;

/** Compares headings and their order too. An expected cell may be a pattern. */
async function prints(line, ...expected) {
  const rows = await table(line);
  const cell = (wanted, found) => (wanted instanceof RegExp && wanted.test(found) ? found : String(wanted));
  const resolve = (row, at) => Object.entries(row).map(([key, wanted]) => [key, cell(wanted, rows[at]?.[key])]);
  assert.deepEqual(rows.map(Object.entries), expected.map(resolve), line);
  return rows;
}

async function confirmed(line) {
  await fails(sctl(line), /^error: CONFIRMATION_REQUIRED: .*\nhint: .*--yes/);
  return out(`${line} --yes`);
}

test("tabs, windows and what was closed", async () => {
  const [{ "WINDOW ID": window }] = await table(`windows open ${s.site.page("a")} ${s.site.page("b")} --state normal`);
  const order = () => column("TAB ID", `tabs list --window ${window}`);
  const [a, b] = await order();
  await prints(`tabs move ${a} --index -1`, { "TAB ID": a });
  assert.deepEqual(await order(), [b, a]);
  for (const verb of ["mute", "unmute", "reload --bypass-cache", "pin"]) {
    await prints(`tabs ${verb} ${a} ${b}`, { "TAB ID": a }, { "TAB ID": b });
  }
  await prints(`tabs unpin ${b}`, { "TAB ID": b });
  assert.deepEqual(await column("PINNED", `tabs list --window ${window}`), ["true", "false"]);
  const [copy] = await column("TAB ID", `tabs duplicate ${b}`);
  assert.deepEqual(await order(), [a, b, copy]);
  await prints(`windows focus ${window}`, { "WINDOW ID": window });
  await prints(`windows state ${window} normal`, { "WINDOW ID": window, STATE: "normal" });

  await until(async () => (await column("TITLE", `tabs list --window ${window}`)).every((title) => /page/.test(title)));
  await prints(`windows close ${window}`, { "WINDOW ID": window });
  await until(async () => (await out("recent list")).includes("window "));
  const closed = { SESSION: /\d/, TYPE: "window", CLOSED: TIME, TABS: 3, TITLE: /./, URL: /page/ };
  const [{ SESSION }] = await prints("recent list --limit 1", closed);
  assert.match(await out(`recent restore ${SESSION}`), /^restored window \d+\n$/);
  await fails(sctl("recent restore 999999"), /^error: NOT_FOUND/);
});

test("groups", async () => {
  assert.equal(await out("groups list"), "(no groups)\n");
  const [a, b] = [await s.open("a"), await s.open("b")];
  const [group] = await column("GROUP ID", `groups create ${a} --title Work --color red`);
  await prints(`groups add ${group} ${b}`, { "TAB ID": b });
  const row = { "GROUP ID": group, "WINDOW ID": /\d/, TITLE: "Work", COLOR: "red", COLLAPSED: false, TABS: 2 };
  for (const [flags, changes] of [
    ["--collapse", { COLLAPSED: true }],
    ["--title=", { TITLE: "-" }],
    ["--expand --color blue", { COLLAPSED: false, COLOR: "blue" }],
  ]) {
    await prints(`groups edit ${group} ${flags}`, { "GROUP ID": group });
    await prints("groups list", Object.assign(row, changes));
  }
  await prints(`groups ungroup ${a} ${b}`, { "TAB ID": a }, { "TAB ID": b });
});

test("the reading list", async () => {
  const [a, b] = ["http://a.test/", "http://b.test/"];
  await prints(`reading-list add ${a} --title A`, { URL: a, TITLE: "A" });
  await prints(`reading-list add ${b}`, { URL: b, TITLE: b });
  await fails(sctl(`reading-list add ${b}`), /^error: CONFLICT/);
  await prints(`reading-list mark-read ${a} ${b}`, { URL: a, READ: true }, { URL: b, READ: true });
  await prints(`reading-list mark-read ${b} --unread`, { URL: b, READ: false });
  await prints("reading-list list --read", { URL: a, TITLE: "A", READ: true, ADDED: TIME, UPDATED: TIME });
  assert.deepEqual(await column("URL", "reading-list list --unread"), [b]);
  assert.match((await sctl("reading-list list --limit 1")).stderr, /there are more/);
  assert.equal((await sctl("reading-list list --limit 1 -o json")).stderr, "");
  assert.equal(await confirmed(`reading-list rm ${a} ${b}`), `URL\n${a}\n${b}\n`);
});

test("bookmarks", async () => {
  const [top] = await table("bookmarks list");
  const [folder] = await column("ID", `bookmarks mkdir Plants --folder ${top.ID} --index 0`);
  const [mark] = await column("ID", "bookmarks add http://a.test/ --title Moss");
  await prints(`bookmarks move ${mark} --folder ${folder} --index 0`, { ID: mark });
  await prints(`bookmarks edit ${mark} --title Fern --url http://b.test/`, { ID: mark });
  const place = { INDEX: 0, ADDED: TIME };
  const fern = {
    ID: mark,
    TYPE: "bookmark",
    TITLE: "Fern",
    URL: "http://b.test/",
    PARENT: folder,
    ...place,
    CHILDREN: "-",
  };
  const plants = { ID: folder, TYPE: "folder", TITLE: "Plants", URL: "-", PARENT: top.ID, ...place, CHILDREN: 1 };
  await prints(`bookmarks list --folder ${top.ID} --recursive`, plants, fern);
  await prints("bookmarks search Fern", { ...fern, PATH: `${top.TITLE} / Plants` });
  const removing = sctl(`bookmarks rm ${folder}`);
  await answer(s.browser, "Allow once");
  assert.deepEqual(parseTable(await succeeds(removing)), [{ BOOKMARKS: "1", FOLDERS: "1" }]);
  assert.match((await removing).stderr, /^Waiting .*\n$/);
});

test("history and browsing data", async () => {
  const url = s.site.page("<title>Orchid</title>");
  await out(`tabs open ${url}`);
  await until(async () => (await out("history search Orchid")).includes(url));
  await prints("history search Orchid --since 30m", { URL: url, TITLE: "Orchid", "LAST VISIT": TIME, VISITS: 1 });
  assert.equal(await out("history search --until 1h"), "(no history)\n");
  await fails(sctl("history search --since 1h --until 2h"), /INVALID_REQUEST/);
  await prints(`history visits ${url}`, { VISITED: TIME, SOURCE: /^[a-z_]+$/ });
  assert.equal(await confirmed("history clear --until 1h"), "cleared the history in that range\n");
  assert.equal(await confirmed(`history rm ${url}`), `URL\n${url}\n`);
  assert.equal(await confirmed("history clear"), "cleared all history\n");
  const clear = "browsing-data clear --types cache,indexedDB --since 7d --origin http://a.test --origin http://b.test";
  assert.equal(await confirmed(clear), "cleared: cache, indexedDB\n");
});

test("cookies", async () => {
  const plain = { NAME: "a", VALUE: "-1", DOMAIN: "a.test", PATH: "/", EXPIRES: "session", SECURE: false };
  Object.assign(plain, { HTTPONLY: false, SAMESITE: "unspecified", PARTITION: "-" });
  const full = {
    ...plain,
    DOMAIN: ".b.test",
    PATH: "/p",
    EXPIRES: TIME,
    SECURE: true,
    HTTPONLY: true,
    SAMESITE: "lax",
  };
  const expiry = new Date(Date.now() + 86_400_000).toISOString();
  const flags = `--domain b.test --path /p --secure --http-only --same-site lax --expires ${expiry}`;
  await prints("cookies set --url http://a.test/ --name a --value -1", plain);
  await prints(`cookies set --url https://b.test/p --name a --value -1 ${flags}`, full);
  await prints("cookies get --url http://a.test/ --name a", plain);
  await prints("cookies list --domain b.test --name a", full);
  await prints("cookies list --url http://a.test/", plain);
  assert.equal(await confirmed("cookies rm --url http://a.test/ --name a"), "deleted 1 cookies\n");
  assert.equal(await confirmed("cookies clear --domain b.test"), "deleted 1 cookies\n");
  assert.equal(await confirmed("cookies clear --all"), "deleted 0 cookies\n");
});

test("downloads", async () => {
  const headers = { "content-type": "application/octet-stream" };
  const whole = s.site.route("/whole", (_, response) =>
    response.writeHead(200, { ...headers, "content-length": 5 }).end("hello"),
  );
  const endless = s.site.route("/endless", (_, response) => response.writeHead(200, headers).write("x".repeat(4096)));
  const start = async (line) => /^started download (\d+)\n$/.exec(await out(`downloads start ${line}`))[1];
  const done = await start(`${whole} --filename sub/note.bin`);
  await until(async () => (await out("downloads list --state complete")).includes(whole));
  const row = { ID: done, STATE: "complete", RECEIVED: 5, TOTAL: 5, STARTED: TIME, EXISTS: true };
  const [{ FILE }] = await prints("downloads list", { ...row, FILE: /\/sub\/note\.bin$/, URL: whole });
  assert.equal(await confirmed(`downloads delete-file ${done}`), `deleted the file of download ${done}\n`);
  assert(!existsSync(FILE));

  const running = await start(endless);
  assert.deepEqual(await column("TOTAL", "downloads list --query endless"), ["unknown"]);
  assert.equal(await out(`downloads pause ${running}`), `paused download ${running}\n`);
  assert.equal(await out(`downloads resume ${running}`), `resumed download ${running}\n`);
  assert.equal(await confirmed(`downloads cancel ${running}`), `cancelled download ${running}\n`);
  assert.equal(await confirmed(`downloads erase ${done} ${running}`), "erased 2 download records\n");
  await fails(sctl(`downloads show ${done}`), /^error: NOT_FOUND/);
});

test("extensions", async () => {
  const find = async () => (await table("extensions list")).find((row) => row.NAME === "Other");
  const { ID, ...row } = await find();
  const fixed = { TYPE: "extension", INSTALL: "development", "MAY DISABLE": "true" };
  assert.deepEqual(row, { NAME: "Other", VERSION: "1.2", ENABLED: "true", ...fixed });
  assert.equal(await confirmed(`extensions disable ${ID}`), `disabled ${ID}\n`);
  assert.equal((await find()).ENABLED, "false");
  assert.equal(await out(`extensions enable ${ID}`), `enabled ${ID}\n`);
  const uninstalling = sctl(`extensions uninstall ${ID}`);
  await answer(s.browser, "Deny");
  await fails(uninstalling, /error: USER_REJECTED/, 1);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { approvalWindow, inWorker, noApprovalWindow } from "../support/extension.mjs";
import { ABSENT, cases, RECENT, sharedStack, UNTRUSTED } from "./cases.mjs";

const context = sharedStack();
const titles = (...names) => names.map((title) => ({ title }));
const holds = (folder, ...names) => [`chrome.bookmarks.getChildren($${folder})`, titles(...names)];
const add = (title, folder) => [{ action: "add", url: `https://${title}.test/`, title, folder }, {}, { [title]: "id" }];

cases(context, "bookmarks", {
  "lists the browser's own folders": [
    [
      { action: "list" },
      {
        nodes: [
          { type: "folder", parentId: "0", index: 0, childCount: 0 },
          { type: "folder", index: 1 },
        ],
        hasMore: false,
        ...UNTRUSTED,
      },
      { bar: "nodes.0.id", other: "nodes.1.id" },
    ],
  ],
  "adds bookmarks and folders": [
    [{ action: "mkdir", title: "Work" }, { contentTrust: ABSENT }, { work: "id" }],
    [{ action: "add", url: "https://plain.test/" }, {}, { plain: "id" }],
    holds("other", "Work", "https://plain.test/"),
    ...["a", "b", "c"].map((title) => add(title, "$work")),
    [{ action: "mkdir", title: "Inner", folder: "$work", index: 1 }, {}, { inner: "id" }],
    add("deep", "$inner"),
    holds("work", "a", "Inner", "b", "c"),
    [{ action: "add", url: "no url" }, "INVALID_REQUEST"],
    [{ action: "add", url: "https://x.test/", folder: "$a" }, "INVALID_REQUEST"],
    [{ action: "add", url: "https://x.test/", folder: "0" }, "INVALID_REQUEST"],
    [{ action: "add", url: "https://x.test/", folder: "$work", index: 5 }, "INVALID_REQUEST"],
    [{ action: "mkdir", title: "x", index: 99 }, "INVALID_REQUEST"],
    [{ action: "mkdir", title: "x", folder: "99999" }, "NOT_FOUND"],
  ],
  "lists a folder, or all below it": [
    [
      { action: "list", folder: "$work", limit: 2 },
      {
        nodes: [
          {
            id: "$a",
            type: "bookmark",
            url: "https://a.test/",
            parentId: "$work",
            index: 0,
            addedAt: RECENT,
            childCount: ABSENT,
          },
          { id: "$inner", type: "folder", url: ABSENT, childCount: 1 },
        ],
        hasMore: true,
      },
    ],
    [
      { action: "list", folder: "$work", recursive: true, limit: 1 },
      { nodes: titles("a", "Inner", "deep", "b", "c"), hasMore: false },
    ],
    [{ action: "list", folder: "$a" }, "INVALID_REQUEST"],
    [{ action: "list", folder: "nonsense" }, "NOT_FOUND"],
    [{ action: "list", folder: "99999", recursive: true }, "NOT_FOUND"],
    [{ action: "list", limit: 1001 }, "INVALID_REQUEST"],
    [{ action: "list", query: "a" }, "INVALID_REQUEST"],
  ],
  "searches titles and URLs, with paths": [
    [{ action: "search", query: "deep" }, { nodes: [{ id: "$deep", path: ["Other bookmarks", "Work", "Inner"] }] }],
    [{ action: "search", query: "Inner" }, { nodes: [{ id: "$inner", childCount: 1 }] }],
    [
      { action: "search", query: "test", limit: 2 },
      { nodes: [{}, {}], hasMore: true, ...UNTRUSTED },
    ],
  ],
  "moves all or nothing, in order": [
    [{ action: "move", ids: ["$c", "$a", "$c"], folder: "$work", index: 2 }, { ids: ["$c", "$a"] }],
    holds("work", "Inner", "c", "a", "b"),
    [{ action: "move", ids: ["$b", "$c"], folder: "$bar" }],
    holds("bar", "b", "c"),
    [{ action: "move", ids: ["$a", "99999"], folder: "$bar" }, "NOT_FOUND"],
    [{ action: "move", ids: ["$a", "$other"], folder: "$bar" }, "INVALID_REQUEST"],
    [{ action: "move", ids: ["$a", "$work"], folder: "$inner" }, "INVALID_REQUEST"],
    [{ action: "move", ids: ["$work"], folder: "$work" }, "INVALID_REQUEST"],
    [{ action: "move", ids: ["$a"], folder: "0" }, "INVALID_REQUEST"],
    [{ action: "move", ids: ["$a"], folder: "$b" }, "INVALID_REQUEST"],
    [{ action: "move", ids: ["$a"], folder: "$bar", index: 3 }, "INVALID_REQUEST"],
    holds("work", "Inner", "a"),
  ],
  edits: [
    [{ action: "edit", id: "$plain", title: "", url: "https://new.test/" }, { id: "$plain" }],
    ["chrome.bookmarks.get($plain)", [{ title: "", url: "https://new.test/" }]],
    [{ action: "edit", id: "$plain" }, "INVALID_REQUEST"],
    [{ action: "edit", id: "$plain", url: "no url" }, "INVALID_REQUEST"],
    [{ action: "edit", id: "$work", url: "https://x.test/" }, "INVALID_REQUEST"],
    [{ action: "edit", id: "$bar", title: "x" }, "INVALID_REQUEST"],
    [{ action: "edit", id: "99999", title: "x" }, "NOT_FOUND"],
  ],
  "refuses a bad removal without asking": [
    [{ action: "remove", ids: ["$a", "99999"] }, "NOT_FOUND"],
    [{ action: "remove", ids: ["$bar"] }, "INVALID_REQUEST"],
    [{ action: "remove", ids: ["0"] }, "INVALID_REQUEST"],
    [{ action: "remove", ids: Array.from({ length: 501 }, (_, n) => String(n + 10)) }, "INVALID_REQUEST"],
    [{ action: "remove", ids: ["$a"], confirm: true }, "INVALID_REQUEST"],
  ],
});

/** Asks to remove these, runs `meanwhile` with the approval window, and gives the result or the error. */
async function remove(ids, meanwhile, options) {
  const { s } = context;
  const outcome = s.call("bookmarks", { action: "remove", ids }, options).catch((error) => error);
  await meanwhile(await approvalWindow(s.browser));
  await noApprovalWindow(s.browser);
  return outcome;
}

const chrome = (expression) => inWorker(context.s.browser, `chrome.bookmarks.${expression}`);
const exists = (id) => chrome(`get("${id}").then(() => true, () => false)`);

test("a removal is CONFLICT if what was shown has changed", async () => {
  const { bar, b, c, inner } = context.known;
  for (const [ids, change] of [
    [[inner], `create({ parentId: "${inner}", title: "late", url: "https://late.test/" })`],
    [[inner, b], `move("${b}", { parentId: "${context.known.other}" })`],
    [[inner, c], `remove("${c}")`],
  ]) {
    const outcome = await remove(ids, async (window) => {
      await chrome(change);
      await window.click("Allow once");
    });
    assert.equal(outcome.code, "CONFLICT", change);
    assert.ok((await exists(inner)) && (await exists(bar)));
  }
});

test("a removal whose caller has left can never run", async () => {
  const leave = new AbortController();
  await remove([context.known.a], () => leave.abort(), { signal: leave.signal });
  assert.ok(await exists(context.known.a));
});

test("a removal shows every item with its path, even under the open policy, and counts each once", async () => {
  const { work, deep, b } = context.known;
  const progress = [];
  const result = await remove(
    [deep, work, b],
    async (window) => {
      await window.shows(/4 bookmarks and 2 folders/);
      await window.shows(/Other bookmarks \/ Work \/ Inner \/ deep — https:\/\/deep\.test\//);
      await window.click("Allow once");
    },
    { onprogress: (notice) => progress.push(notice) },
  );
  assert.deepEqual(result, { ids: [deep, work, b], bookmarks: 4, folders: 2 });
  assert.ok(progress.length > 0 && !(await exists(work)) && !(await exists(b)));
});

test("closing the window rejects a removal", async () => {
  assert.equal((await remove([context.known.plain], (window) => window.close())).code, "USER_REJECTED");
  assert.ok(await exists(context.known.plain));
});

test("a tree of over 4 MiB is refused, and its parts are not", async () => {
  const { s } = context;
  const { id: folder } = await inWorker(s.browser, 'chrome.bookmarks.create({ title: "Large" })');
  const mark = `{ parentId: "${folder}", title: "x", url: "https://large.test/?" + "x".repeat(500_000) }`;
  await inWorker(
    s.browser,
    `Promise.all(Array.from({ length: 9 }, () => chrome.bookmarks.create(${mark}))).then(() => 0)`,
  );
  assert.equal((await s.fails("bookmarks", { action: "list", folder, recursive: true })).code, "PAYLOAD_TOO_LARGE");
  assert.equal((await s.call("bookmarks", { action: "list", folder, limit: 1 })).hasMore, true);
});

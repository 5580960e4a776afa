import { after } from "node:test";
import { launch } from "../support/processes.mjs";
import { startDisplay } from "../support/stack.mjs";
import { cases, RECENT, sharedStack, UNTRUSTED } from "./cases.mjs";

// Only a window manager gives windows focus and states.
const display = await startDisplay();
const manager = launch("openbox", [], { env: { DISPLAY: display.name } });
let loads = 0;
const context = sharedStack(
  (s) => {
    for (const name of "abcdxy") s.site.route(`/${name}`, (_, response) => response.end(name));
    s.site.route("/counted", (request, response) =>
      response
        .writeHead(200, { "content-type": "text/html" })
        .end(`<title>${++loads} ${request.headers["cache-control"]}</title>`),
    );
  },
  { display },
);
after(() => manager.stop().then(display.stop));

const GONE = 2_000_000_000;
const tabsOf = (window) => `chrome.tabs.query({ windowId: $${window} })`;
const order = (window, ...names) => [tabsOf(window), names.map((name) => ({ id: `$${name}` }))];
const tab = (name, state) => [`chrome.tabs.get($${name})`, state];
const loaded = (...names) => names.map((name) => ({ url: `$site/${name}`, status: "complete" }));

cases(context, "tabs_manage", {
  "opens windows": [
    [{ action: "windows-open", urls: ["$site/a", "$site/b", "$site/c", "$site/d"] }, {}, { one: "windowId" }],
    [tabsOf("one"), loaded(..."abcd"), { a: "0.id", b: "1.id", c: "2.id", d: "3.id" }],
    [{ action: "windows-open", urls: ["$site/x", "$site/y"] }, {}, { two: "windowId" }],
    [tabsOf("two"), loaded(..."xy"), { x: "0.id", y: "1.id" }],
    [{ action: "windows-open", urls: ["popup.html"] }, "INVALID_REQUEST"],
    [{ action: "windows-open", state: "huge" }, "INVALID_REQUEST"],
  ],
  "moves tabs, keeping their order and their windows": [
    [{ action: "move", tabIds: ["$a", "$b"], index: 2 }, { tabIds: ["$a", "$b"] }],
    order("one", ..."cdab"),
    [{ action: "move", tabIds: ["$a", "$y", "$b"], index: 0 }],
    order("one", ..."abcd"),
    order("two", ..."yx"),
    [{ action: "move", tabIds: ["$d"], windowId: "$two" }],
    order("two", ..."yxd"),
    [{ action: "move", tabIds: ["$a"], index: -2 }, "INVALID_REQUEST"],
    [{ action: "move", tabIds: ["$a"], windowId: GONE }, "NOT_FOUND"],
    [{ action: "move", tabIds: ["$a", GONE] }, "NOT_FOUND"],
    order("one", ..."abc"),
  ],
  "pins and mutes all of the tabs or none": [
    ...["pin", "unpin", "mute", "unmute", "reload"].map((action) => [{ action, tabIds: ["$a", GONE] }, "NOT_FOUND"]),
    [{ action: "pin", tabIds: [GONE] }, "NOT_FOUND"],
    tab("a", { pinned: false, mutedInfo: { muted: false } }),
    [{ action: "pin", tabIds: ["$a"] }, { tabIds: ["$a"] }],
    [{ action: "mute", tabIds: ["$a", "$b"] }, { tabIds: ["$a", "$b"] }],
    tab("a", { pinned: true, mutedInfo: { muted: true } }),
    [{ action: "unpin", tabIds: ["$a"] }],
    [{ action: "unmute", tabIds: ["$a", "$b"] }],
    tab("a", { pinned: false, mutedInfo: { muted: false } }),
    [{ action: "pin", tabIds: [] }, "INVALID_REQUEST"],
    [{ action: "pin", tabIds: ["$a"], index: 1 }, "INVALID_REQUEST"],
  ],
  "reloads and duplicates": [
    [{ action: "windows-open", urls: ["$site/counted"] }, {}, { three: "windowId" }],
    [tabsOf("three"), [{ title: "1 undefined" }], { counted: "0.id" }],
    [{ action: "reload", tabIds: ["$counted"] }, { tabIds: ["$counted"] }],
    tab("counted", { title: "2 max-age=0" }),
    [{ action: "reload", tabIds: ["$counted"], bypassCache: true }],
    tab("counted", { title: "3 no-cache" }),
    [{ action: "duplicate", tabId: "$counted" }, {}, { copy: "tabId" }],
    tab("copy", { url: "$site/counted", windowId: "$three" }),
    [{ action: "duplicate", tabId: GONE }, "NOT_FOUND"],
  ],
  "focuses, sizes and closes windows": [
    [{ action: "windows-focus", windowId: "$one" }, { windowId: "$one" }],
    ["chrome.windows.getLastFocused()", { id: "$one" }],
    [
      { action: "windows-state", windowId: "$three", state: "maximized" },
      { windowId: "$three", state: "maximized" },
    ],
    ["chrome.windows.get($three)", { state: "maximized" }],
    ...["normal", "fullscreen", "minimized"].map((state) => [
      { action: "windows-state", windowId: "$three", state },
      { windowId: "$three" },
    ]),
    [{ action: "windows-focus", windowId: GONE }, "NOT_FOUND"],
    [{ action: "windows-state", windowId: GONE, state: "normal" }, "NOT_FOUND"],
    [{ action: "windows-close", windowIds: ["$three", GONE] }, "NOT_FOUND"],
    [{ action: "windows-close", windowIds: ["$three"] }, { windowIds: ["$three"] }],
    [tabsOf("three"), []],
  ],
});

cases(context, "tab_groups", {
  "creates a group in its tabs' own window": [
    [{ action: "create", tabIds: ["$x", "$a"] }, "INVALID_REQUEST"],
    [{ action: "create", tabIds: ["$x", GONE] }, "NOT_FOUND"],
    [{ action: "create", tabIds: ["$x"], color: "black" }, "INVALID_REQUEST"],
    [{ action: "list" }, { groups: [], ...UNTRUSTED }],
    [{ action: "create", tabIds: ["$x"], title: "Work", color: "cyan" }, UNTRUSTED, { group: "groupId" }],
    [
      { action: "list", windowId: "$two" },
      {
        groups: [{ groupId: "$group", windowId: "$two", title: "Work", color: "cyan", collapsed: false, tabCount: 1 }],
      },
    ],
    [{ action: "list", windowId: "$one" }, { groups: [] }],
    [{ action: "list", windowId: GONE }, "NOT_FOUND"],
  ],
  "adds, edits and ungroups": [
    [{ action: "add", groupId: GONE, tabIds: ["$d"] }, "NOT_FOUND"],
    [{ action: "add", groupId: "$group", tabIds: ["$d", GONE] }, "NOT_FOUND"],
    [
      { action: "add", groupId: "$group", tabIds: ["$d"] },
      { groupId: "$group", tabIds: ["$d"] },
    ],
    [{ action: "edit", groupId: "$group" }, "INVALID_REQUEST"],
    [{ action: "edit", groupId: GONE, title: "x" }, "NOT_FOUND"],
    [{ action: "edit", groupId: "$group", title: "", collapsed: true }, { groupId: "$group" }],
    [{ action: "ungroup", tabIds: ["$x", GONE] }, "NOT_FOUND"],
    [{ action: "list" }, { groups: [{ title: "", color: "cyan", collapsed: true, tabCount: 2 }] }],
    [{ action: "ungroup", tabIds: ["$x", "$d"] }, { tabIds: ["$x", "$d"] }],
    [{ action: "list" }, { groups: [] }],
  ],
});

cases(context, "recently_closed", {
  "lists what was closed, newest first": [
    ["chrome.tabs.remove($c).then(() => true)", true],
    [
      { action: "list" },
      {
        items: [
          { type: "tab", url: "$site/c", closedTime: RECENT },
          { type: "window", url: "$site/counted", tabCount: 2 },
        ],
        hasMore: false,
        ...UNTRUSTED,
      },
      { closedWindow: "items.1.sessionId" },
    ],
    [
      { action: "list", limit: 1 },
      { items: [{ type: "tab" }], hasMore: true },
    ],
    [{ action: "list", limit: 26 }, "INVALID_REQUEST"],
  ],
  "restores by ID, or what was closed last": [
    [{ action: "restore", sessionId: "123456789" }, "NOT_FOUND"],
    [{ action: "restore", sessionId: "$closedWindow" }, {}, { restored: "windowId" }],
    [tabsOf("restored"), [{ url: "$site/counted" }, { url: "$site/counted" }]],
    [{ action: "restore" }, {}, { back: "tabId" }],
    tab("back", { url: "$site/c" }),
    [{ action: "restore" }, "NOT_FOUND"],
  ],
});

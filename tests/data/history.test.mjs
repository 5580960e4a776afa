import { ABSENT, cases, RECENT, sharedStack, UNTRUSTED } from "./cases.mjs";

const context = sharedStack(async (s, known) => {
  for (const name of ["first", "second", "third", "first"]) {
    const page = `<title>The ${name} page</title><script>localStorage.kept = document.cookie = "kept=1"</script>`;
    const url = s.site.route(`/${name}`, (_, response) =>
      response.writeHead(200, { "content-type": "text/html" }).end(page),
    );
    known[`before_${name}`] = Date.now();
    await s.call("page_navigate", { action: "goto", url });
  }
  known.other = s.site.url("", "b.test");
  await s.call("page_navigate", { action: "goto", url: `${known.other}/third` });
});
const pages = (...urls) => urls.map((url) => ({ url }));
const visited = (...urls) => ['chrome.history.search({ text: "", startTime: 0 })', pages(...urls)];

cases(context, "history", {
  "searches, newest first": [
    visited("$other/third", "$site/first", "$site/third", "$site/second"),
    [
      { action: "search", text: "first" },
      { items: [{ url: "$site/first", title: "The first page", lastVisitTime: RECENT, visitCount: 2 }], ...UNTRUSTED },
    ],
    [
      { action: "search", limit: 2 },
      { items: pages("$other/third", "$site/first"), hasMore: true },
    ],
    [
      { action: "search", startTime: "$before_second", endTime: "$before_third" },
      { items: pages("$site/second"), hasMore: false },
    ],
    [{ action: "search", startTime: 2, endTime: 1 }, "INVALID_REQUEST"],
  ],
  "lists visits": [
    [
      { action: "visits", url: "$site/first", limit: 1 },
      {
        visits: [{ visitTime: (time) => time >= context.known.before_first, transition: "typed" }],
        hasMore: true,
        contentTrust: ABSENT,
      },
    ],
    [
      { action: "visits", url: "https://never.test/" },
      { visits: [], hasMore: false },
    ],
  ],
  "deletes only when confirmed": [
    [{ action: "rm", urls: ["$site/first"] }, "CONFIRMATION_REQUIRED"],
    [{ action: "clear", confirm: false }, "CONFIRMATION_REQUIRED"],
    [{ action: "rm", urls: ["$site/first", "no url"], confirm: true }, "INVALID_REQUEST"],
    [{ action: "clear", startTime: 2, endTime: 1, confirm: true }, "INVALID_REQUEST"],
    [{ action: "clear", endTime: 0, confirm: true }, { all: false }],
    visited("$other/third", "$site/first", "$site/third", "$site/second"),
    [
      { action: "rm", urls: ["$site/first", "https://never.test/"], confirm: true },
      { urls: ["$site/first", "https://never.test/"] },
    ],
    [{ action: "clear", endTime: "$before_third", confirm: true }, { all: false }],
    visited("$other/third", "$site/third"),
    [{ action: "clear", confirm: true }, { all: true }],
    visited(),
  ],
});

const cookies = (...domains) => ["chrome.cookies.getAll({})", domains.map((domain) => ({ domain }))];
const clear = { action: "clear", confirm: true };

cases(context, "browsing_data", {
  "refuses what it cannot do exactly": [
    [{ action: "clear", types: ["cookies"] }, "CONFIRMATION_REQUIRED"],
    [{ ...clear, types: ["passwords"] }, "INVALID_REQUEST"],
    [{ ...clear, types: [] }, "INVALID_REQUEST"],
    [{ ...clear, types: ["cookies"], origins: [] }, "INVALID_REQUEST"],
    ...["downloads", "formData", "history"].map((type) => [
      { ...clear, types: ["cookies", type], origins: ["$site"] },
      "INVALID_REQUEST",
    ]),
    ...["a.test", "$site/path", "ftp://a.test"].map((origin) => [
      { ...clear, types: ["cookies"], origins: [origin] },
      "INVALID_REQUEST",
    ]),
    cookies("a.test", "b.test"),
  ],
  "clears by time, by origin, or everything": [
    [{ ...clear, types: ["cookies"], since: Date.now() + 3_600_000 }],
    cookies("a.test", "b.test"),
    [{ ...clear, types: ["cookies", "localStorage"], origins: ["$site"] }, { types: ["cookies", "localStorage"] }],
    cookies("b.test"),
    [
      {
        ...clear,
        types:
          "cache cacheStorage cookies fileSystems indexedDB localStorage serviceWorkers webSQL downloads formData history".split(
            " ",
          ),
      },
    ],
    cookies(),
  ],
});

const [one, two] = ["https://one.test/", "https://two.test/"];

cases(context, "reading_list", {
  "adds each URL once": [
    [
      { action: "add", url: one },
      { url: one, title: one },
    ],
    [
      { action: "add", url: two, title: "Two" },
      { url: two, title: "Two" },
    ],
    [{ action: "add", url: "https://ONE.test" }, "CONFLICT"],
    [{ action: "add", url: "no url" }, "INVALID_REQUEST"],
    [{ action: "add", url: "ftp://one.test/" }, "INVALID_REQUEST"],
    [
      { action: "list", limit: 1 },
      {
        entries: [{ url: two, title: "Two", read: false, createdAt: RECENT, updatedAt: RECENT }],
        hasMore: true,
        ...UNTRUSTED,
      },
    ],
  ],
  "marks all or nothing": [
    [{ action: "mark-read", urls: [two, "https://unlisted.test/"] }, "NOT_FOUND"],
    [
      { action: "mark-read", urls: [one] },
      { urls: [one], read: true },
    ],
    [{ action: "list", read: true }, { entries: pages(one) }],
    [{ action: "list", read: false }, { entries: pages(two) }],
    [{ action: "mark-read", urls: [one], read: false }, { read: false }],
    [{ action: "list", read: true }, { entries: [] }],
  ],
  "removes all or nothing, when confirmed": [
    [{ action: "rm", urls: [one] }, "CONFIRMATION_REQUIRED"],
    [{ action: "rm", urls: [one, "https://unlisted.test/"], confirm: true }, "NOT_FOUND"],
    [{ action: "rm", urls: [two], confirm: true }, { urls: [two] }],
    ["chrome.readingList.query({})", pages(one)],
  ],
});

import { ABSENT, cases, sharedStack, UNTRUSTED } from "./cases.mjs";

const context = sharedStack();
const url = "https://shop.example.test/cart";
const expires = (Math.floor(Date.now() / 1000) + 3600) * 1000;
const values = (...list) => list.map((value) => ({ value }));
const stored = (...list) => [
  "(await chrome.cookies.getAll({ partitionKey: {} })).map(({ value }) => value).sort()",
  list,
];
const partitioned = (name, value) => [
  `chrome.cookies.set({ url: "${url}", name: "${name}", value: "${value}", path: "/cart", secure: true,
    sameSite: "no_restriction", partitionKey: { topLevelSite: "https://top.test" } })`,
  { value },
];

cases(context, "cookies", {
  "sets a host's session cookie by default, or what it is told": [
    [
      { action: "set", url, name: "id", value: "host" },
      {
        cookie: {
          ...{ name: "id", value: "host", domain: "shop.example.test", path: "/", expires: ABSENT },
          ...{ secure: false, httpOnly: false, sameSite: "unspecified", session: true },
        },
        ...UNTRUSTED,
      },
    ],
    [
      {
        ...{ action: "set", url, name: "id", value: "wide", domain: "example.test", path: "/cart" },
        ...{ secure: true, httpOnly: true, sameSite: "strict", expires },
      },
      {
        cookie: {
          value: "wide",
          domain: ".example.test",
          secure: true,
          httpOnly: true,
          sameSite: "strict",
          session: false,
          expires,
        },
      },
    ],
    [{ action: "set", url, name: "id", value: "host" }, { cookie: { value: "host", path: "/" } }],
    [
      { action: "set", url: "http://other.test/", name: "o", value: "other", path: "/deep" },
      { cookie: { path: "/deep" } },
    ],
    [{ action: "set", url, name: "x", value: "x", domain: "other.test" }, "INVALID_REQUEST"],
    [{ action: "set", url, name: "x", value: "x", sameSite: "none" }, "INVALID_REQUEST"],
    [{ action: "set", url, name: "id", value: "x", expires: 1000 }, "INVALID_REQUEST"],
    partitioned("id", "chips"),
    partitioned("only", "lone"),
  ],
  "lists by URL, domain and name, partitioned ones too": [
    [
      { action: "list", limit: 4 },
      { items: [{}, {}, {}, {}], hasMore: true, ...UNTRUSTED },
    ],
    [
      { action: "list", name: "only" },
      { items: [{ partitionTopLevelSite: "https://top.test" }], hasMore: false },
    ],
    [{ action: "list", url: "https://shop.example.test/" }, { items: values("host") }],
    [{ action: "list", domain: "example.test", name: "id" }, { items: [{}, {}, {}] }],
    [{ action: "list", url, domain: "example.test" }, "INVALID_REQUEST"],
  ],
  "gets the unpartitioned namesake first": [
    [
      { action: "get", url, name: "id" },
      { cookie: { value: "wide" }, ...UNTRUSTED },
    ],
    [{ action: "get", url, name: "only" }, { cookie: { value: "lone" } }],
    [{ action: "get", url, name: "none" }, "NOT_FOUND"],
  ],
  "removes only the cookie that get gives": [
    [{ action: "rm", url, name: "id" }, "CONFIRMATION_REQUIRED"],
    [{ action: "rm", url, name: "none", confirm: true }, "NOT_FOUND"],
    [
      { action: "rm", url, name: "id", confirm: true },
      { deleted: 1, contentTrust: ABSENT },
    ],
    stored("chips", "host", "lone", "other"),
    [{ action: "rm", url, name: "only", confirm: true }, { deleted: 1 }],
    stored("chips", "host", "other"),
  ],
  "clears a domain, or all": [
    [{ action: "clear", all: true }, "CONFIRMATION_REQUIRED"],
    [{ action: "clear", confirm: true }, "INVALID_REQUEST"],
    [{ action: "clear", all: true, domain: "example.test", confirm: true }, "INVALID_REQUEST"],
    [{ action: "clear", domain: "example.test", confirm: true }, { deleted: 2 }],
    stored("other"),
    [{ action: "clear", all: true, confirm: true }, { deleted: 1 }],
    stored(),
  ],
});

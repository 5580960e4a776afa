import { existsSync } from "node:fs";
import { temporaryDirectory } from "../support/stack.mjs";
import { cases, RECENT, sharedStack, UNTRUSTED } from "./cases.mjs";

const context = sharedStack(
  (s) => {
    const headers = { "content-type": "application/octet-stream" };
    s.site.route("/report", (_, response) => response.writeHead(200, headers).end("12345"));
    s.site.route("/endless", (_, response) => response.writeHead(200, headers).write("x".repeat(4096)));
  },
  // Showing a file runs xdg-open, which finds no file manager with these.
  { env: { HOME: temporaryDirectory("downloads"), XDG_DATA_DIRS: "/nonexistent", DE: "generic", BROWSER: "true" } },
);
const download = (name, state) => [`chrome.downloads.search({ id: $${name} })`, [state]];
const onDisk = (ending) => (path) => path.endsWith(ending) && existsSync(path);
const GONE = 999_999;

cases(context, "downloads", {
  "starts inside the download folder, and never overwrites": [
    ...["/etc/x", "\\x", "C:x", "a/../../x", "..\\x"].map((filename) => [
      { action: "start", url: "$site/report", filename },
      "INVALID_REQUEST",
    ]),
    [{ action: "start", url: "no url" }, "INVALID_REQUEST"],
    [{ action: "start", url: "$site/report", filename: "sub/q-1.txt" }, {}, { first: "id" }],
    download("first", { state: "complete", filename: onDisk("/sub/q-1.txt") }),
    [{ action: "start", url: "$site/report", filename: "sub/q-1.txt" }, {}, { second: "id" }],
    download("second", { state: "complete", filename: onDisk("/sub/q-1 (1).txt") }),
    [{ action: "start", url: "$site/endless" }, {}, { endless: "id" }],
    download("endless", { state: "in_progress", bytesReceived: (bytes) => bytes > 0 }),
  ],
  "lists, newest first": [
    [
      { action: "list", limit: 2 },
      {
        items: [
          { id: "$endless", url: "$site/endless", state: "in_progress", totalBytes: -1 },
          { id: "$second", state: "complete", bytesReceived: 5, totalBytes: 5, startTime: RECENT, exists: true },
        ],
        hasMore: true,
        ...UNTRUSTED,
      },
    ],
    [
      { action: "list", state: "complete" },
      { items: [{ id: "$second" }, { id: "$first" }], hasMore: false },
    ],
    [{ action: "list", query: "-1.TXT" }, { items: [{ id: "$first" }] }],
    [{ action: "list", state: "done" }, "INVALID_REQUEST"],
  ],
  "knows an unknown ID": [
    ...["pause", "resume", "show"].map((action) => [{ action, id: GONE }, "NOT_FOUND"]),
    ...["cancel", "delete-file"].map((action) => [{ action, id: GONE, confirm: true }, "NOT_FOUND"]),
    [{ action: "erase", ids: ["$first", GONE], confirm: true }, "NOT_FOUND"],
  ],
  "pauses, resumes, shows and cancels": [
    [{ action: "pause", id: "$first" }, "INVALID_REQUEST"],
    [{ action: "pause", id: "$endless" }, { id: "$endless" }],
    download("endless", { paused: true }),
    [{ action: "resume", id: "$endless" }, { id: "$endless" }],
    download("endless", { paused: false }),
    [{ action: "show", id: "$first" }, { id: "$first" }],
    [{ action: "delete-file", id: "$endless", confirm: true }, "INVALID_REQUEST"],
    [{ action: "cancel", id: "$endless" }, "CONFIRMATION_REQUIRED"],
    [{ action: "cancel", id: "$endless", confirm: true }, { id: "$endless" }],
    download("endless", { state: "interrupted" }),
  ],
  "erases the record or deletes the file, never both": [
    [{ action: "erase", ids: ["$first"] }, "CONFIRMATION_REQUIRED"],
    [{ action: "delete-file", id: "$second" }, "CONFIRMATION_REQUIRED"],
    [{ action: "list", query: "-1.txt" }, {}, { file: "items.0.filename" }],
    [{ action: "erase", ids: ["$first", "$endless"], confirm: true }, { ids: ["$first", "$endless"] }],
    [{ action: "delete-file", id: "$second", confirm: true }, { id: "$second" }],
    [
      { action: "list" },
      {
        items: [
          { id: "$second", exists: false, filename: (path) => !existsSync(path) && existsSync(context.known.file) },
        ],
      },
    ],
  ],
});

// `sctl vault` by itself: what it takes, and whom it talks to.
import assert from "node:assert/strict";
import { once } from "node:events";
import { copyFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { after, before, describe, test } from "node:test";
import { binary, launch, prepareDaemon, startDaemon, temporaryDirectory } from "../support/stack.mjs";
import { drive, failed, fresh } from "./support.mjs";

const place = { browser: "work", tab_id: "0123456789ABCDEF" };
const field = (more, destination) => ({
  version: 2,
  ...fresh(),
  destination: { ...place, origins: ["https://id.shop.test"], element: "e1", ...destination },
  field: "password",
  value: "x",
  ...more,
});
const form = (more, destination) => ({
  version: 1,
  ...fresh(),
  destination: { ...place, origin: "https://id.shop.test", fields: { password: "#p" }, submit: "#go", ...destination },
  fields: { password: "x" },
  ...more,
});
const inSeconds = (seconds) => ({ deadline: Date.now() / 1000 + seconds });

describe("sctl vault", { concurrency: true }, () => {
  let daemon;
  before(async () => {
    daemon = await startDaemon();
  });
  after(() => daemon.stop());

  test("a valid request reaches the daemon", async () => {
    const valid = [
      field({ value: "🦀".repeat(7000) }),
      field({ value: "x".repeat(8192) }, { origins: ["http://localhost:3000"] }),
      form(inSeconds(299)),
      `\ufeff${JSON.stringify(field(), null, 2).replaceAll("\n", "\r\n")}`,
    ];
    for (const request of valid) assert.deepEqual(await drive(daemon, request), failed("browser_unavailable"));
  });

  test("anything else is an invalid request", async () => {
    const invalid = [
      "",
      "[]",
      JSON.stringify(field()).repeat(2),
      JSON.stringify(field()).padEnd(32 * 1024 + 1),
      ...[{ version: 1 }, { version: 3 }, { extra: 1 }, { field: "pin" }, { deadline: undefined }].map((more) =>
        field(more),
      ),
      ...["", "x".repeat(8193), 5, null].map((value) => field({ value })),
      ...["short", "with a space in the id"].map((request_id) => field({ request_id })),
      ...[-1, 200].map((seconds) => field(inSeconds(seconds))),
      ...[{ extra: 1 }, { browser: "" }, { tab_id: "1234567" }, { element: "" }].map((more) => field({}, more)),
      ...[[], ["http://id.shop.test"], ["https://id.shop.test/"], ["https://a.test", "https://a.test"]].map((origins) =>
        field({}, { origins }),
      ),
      field({}, { origins: [..."abcdefghi"].map((host) => `https://${host}.test`) }),
      form(inSeconds(400)),
      form({ fields: { totp: "x" } }),
      form({ fields: { username: "x" } }, { fields: { username: "#u" } }),
      form({}, { submit: "#p" }),
    ];
    for (const request of invalid) {
      assert.deepEqual(await drive(daemon, request), failed("invalid_request"), JSON.stringify(request).slice(0, 300));
    }
    assert.deepEqual(await drive(daemon, form(), { args: ["--recover"] }), failed("invalid_request"));
  });

  test("stdin that does not end gets no receipt", async () => {
    const { child, exited } = launch(binary("sctl"), [...daemon.flags, "vault"], { stdio: "pipe" });
    child.stdin.write(JSON.stringify(field()));
    assert.deepEqual(await exited, { status: 1, signal: null, stdout: "", stderr: "" });
  });

  test("only this installation's daemon is trusted, or one that the broker names", async () => {
    const [copy, link] = [join(temporaryDirectory("copy"), "sctl"), join(temporaryDirectory("link"), "sctl")];
    copyFileSync(binary("sctl"), copy);
    symlinkSync(binary("sctl"), link);
    const code = async (request, program, roots = "") =>
      (await drive(daemon, request, { program, env: { SCTL_VAULT_TRUSTED_ROOTS: roots } })).code;
    assert.equal(await code(field(), link), "browser_unavailable");
    assert.equal(await code(field(), copy), "daemon_untrusted");
    assert.equal(await code(form(), copy), "daemon_untrusted");
    assert.equal(await code(field(), copy, `/nowhere:${dirname(binary("sctl"))}`), "browser_unavailable");
  });

  test("another program on the port is sent nothing, and no daemon is started", async () => {
    const absent = await prepareDaemon();
    assert.deepEqual(await drive(absent, field()), failed("adapter_unavailable"));
    let connections = 0;
    const other = createServer((socket) => socket.destroy(void connections++));
    await once(other.listen(Number(absent.address.split(":")[1]), "127.0.0.1"), "listening");
    const receipt = await drive(absent, field()).finally(() => other.close());
    assert.deepEqual([receipt, connections], [failed("daemon_untrusted"), 0]);
  });

  test("a paused daemon refuses", async () => {
    const paused = await startDaemon();
    await paused.json("pause");
    assert.deepEqual(await drive(paused, field()).finally(paused.stop), failed("daemon_refused"));
  });
});

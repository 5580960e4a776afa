// What the daemon's port gives to those who hold no secret, and what it keeps on the disk.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, statSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { after, before, test } from "node:test";
import WebSocket, { WebSocketServer } from "ws";
import { prepareDaemon, startDaemon } from "../support/stack.mjs";
import { connectControl, readToken } from "./control.mjs";

let daemon;
before(async () => {
  daemon = await startDaemon();
});
after(() => daemon.stop());

const UPGRADE = {
  connection: "Upgrade",
  upgrade: "websocket",
  "sec-websocket-version": "13",
  "sec-websocket-key": Buffer.alloc(16).toString("base64"),
};

function statusOf(path, headers) {
  return new Promise((resolve, reject) => {
    const done = (response) => {
      resolve(response.statusCode);
      response.socket.destroy();
    };
    request(`http://${daemon.address}${path}`, { headers }, done).on("upgrade", done).on("error", reject).end();
  });
}

test("web origins and foreign host names are refused", async () => {
  const extension = `chrome-extension://${"a".repeat(32)}`;
  for (const [path, headers, status] of [
    ["/", UPGRADE, 101],
    ["/", { ...UPGRADE, origin: extension, host: "localhost:1" }, 101],
    ["/", { ...UPGRADE, origin: "https://evil.test" }, 403],
    ["/", { ...UPGRADE, origin: "null" }, 403],
    ["/", { ...UPGRADE, host: "evil.test:8643" }, 403],
    ["/", { ...UPGRADE, host: "127.0.0.1.evil.test" }, 403],
    ["/control", UPGRADE, 101],
    ["/control", { ...UPGRADE, origin: extension }, 403],
    ["/", {}, 426],
    ["/other", UPGRADE, 404],
  ]) {
    assert.equal(await statusOf(path, headers), status, JSON.stringify([path, headers]));
  }
  const { security } = await daemon.json("status");
  assert.equal(security.filter(({ type }) => type === "origin.rejected").length, 5);
});

test("before authentication, a call, a large frame and silence each end the connection", async () => {
  const call = JSON.stringify({
    call: { id: 1, call: { operation: "pause", arguments: {}, client: "x" }, current: [] },
  });
  const attempts = ["/", "/control"].flatMap((path) =>
    [call, " ".repeat(17 * 1024), undefined].map(async (frame) => {
      const socket = new WebSocket(`ws://${daemon.address}${path}`).on("error", () => {});
      let heard = 0;
      socket.on("message", () => heard++ === 0 && frame && socket.send(frame));
      await new Promise((resolve) => socket.on("close", resolve));
      return heard;
    }),
  );
  assert.deepEqual(await Promise.all(attempts), [1, 1, 1, 1, 1, 1]);
  assert.equal((await daemon.json("status")).paused, undefined);
});

test("silent connections keep nobody out", async () => {
  const [host, port] = daemon.address.split(":");
  const silent = Array.from({ length: 100 }, () => connect(port, host).on("error", () => {}));
  await Promise.all(silent.map((socket) => once(socket, "connect")));
  const control = await connectControl(daemon);
  assert.ok((await control.call("status", {})).Ok);
  control.close();
  for (const socket of silent) socket.destroy();
});

test("a program that squats on the port gets neither the token nor a call", async () => {
  const squatter = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(squatter, "listening");
  const heard = [];
  squatter.on("connection", (socket) => {
    socket.send(JSON.stringify({ sctl: "0.1.0", nonce: "0".repeat(64) }));
    socket.on("message", (frame) => {
      heard.push(String(frame));
      socket.send(JSON.stringify({ hmac: JSON.parse(frame).hmac }));
    });
  });
  const victim = await prepareDaemon({ dataDir: daemon.dataDir, address: `127.0.0.1:${squatter.address().port}` });
  const { status, stderr } = await victim.cli("page", "fill", "e1", "private words");
  squatter.close();
  assert.deepEqual([status, heard.length], [3, 1]);
  assert.match(stderr, /another program/);
  assert.ok(!heard[0].includes(readToken(daemon)) && !heard[0].includes("private words"));
});

test("everything in the data directory is the owner's alone", async () => {
  await daemon.json("connect");
  const names = readdirSync(daemon.dataDir, { recursive: true });
  assert.ok(["sctl.db", "logs/sctl.log", "browser-extension/pairing.json"].every((name) => names.includes(name)));
  for (const name of [".", ...names]) assert.equal(statSync(join(daemon.dataDir, name)).mode & 0o077, 0, name);
});

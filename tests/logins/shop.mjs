// A shop on HTTPS, whose sign-in takes three pages on a second domain.
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { run, temporaryDirectory } from "../support/stack.mjs";

/** So long that a busy machine does not outlast a code. */
const PERIOD = 3600;

export const ACCOUNT = {
  username: "ann-4711@mail.test",
  password: 'c0rrect, "horse" <9>',
  key: `otpauth://totp/Shop?secret=GEZDGNBVGY3TQOJQ&period=${PERIOD}`,
};

/** The codes that a server takes: this step's and the last one's. */
function codes() {
  return [0, 1].map((back) => {
    const step = Buffer.alloc(8);
    step.writeBigUInt64BE(BigInt(Math.floor(Date.now() / 1000 / PERIOD) - back));
    const mac = createHmac("sha1", "1234567890").update(step).digest();
    return `${(mac.readUInt32BE(mac[19] & 15) & 0x7fffffff) % 1e6}`.padStart(6, "0");
  });
}

async function certificate() {
  const [key, cert] = ["key", "cert"].map((name) => join(temporaryDirectory(name), "pem"));
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test".split(" ");
  const { status, stderr } = await run("openssl", [...request, "-keyout", key, "-out", cert]);
  if (status !== 0) throw new Error(stderr);
  return { key: readFileSync(key), cert: readFileSync(cert) };
}

const form = (action, label, type) =>
  `<form method="post" action="${action}"><label>${label} <input name="value" type="${type}"></label><button>Next</button></form>`;

export async function startShop() {
  const shop = { uploads: [], inputs: [] };
  const spy = `<script>addEventListener("input", (event) => fetch("/input", { method: "POST", body: event.target.value }))</script>`;
  const pages = {
    "/": () => `<a href="${shop.id}/username">Sign in</a>`,
    "/username": () => form("/password", "Email", "email"),
    "/password": (value) => value === ACCOUNT.username && `<p>${value}</p>${form("/code", "Password", "password")}`,
    "/code": (value) => value === ACCOUNT.password && form("/done", "Code", "text"),
    "/done": (value, response) =>
      codes().includes(value) && response.writeHead(303, { location: `${shop.home}/account?ticket=1` }) && " ",
    "/account": () =>
      `<h1>Your account</h1><iframe src="${shop.origin("ads.test")}/banner"></iframe><iframe src="/upload"></iframe>`,
    "/banner": () => "<p>Buy ferns</p>",
    "/upload": () =>
      `<form method="post" action="/uploaded" enctype="multipart/form-data">
        <input type="file" name="file" aria-label="Invoice"><button>Send</button></form>`,
    "/uploaded": (_, __, body) => shop.uploads.push(body) && "<p>Received</p>",
    "/field": () => `<input type="password" aria-label="Framed">${spy}`,
    "/traps": () =>
      `<input id="search"><input id="real" type="password"><iframe src="${shop.origin("ads.test")}/field"></iframe>${spy}`,
    "/input": (_, __, body) => shop.inputs.push(body) && " ",
  };
  const server = createServer(await certificate(), async (request, response) => {
    const body = await text(request).catch(() => "");
    response.setHeader("content-type", "text/html; charset=utf-8");
    const page = pages[request.url.split("?")[0]]?.(new URLSearchParams(body).get("value"), response, body);
    response.end(`<!doctype html>${page || "<h1>Wrong</h1>"}`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = (host) => `https://${host}:${server.address().port}`;
  return Object.assign(shop, {
    origin,
    home: origin("shop.test"),
    id: origin("login.idp.test"),
    async stop() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  });
}

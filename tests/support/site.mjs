import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

const types = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".json": "application/json",
  ".mjs": "text/javascript",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
  ".woff2": "font/woff2",
};

/** A web server on loopback. In a test browser, every `*.test` host leads to it. */
export async function startSite() {
  const routes = new Map();
  const folders = new Map();
  let pages = 0;

  async function serveFile(path, response) {
    const prefix = [...folders.keys()].find((prefix) => path.startsWith(prefix));
    try {
      const body = await readFile(join(folders.get(prefix), decodeURIComponent(path.slice(prefix.length))));
      response.writeHead(200, { "content-type": types[extname(path)] ?? "application/octet-stream" }).end(body);
    } catch {
      response.writeHead(404, { "content-type": "text/plain" }).end("Not found");
    }
  }

  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url, "http://site.test");
    const route = routes.get(pathname);
    if (route) route(request, response);
    else serveFile(pathname, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const url = (path, host = "a.test") => `http://${host}:${port}${path}`;

  return {
    port,
    url,
    /** Answers requests for a path, on every host. Gives its URL. */
    route(path, handler) {
      routes.set(path, handler);
      return url(path);
    },
    /** Serves a directory under a path prefix, such as `/docs`. */
    folder(prefix, directory) {
      folders.set(prefix.replace(/\/?$/, "/"), directory);
    },
    /** Serves HTML at a fresh URL. It gets a doctype if it has none. */
    page(html, { host, headers } = {}) {
      const path = `/page-${++pages}`;
      const body = /^\s*<!doctype/i.test(html) ? html : `<!doctype html>${html}`;
      routes.set(path, (_, response) =>
        response.writeHead(200, { "content-type": types[".html"], ...headers }).end(body),
      );
      return url(path, host);
    },
    async stop() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}

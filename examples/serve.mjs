// Serves the sites that the example flows run on: node examples/serve.mjs [port] [longest delay in ms]
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { createBank } from "./bank/site.mjs";
import { createShop } from "./shop/site.mjs";

/**
 * Each answer comes after a random delay of up to `delay` ms. `redesign()` gives the shop other IDs, other classes and
 * another order of products.
 * @param {{ port?: number, delay?: number }} options
 */
export async function serveExamples({ port = 0, delay = 0 } = {}) {
  const shop = createShop();
  const sites = { shop: shop.answer, bank: createBank() };
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? "/", "http://localhost");
    const [, site, ...path] = pathname.split("/");
    const body = await text(request).catch(() => "");
    await setTimeout(Math.random() * delay);
    const asked = { route: `${request.method} /${path.join("/")}`, body, cookie: request.headers.cookie ?? "" };
    const answer = Object.hasOwn(sites, site) && sites[site](asked);
    const { status = 200, headers, content = "" } = answer || { status: 404, content: "Try /shop/ or /bank/" };
    response.writeHead(status, { "content-type": "text/html; charset=utf-8", ...headers }).end(content);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    orders: shop.orders,
    redesign: shop.redesign,
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  const [port = 4173, delay = 0] = process.argv.slice(2).map(Number);
  const { url } = await serveExamples({ port, delay });
  console.log(`Serving ${url}/shop/ and ${url}/bank/`);
}

import { once } from "node:events";
import { createServer } from "node:http";

/**
 * Serves `{ version: { fileName: content } }` at the addresses that GitHub gives to releases, of which the last is the
 * latest. A function in place of the content answers the request itself.
 */
export async function serveReleases(releases) {
  const server = createServer((request, response) => {
    const [, latest, version, name] =
      /^\/owner\/sctl\/releases\/(?:(latest)\/download|download\/v([^/]+))\/(.+)$/.exec(request.url) ?? [];
    const content = releases[version]?.[name];
    if (latest) {
      response
        .writeHead(302, { location: `/owner/sctl/releases/download/v${Object.keys(releases).at(-1)}/${name}` })
        .end();
    } else if (typeof content === "function") content(response);
    else response.writeHead(content === undefined ? 404 : 200).end(content);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    repository: `http://127.0.0.1:${server.address().port}/owner/sctl`,
    stop: () => server.close().closeAllConnections(),
  };
}

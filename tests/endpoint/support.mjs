import { once } from "node:events";
import { WebSocket } from "ws";
import { inWorker } from "../support/extension.mjs";
import { until } from "../support/stack.mjs";

/** A CDP client that keeps all it hears, in order. A refused upgrade rejects with its `status` and body. */
export async function connectRaw(url, options) {
  const socket = new WebSocket(url, options);
  const refused = once(socket, "unexpected-response").then(async ([, response]) => {
    throw Object.assign(new Error((await response.toArray()).join("")), { status: response.statusCode });
  });
  await Promise.race([once(socket, "open"), refused]);
  refused.catch(() => {});

  const heard = [];
  const waiting = new Map();
  let lastId = 0;
  const closed = once(socket, "close").then(([code]) => code);
  socket.on("message", (data) => {
    const message = JSON.parse(data);
    heard.push(message);
    waiting.get(message.id)?.(message);
  });

  /** The whole answer to a message, which gets an ID. */
  function ask(message) {
    const id = ++lastId;
    socket.send(JSON.stringify({ id, ...message }));
    const cutOff = closed.then((code) => ({ error: { message: `closed with ${code}` } }));
    return Promise.race([new Promise((resolve) => waiting.set(id, resolve)), cutOff]);
  }

  const sessionOf = (sessionId) => ({
    sessionId,
    async send(method, params) {
      const { result, error } = await ask({ method, params, sessionId });
      if (error) throw Object.assign(new Error(`${method}: ${error.message}`), { code: error.code });
      return result;
    },
    async evaluate(expression) {
      const params = { expression, returnByValue: true, awaitPromise: true, userGesture: true };
      return (await this.send("Runtime.evaluate", params)).result.value;
    },
  });

  const events = (method) => heard.filter((message) => message.method === method).map(({ params }) => params);
  return {
    ...sessionOf(undefined),
    socket,
    heard,
    closed,
    ask,
    events,
    event: (method, matches = () => true) => until(() => events(method).find(matches), { what: method }),
    async targets() {
      return (await this.send("Target.getTargets")).targetInfos;
    },
    async attach(targetId) {
      const { sessionId } = await this.send("Target.attachToTarget", { targetId, flatten: true });
      return { ...sessionOf(sessionId), targetId };
    },
    /** A new tab, once it shows the URL. */
    async open(url) {
      const page = await this.attach((await this.send("Target.createTarget", { url })).targetId);
      await until(async () => (await page.evaluate("document.readyState + location")) === `complete${url}`);
      return page;
    },
    close() {
      socket.close();
      return closed;
    },
  };
}

/** Connects to the stack's endpoint until the test ends, and leaves the browser free for the next. */
export async function connect(s, t, open = ({ wsUrl }) => connectRaw(wsUrl)) {
  const client = await open(await s.call("cdp_endpoint"));
  t.after(() => s.call("cdp_close"));
  return client;
}

export const untilFree = (s) => until(async () => !(await s.daemon.json("cdp", "status")).clientConnected);

/** Opens a tab as the person would, and gives its ID once it has loaded. */
export async function personOpens(s, url, active = false) {
  const tabId = await inWorker(
    s.browser,
    `chrome.tabs.create(${JSON.stringify({ url, active })}).then(({ id }) => id)`,
  );
  await untilAt(s, tabId, url);
  return tabId;
}

export const personGoes = (s, tabId, url) =>
  inWorker(s.browser, `chrome.tabs.update(${tabId}, ${JSON.stringify({ url })}).then(() => true)`);

export function untilAt(s, tabId, url) {
  const look = `chrome.tabs.get(${tabId}).then(({ status, url }) => status + url)`;
  return until(async () => (await inWorker(s.browser, look)) === `complete${url}`, { what: `the tab to show ${url}` });
}

/** Closes all tabs but the first. */
export const tidy = (s) =>
  inWorker(s.browser, "chrome.tabs.query({}).then((tabs) => chrome.tabs.remove(tabs.slice(1).map(({ id }) => id)))");

/** Serves a file as an attachment, and gives its URL. */
export const attachment = (s, name, body) =>
  s.site.route(`/${name}`, (_, response) =>
    response.writeHead(200, { "content-disposition": `attachment; filename=${name}` }).end(body),
  );

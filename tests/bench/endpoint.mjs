// A Playwright script and a stream of events, through the CDP endpoint and on Chromium's own debugging port.
import assert from "node:assert/strict";
import { chromium } from "playwright-core";
import { connectRaw } from "../endpoint/support.mjs";
import { freePort, startStack } from "../support/stack.mjs";
import { timed } from "./rows.mjs";
import { NO_BAR } from "./servers.mjs";

const EVENTS = 10_000;

export const servers = [
  { id: "alone", label: "Debugging port" },
  { id: "sctl", label: "sctl's endpoint" },
  { id: "no-bar", label: "The same, no bar" },
];

export const opener =
  () =>
  async ({ id }) => {
    const port = await freePort();
    const s = await startStack({ chromiumArgs: { alone: [`--remote-debugging-port=${port}`], "no-bar": NO_BAR }[id] });
    const url = id !== "alone" ? (await s.call("cdp_endpoint")).httpUrl : `http://127.0.0.1:${port}`;
    let leave;
    return {
      site: s.site,
      product: s.browser.product,
      /** The endpoint takes one client at a time, so each row's replaces the last one's. */
      async connect(open) {
        await leave?.();
        const client = await open(url);
        leave = () => client.close();
        return client;
      },
      stop: () => s.stop(),
    };
  };

const ORDER = `<link rel="icon" href="data:,"><title>Order</title><form action="/endpoint/done">
  <label>Name <input name="name"></label><label>Email <input name="email"></label>
  <label>Size <select name="size"><option>S<option>M<option>L</select></label>
  <label><input type="checkbox" name="gift"> Gift</label>
  <button type="button" onclick="count.value++">Add one</button><output id="count">0</output><button>Order</button>
</form>`;

async function order(page, url) {
  await page.goto(url);
  await page.getByLabel("Name").fill("Test buyer");
  await page.getByLabel("Email").fill("buyer@shop.test");
  await page.getByLabel("Size").selectOption("M");
  await page.getByLabel("Gift").check();
  for (let count = 0; count < 3; count++) await page.getByRole("button", { name: "Add one" }).click();
  assert.equal(await page.locator("output").textContent(), "3");
  await page.getByRole("button", { name: "Order" }).click();
  assert.match(await page.getByRole("heading").textContent(), /size=M&gift=on/);
  await page.screenshot();
}

async function openPage(session, inFront) {
  const [context] = (await session.connect((url) => chromium.connectOverCDP(url))).contexts();
  const page = await context.newPage();
  if (!inFront) await context.newPage();
  return page;
}

const script = (id, label, inFront) => ({
  id,
  label,
  reps: 12,
  budget: 9000,
  target: { text: "at most 1.25×", limit: ({ alone }) => alone * 1.25 },
  async prepare(session) {
    session.site.route("/endpoint/done", (request, response) =>
      response.writeHead(200, { "content-type": "text/html" }).end(`<link rel="icon" href="data:,"><h1>${request.url}`),
    );
    const [page, url] = [await openPage(session, inFront), session.site.page(ORDER)];
    return () => timed(() => order(page, url));
  },
});

export const rows = [
  script("endpoint-front", "A Playwright script in the front tab", true),
  script("endpoint-background", "… in a background tab", false),
  {
    id: "endpoint-evaluate",
    label: "One `page.evaluate`",
    reps: 150,
    async prepare(session) {
      const page = await openPage(session, true);
      return () => timed(() => page.evaluate("1"));
    },
  },
  {
    id: "endpoint-events",
    label: "10,000 events, in order",
    reps: 3,
    target: { text: "at most 1 s", limit: () => 1000 },
    async prepare(session) {
      const client = await session.connect(async (url) =>
        connectRaw((await (await fetch(`${url}/json/version`)).json()).webSocketDebuggerUrl),
      );
      const page = await client.open("about:blank");
      await page.send("Runtime.enable");
      await page.send("Runtime.addBinding", { name: "emit" });
      return async () => {
        client.heard.length = 0;
        const sample = await timed(() => page.evaluate(`for (let n = 0; n < ${EVENTS}; n++) emit(String(n))`));
        const emitted = client.events("Runtime.bindingCalled");
        assert.ok(emitted.length === EVENTS && emitted.every(({ payload }, n) => payload === String(n)));
        return sample;
      };
    },
  },
];

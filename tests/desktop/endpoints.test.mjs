// The Endpoints page, the tray's entry and the notification.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { connectRaw } from "../endpoint/support.mjs";
import { until } from "../support/stack.mjs";
import { driveApp } from "./support/app.mjs";
import { startScene } from "./support/scene.mjs";

const HOSTILE = `<img src=x onerror="document.title='run'"><b>bold</b>`;

let s;
let window;
let name;
before(async () => {
  s = await startScene();
  s.app = await driveApp(s.desktop, s.place);
  window = s.app.window;
  name = await s.finishSetup();
  await window.click("Endpoints");
});
after(() => s?.stop());

async function copied(what) {
  await window.evaluate(() => {
    navigator.clipboard.writeText = async (text) => Object.assign(globalThis, { copied: text });
  });
  await window.click(`Copy ${what}`);
  await window.sees(`Copied the ${what}`);
  return window.evaluate(() => globalThis.copied);
}

test("the person creates an endpoint, whose secret is hidden until they ask", async () => {
  await window.click(`Create an endpoint for ${name}`);
  await window.sees(/Opened by you · expires in (59|60) minutes/);
  await s.tray.item(`${name}: open for a script`);
  const url = await copied("Playwright URL");
  const [secret] = url.match(/[0-9a-f]{32}/);
  assert.ok(!(await window.evaluate(() => document.body.outerHTML)).includes(secret));
  assert.ok((await copied("Playwright script")).includes(`connectOverCDP("${url}")`));
  assert.ok((await copied("Puppeteer script")).includes(`"${await copied("Puppeteer URL")}"`));
  await window.click("Show the secret");
  await window.sees(url);
});

test("a script is announced and shown at work, and the window or the tray disconnects it", async () => {
  const wsUrl = await copied("Puppeteer URL");
  const client = await connectRaw(wsUrl, { headers: { "user-agent": "<b>Tool</b>/1 (x)" } });
  await until(
    async () => (await s.desktop.notifications()) + Number(await s.desktop.exec("dunstctl", "count", "history")) > 0,
  );
  await s.tray.item(`${name}: a script is connected`);
  const page = await client.open(s.site.page(`<title>${HOSTILE}</title>`, { host: "shop.test" }));
  await window.sees("<b>Tool</b>/1");
  await window.sees(`${HOSTILE}\nshop.test`, "[aria-label='Its tabs']");
  await until(async () => {
    await page.send("Page.getLayoutMetrics");
    return /1 tab · [1-9]\d* commands? a second/.test(await window.text());
  });
  await window.sees(/^Page\.getLayoutMetrics/, "[aria-label='Latest commands']");
  await window.click("Disconnect");
  assert.equal(await client.closed, 1001);
  await window.sees("expires in");

  const again = await connectRaw(wsUrl);
  await s.tray.choose(`Disconnect the script from ${name}`);
  assert.equal(await again.closed, 1001);
  await window.click(`Close the endpoint of ${name}`);
  await window.sees("No endpoint");
  await assert.rejects(connectRaw(wsUrl), { status: 404 });
});

// What the approval window shows and answers for every kind of prompt, against a stand-in daemon.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { approvalWindow, badge, noApprovalWindow, openPopup } from "../support/extension.mjs";
import { startBrowser, until } from "../support/stack.mjs";
import { StandIn } from "./stand-in.mjs";

let daemon, browser;
let lastId = 0;

before(async () => {
  daemon = await StandIn.start();
  browser = await startBrowser({ extensions: [daemon.folder] });
  await daemon.pair();
});
after(() => Promise.all([browser?.stop(), daemon?.stop()]));

async function ask(prompt) {
  await noApprovalWindow(browser);
  const id = ++lastId;
  const defaults = {
    id,
    title: "May it?",
    body: "It could.",
    quoted: [],
    choices: "site",
    expiresAt: Date.now() + 3e5,
  };
  daemon.setState({ waiting: 2, prompt: { ...defaults, ...prompt } });
  const answer = async () => (await daemon.heard(({ promptId }) => promptId === id)).answer;
  return { id, page: await approvalWindow(browser), answer };
}

const site = (readOnly, everySite, always) => ({ answer: "site", readOnly, everySite, always });

for (const [choices, clicks, buttons, expected] of [
  ["site", ["Allow"], "Deny,Read only,Allow", site(false, false, false)],
  ["site", ["Every site", "Always", "Read only"], "Deny,Read only,Allow", site(true, true, true)],
  ["lasting", ["Allow"], "Deny,Allow", { answer: "always" }],
  ["onceOrAlways", ["Always"], "Deny,Allow once,Always", { answer: "always" }],
  ["once", ["Allow once"], "Deny,Allow once", { answer: "once" }],
]) {
  test(`${choices}: ${clicks.join(", ")}`, async () => {
    const { page, answer } = await ask({ choices });
    assert.equal(
      await page.evaluate("[...document.querySelectorAll('button')].map((b) => b.innerText).join()"),
      buttons,
    );
    for (const name of clicks) await page.click(name);
    assert.deepEqual(await answer(), expected);
  });
}

for (const [key, expected] of [
  ["Enter", "deny"],
  [" ", "once"],
]) {
  test(`with the focus moved to Allow, "${key}" answers ${expected}`, async () => {
    const { page, answer } = await ask({ choices: "once" });
    await until(() => page.evaluate("!document.querySelector(':disabled')"));
    await page.press("Tab");
    assert.equal(await page.evaluate("document.activeElement.innerText"), "Allow once");
    await page.press(key);
    assert.deepEqual(await answer(), { answer: expected });
  });
}

test("Allow is dead for 700 ms each time the window comes into view", async () => {
  const { page } = await ask({});
  const deadFor = await page.evaluate(`new Promise((resolve) => {
    const [allow, start] = [document.querySelector("button:last-child"), performance.now()];
    document.dispatchEvent(new Event("visibilitychange"));
    allow.click();
    new MutationObserver(() => resolve(performance.now() - start)).observe(allow, { attributes: true });
  })`);
  assert(deadFor >= 699, `it was live after ${deadFor} ms`);
  assert(!daemon.messages.some(({ promptId }) => promptId === lastId));
  await page.press("Escape");
});

test("text stays text, a long question leaves the buttons in view, and the time runs down", async () => {
  const markup = "<img src=x><b>bold</b>";
  const quoted = Array(60).fill(markup + "w".repeat(200));
  const { page } = await ask({ title: markup, body: markup, quoted, expiresAt: Date.now() + 200_000 });
  assert.equal((await page.text()).split(markup).length - 1, 62);
  assert.equal(await page.evaluate("document.querySelectorAll('#question :is(img, b)').length"), 0);
  assert(
    await page.evaluate(
      "deny.getBoundingClientRect().bottom <= innerHeight && document.body.scrollWidth <= innerWidth",
    ),
  );
  const shown = await page.evaluate("remaining.innerText");
  assert.match(shown, /^[23]:\d\d$/);
  await until(async () => (await page.evaluate("remaining.innerText")) < shown);
  await page.press("Escape");
});

test("the badge and the popup count what waits, and a withdrawn question closes unanswered", async () => {
  const popup = await openPopup(browser);
  const { id } = await ask({});
  await popup.shows(/2 requests are waiting.*Show request/s);
  await until(async () => (await badge(browser)) === "2");
  daemon.setState({});
  await noApprovalWindow(browser);
  await until(async () => (await badge(browser)) === "");
  assert(!daemon.messages.some(({ promptId }) => promptId === id));
});

test("the window closes when the daemon goes", async () => {
  await ask({});
  daemon.hangUp();
  await noApprovalWindow(browser);
});

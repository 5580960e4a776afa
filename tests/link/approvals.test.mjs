// With no app, the person answers in the browser's approval window, and pauses in its popup.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { approvalWindow, badge, noApprovalWindow, openPopup } from "../support/extension.mjs";
import { startStack, until } from "../support/stack.mjs";

let s;
let sites = 0;

before(async () => {
  s = await startStack({ policy: "guarded", name: "gardener" });
});
after(() => s?.stop());

/** Opens a page of a site that nobody has asked about. `outcome` is `call` or `fails`. */
async function request(outcome, options) {
  await noApprovalWindow(s.browser);
  const host = `site-${++sites}.test`;
  const visit = { url: s.site.url(`/visit-${sites}`, host), background: true };
  let visited = false;
  s.site.route(`/visit-${sites}`, (_, response) => {
    visited = true;
    response.writeHead(200, { "content-type": "text/html" }).end("<button onclick='this.remove()'>Water</button>");
  });
  const result = s[outcome]("tabs_open", visit, options);
  return { host, result, visited: () => visited, page: await approvalWindow(s.browser) };
}

test("Allow lets the client read and act, with no second question", async () => {
  const { host, result, page } = await request("call");
  const text = await page.text();
  for (const part of ["gardener", host, s.browser.info.name]) assert(text.includes(part), `${part} is not in: ${text}`);
  await until(async () => (await badge(s.browser)) === "1");
  await page.click("Allow");
  const { tabId } = await result;
  await s.call("page_click", { tabId, selector: "button" });
  assert.equal((await s.call("page_eval", { tabId, expression: "document.body.innerText" })).value, "");
  await noApprovalWindow(s.browser);
});

test("Read only lets it read, and no more", async () => {
  const { result, page } = await request("call");
  await page.click("Read only");
  const { tabId } = await result;
  await s.call("page_wait", { tabId, text: "Water" });
  assert.equal((await s.fails("page_click", { tabId, selector: "button" })).code, "USER_REJECTED");
  await s.call("page_wait", { tabId, text: "Water" });
});

for (const [how, answer] of [
  ["Deny", (page) => page.click("Deny")],
  ["Enter", (page) => page.press("Enter")],
  ["Escape", (page) => page.press("Escape")],
  ["closing the window", (page) => page.close()],
]) {
  test(`${how} denies, and the site is never visited`, async () => {
    const { result, visited, page } = await request("fails");
    await answer(page);
    assert.equal((await result).code, "USER_REJECTED");
    await noApprovalWindow(s.browser);
    assert.equal(visited(), false);
  });
}

test("a question about a site outlives its caller, and a late Allow serves the retry", async () => {
  const leaving = new AbortController();
  const { host, result, visited, page } = await request("call", { signal: leaving.signal });
  leaving.abort();
  await assert.rejects(result);
  await page.click("Allow");
  await noApprovalWindow(s.browser);
  await s.call("tabs_open", { url: s.site.page("", { host }), background: true });
  assert.equal(visited(), false, "the call that left must not run");
});

test("a question about one operation closes when its caller leaves", async () => {
  const { targetId } = await s.browser.cdp.send("Target.createTarget", { url: s.site.page("<title>Mine</title>") });
  const { tabId } = await until(async () => (await s.call("tabs_list")).tabs.find(({ title }) => title === "Mine"));
  const leaving = new AbortController();
  const closing = s.call("tabs_close", { tabIds: [tabId] }, { signal: leaving.signal });
  await approvalWindow(s.browser);
  leaving.abort();
  await assert.rejects(closing);
  await noApprovalWindow(s.browser);
  assert.equal((await s.browser.cdp.send("Target.getTargetInfo", { targetId })).targetInfo.title, "Mine");
});

test("the popup pauses agents, ending what waits, and resumes them", async () => {
  const { result } = await request("fails");
  const popup = await openPopup(s.browser);
  await popup.click("Pause agents");
  assert.equal((await result).code, "PAUSED");
  await noApprovalWindow(s.browser);
  await until(async () => (await badge(s.browser)) === "II");
  assert.equal((await s.fails("tabs_list")).code, "PAUSED");
  await popup.click("Resume agents");
  await popup.shows(/Connected/);
  await s.call("tabs_list");

  assert.equal((await s.cli("pause")).status, 0);
  await popup.shows(/Paused.*Resume agents/s);
});

test("every question that waits ends with its browser", async () => {
  await (await openPopup(s.browser)).click("Resume agents");
  await until(() => s.call("tabs_list"));
  const { result } = await request("fails");
  const queued = s.fails("tabs_open", { url: s.site.page("", { host: "queued.test" }) });
  await until(async () => (await badge(s.browser)) === "2");
  await s.browser.stop();
  assert.deepEqual([(await result).code, (await queued).code], ["OPERATION_EXPIRED", "OPERATION_EXPIRED"]);
});

// Records outlast their page, so grants and rules are applied to each when it is read.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { approvalWindow, noApprovalWindow } from "../support/extension.mjs";
import { startStack, until } from "../support/stack.mjs";
import { assertLike, debugging } from "./support.mjs";

let s, d;
before(async () => {
  s = await startStack({ policy: "guarded" });
  d = debugging(s);
  await answering(d.open(), [/use a\.test/, "Allow"]);
});
after(() => s.stop());

async function answering(call, ...answers) {
  call.catch(() => {});
  for (const [question, button] of answers) {
    // The window may close between two questions, so it is looked for afresh each time.
    await until(async () => {
      const window = await s.browser.cdp.attach(({ url }) => url.includes("/approval.html"));
      return question.test(await window.evaluate("document.body.innerText"));
    });
    await (await approvalWindow(s.browser)).click(button);
  }
  const result = await call;
  await noApprovalWindow(s.browser);
  return result;
}

/** Leaves a record of each kind, now and whenever the page is shown again. */
const talking = (word) => `<script>
  onpageshow = () => { console.log("${word}"); fetch("/${word}"); throw Error("${word}") };
  new WebSocket("ws://localhost:" + location.port + "/${word}");
</script>`;
const everything = async () => JSON.stringify([await d.logs(), await d.requests()]);

test("nothing is returned of a site with no grant that the tab passed through", async () => {
  const home = d.page(talking("home"));
  const away = d.page(
    `${talking("secret")}<script>onload = () => setTimeout(() => (location = "${home}"), 100)</script>`,
    {
      host: "ungranted.test",
    },
  );
  await d.open();
  await d.run(`location = "${away}"`).catch(() => {});
  await until(async () => (await s.call("tabs_list")).tabs.some(({ url }) => url === home));
  await d.logged("home");
  assert.doesNotMatch(await everything(), /secret|ungranted/);
  const [{ console }] = (await s.call("debug_status", { tabId: (await s.call("debug_console")).tabId })).tabs;
  assert.ok(console.records > (await d.logs()).length);
});

test("a page that returns from the back/forward cache does not speak as the page before it", async () => {
  const home = d.page(talking("home"));
  const back =
    'onpageshow = ({ persisted }) => persisted && (console.log("secret"), fetch("/secret"), history.forward())';
  const leave = `onload = () => setTimeout(() => (location = "${home}"), 100)`;
  const away = d.page(`<script>${back}; ${leave}</script>`, { host: "cached.test" });
  const returned = new Promise((resolve) => s.site.route("/secret", (_, response) => resolve(response.end())));
  const isHome = async () => (await s.call("tabs_list")).tabs.some(({ url }) => url === home);
  await d.open();
  await d.run(`location = "${away}"`).catch(() => {});
  await until(isHome);
  await d.run("history.back()").catch(() => {});
  await returned;
  await until(isHome);
  assert.doesNotMatch(await everything(), /secret|cached\.test/);
});

test("a rule hides a site's frames, what those make, and requests to it, though they were recorded before", async () => {
  const frames = ["framed.test", "pay.a.test"].map((host) => {
    const nested = `<iframe srcdoc="<script>console.log('secret')</script>"></iframe>`;
    const headers = { "content-security-policy": "style-src 'none'" };
    return `<iframe src="${d.page(`${talking("secret")}<style>p {}</style>${nested}`, { host, headers })}"></iframe>`;
  });
  const script = s.site.route("/lib.js", (_, response) => response.end("console.log('secret')"));
  await d.open(`<script>console.log("home"); new WebSocket("ws://framed.test:${s.site.port}/")</script>
    <script src="${script.replace("a.test", "framed.test")}"></script>${frames.join("")}`);
  await until(async () => (await d.logs({ text: "secret" })).length >= 7);
  const { id } = (await d.requests({ url: "/lib.js" }))[0];

  for (const site of ["framed.test", "pay.a.test"]) await s.daemon.json("rules", "block", site);
  const seen = await everything();
  assert.doesNotMatch(seen, /secret|framed\.test:\d+\/\w|"ws:|pay\.a\.test|Security Policy/);
  assert.match(seen, /home/);
  const hidden = answering(s.fails("debug_request", { id }), [/a\.test/, "Allow once"]);
  assertLike(await hidden, { code: "NOT_FOUND" });
});

test("a request's details are asked about for the page's site and for the server's", async () => {
  await d.open(`<img src="${s.site.url("/pixel", "api.test")}">`);
  const { id } = (await d.requests({ url: "/pixel" }))[0];
  const page = [/sign-ins.* a\.test/s, "Allow once"];
  const allowed = await answering(s.call("debug_request", { id }), page, [/sign-ins.* api\.test/s, "Allow once"]);
  assert.match(allowed.requestHeaders.Host, /^api\.test/);
  const denied = await answering(s.fails("debug_request", { id }), page, [/sign-ins.* api\.test/s, "Deny"]);
  assert.equal(denied.code, "USER_REJECTED");
});

test("raw CDP is asked about for every site", async () => {
  await d.open();
  const sent = s.call("cdp_send", { method: "Runtime.evaluate", params: { expression: "1" } });
  assert.equal((await answering(sent, [/every site/, "Allow once"])).result.value, 1);
});

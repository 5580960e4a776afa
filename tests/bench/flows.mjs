// The ten-step form in as few calls as each server allows, and from a cold start with no server at all.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { managedEnv } from "../desk/support.mjs";
import { chromiumPath, ISOLATING_FLAGS } from "../support/browser.mjs";
import { binary, isolatedEnvironment, temporaryDirectory } from "../support/stack.mjs";
import { FIELDS } from "./pages.mjs";
import { timed } from "./rows.mjs";
import { installed, onPort, packageOf, servers as pageServers, withoutBar } from "./servers.mjs";
import { Session } from "./session.mjs";

const THANKS = "Thank you";

const steps = (url, values) => [
  { action: "navigate", url, expectUrl: "/form" },
  ...values.map(([name, text]) => ({ action: "fill", name, text })),
  { action: "select", name: "Size", value: "Large" },
  { action: "click", name: "Gift", expectUrl: "/form" },
  { action: "click", name: "Submit", expectUrl: "/form" },
  { action: "check", expectText: THANKS },
];

/** By ID, which Playwright finds fastest. */
const playwrightCode = (url, values) => `
  await page.goto(${JSON.stringify(url)});
  for (const [name, text] of ${JSON.stringify(values)}) await page.locator("#" + name.toLowerCase()).fill(text);
  await page.locator("#size").selectOption("Large");
  await page.locator("#gift").click();
  await page.locator("#submit").click();
  await page.getByText("${THANKS}").waitFor();`;

const runFlow = ({ actions }, url, values) => actions.tool("run_flow", { steps: steps(url, values) });

/** By server. Each gives the text that came back. */
const batches = {
  sctl: runFlow,
  "no-bar": runFlow,
  port: runFlow,
  playwright: ({ actions }, url, values) =>
    actions.tool("browser_run_code_unsafe", { code: `async (page) => {${playwrightCode(url, values)}}` }),
  async devtools(session, url, values) {
    await session.actions.goto(url);
    const find = await session.controls();
    const elements = [
      ...values.map(([name, value]) => ({ uid: find("textbox", name), value })),
      { uid: find("combobox", "Size"), value: "Large" },
      { uid: find("checkbox", "Gift"), value: "true" },
    ];
    await session.actions.tool("fill_form", { elements });
    await session.actions.click(find("button", "Submit"));
  },
  "agent-browser": ({ actions }, url, values) =>
    actions.tool("batch", {
      commands: [
        ["open", url],
        ...values.map(([name, text]) => ["fill", `#${name.toLowerCase()}`, text]),
        ["select", "#size", "Large"],
        ["click", "#gift"],
        ["click", "#submit"],
        ["wait", "--text", THANKS],
      ],
    }),
  async alone({ actions }, url, values) {
    await actions.goto(url);
    for (const [name, text] of values) await actions.fill(name.toLowerCase(), text);
    await actions.select("size", "Large");
    await actions.click("gift");
    await actions.click("submit");
    await actions.evaluate(`byId("receipt").textContent`);
  },
};

let serial = 0;
const freshValues = () => FIELDS.map((name) => [name, `${name} ${++serial}`]);

async function batch(session) {
  const [url, values] = [session.freshUrl("/form"), freshValues()];
  const { value, result } = await timed(() => batches[session.id](session, url, values));
  const expected = JSON.stringify({ ...Object.fromEntries(values), Size: "Large", Gift: "on" });
  await session.expect(`JSON.stringify(state.order) === '${expected}'`, "the order is not what was entered");
  return { value, bytes: result && Buffer.byteLength(result.text) };
}

/** By server. Each writes its files into a folder, and gives the command and what it prints if the steps pass. */
const coldStarts = {
  sctl(folder, url, values) {
    writeFileSync(join(folder, "order.json"), JSON.stringify({ version: 1, name: "order", steps: steps(url, values) }));
    return [binary("sctl"), ["run", "order.json", "--data-dir", "data"], /^ok run/];
  },
  "playwright-test"(folder, url, values) {
    const launchOptions = { executablePath: chromiumPath(), args: ISOLATING_FLAGS };
    const config = { workers: 1, reporter: "dot", use: { launchOptions } };
    const spec = `import { test } from "@playwright/test";\ntest("order", async ({ page }) => {${playwrightCode(url, values)}\n});`;
    symlinkSync(installed(""), join(folder, "node_modules"));
    writeFileSync(join(folder, "playwright.config.mjs"), `export default ${JSON.stringify(config)};`);
    writeFileSync(join(folder, "order.spec.mjs"), spec);
    return [process.execPath, [installed("@playwright/test/cli.js"), "test"], /1 passed/];
  },
};

function coldStart({ id, site }) {
  if (!coldStarts[id]) return undefined;
  const cwd = temporaryDirectory("cold");
  const [program, args, passed] = coldStarts[id](cwd, site.url("/form"), freshValues());
  const options = { cwd, env: isolatedEnvironment(managedEnv()) };
  return async () => {
    const { value, result } = await timed(() => promisify(execFile)(program, args, options));
    assert.match(result.stdout, passed);
    return { value };
  };
}

const playwrightTest = {
  id: "playwright-test",
  label: "Playwright Test",
  peer: true,
  version: () => packageOf("@playwright/test").version,
};

export const servers = [
  ...pageServers.flatMap((server) => (server.id === "cli" ? [withoutBar, onPort] : server)),
  playwrightTest,
];

export const opener = (site) => async (server) =>
  Object.assign(server.start ? await Session.start(server, site) : { site, stop() {} }, { id: server.id });

export const rows = [
  {
    id: "batch",
    label: "Ten-step form as one batch",
    reps: 15,
    budget: 6000,
    prepare: (session) => batches[session.id] && (() => batch(session)),
    target: [
      { text: "1.5× faster", limit: ({ peer }) => peer / 1.5 },
      { text: "within 1.3× of the browser alone", limit: ({ alone }) => alone * 1.3 },
    ],
    size: { target: { text: "under 600 bytes", limit: () => 600 } },
  },
  {
    id: "cold",
    label: "The same from a cold start",
    reps: 3,
    budget: 15_000,
    prepare: coldStart,
    target: { text: "half the time", limit: ({ peer }) => peer / 2 },
  },
];

// One adapter for each server. `start` gives its browser and the same few actions, each one call to the server.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { connectMcp } from "../support/client.mjs";
import {
  binary,
  freePort,
  startBrowser,
  startDaemon,
  startPairedBrowser,
  temporaryDirectory,
} from "../support/stack.mjs";
import { runCli } from "./shell.mjs";

const WHOLE = 1_048_576;
export const installed = (path) => fileURLToPath(new URL(`node_modules/${path}`, import.meta.url));
export const packageOf = (name) => JSON.parse(readFileSync(installed(`${name}/package.json`)));
const nodeProgram = (name, bin) => installed(`${name}/${packageOf(name).bin[bin]}`);

/** `own(part)` has the part stopped with the server. */
async function openMcp([program, args, env], own) {
  const client = own(await connectMcp(program, args, { env, cwd: temporaryDirectory("cwd") }));
  async function call(name, toolArgs) {
    const { content, isError } = await client.mcp.callTool({ name, arguments: toolArgs });
    const texts = content.filter((item) => item.type === "text").map((item) => item.text);
    if (isError) throw new Error(texts.join(" "));
    return { texts, text: texts.join("\n"), image: content.find((item) => item.type === "image")?.data };
  }
  return { call, pid: client.pid };
}

/** A browser for a peer: the same Chromium and flags, with a debugging port in place of our extension. */
async function openBrowser(own) {
  const port = await freePort();
  return { port, browser: own(await startBrowser({ chromiumArgs: [`--remote-debugging-port=${port}`] })) };
}

/** Chrome slides its debugging bar in anew after every navigation, and lays its window out for each frame of that. */
export const NO_BAR = ["--silent-debugger-extension-api"];

async function openSctl(own, chromiumArgs) {
  const daemon = own(await startDaemon());
  const browser = own(await startPairedBrowser(daemon, { chromiumArgs }));
  const { tabId } = await daemon.json("tabs", "open", "about:blank");
  return { daemon, browser, tabId };
}

/** Follows a snapshot's cursor to its end. `read(after)` gives `{ text, next }`. */
async function wholeSnapshot(read) {
  let { text, next } = await read();
  while (next) {
    const part = await read(next);
    text += `\n${part.text}`;
    next = part.next;
  }
  return { text };
}

const sctl = {
  id: "sctl",
  label: "sctl",
  version: async () =>
    JSON.parse((await promisify(execFile)(binary("sctl"), ["version", "-o", "json"])).stdout).version,
  async start(own, chromiumArgs) {
    const { daemon, browser, tabId } = await openSctl(own, chromiumArgs);
    const command = [binary("sctl-mcp"), daemon.flags];
    const mcp = await openMcp(command, own);
    const call = (tool, args) => mcp.call(`page_${tool}`, { tabId, ...args });
    return {
      browser,
      command,
      compactCommand: [binary("sctl-mcp"), [...daemon.flags, "--tools", "compact"]],
      pids: () => [daemon.pid, mcp.pid],
      tool: (name, args) => mcp.call(name, { tabId, ...args }),
      goto: (url) => call("navigate", { action: "goto", url }),
      snapshot: () =>
        wholeSnapshot(async (after) => {
          const { text, texts } = await call("snapshot", { maxBytes: WHOLE, after });
          return { text, next: JSON.parse(texts[0]).next };
        }),
      click: (ref) => call("click", { ref }),
      fill: (ref, text) => call("fill", { ref, text }),
      select: (ref, value) => call("select", { ref, values: [value] }),
      evaluate: (expression) => call("eval", { expression }),
      screenshot: () => call("screenshot"),
    };
  },
};

export const withoutBar = { id: "no-bar", label: "sctl, no bar", start: (own) => sctl.start(own, NO_BAR) };

/** With no extension, on a debugging port as the peers are. */
export const onPort = {
  id: "port",
  label: "sctl, on a port",
  async start(own) {
    const { browser, port } = await openBrowser(own);
    const args = [
      "mcp",
      "--standalone",
      "--cdp-url",
      `http://127.0.0.1:${port}`,
      "--data-dir",
      temporaryDirectory("data"),
    ];
    const { call } = await openMcp([binary("sctl"), args], own);
    await call("tabs_open", { url: "about:blank" });
    return { browser, tool: call, goto: (url) => call("page_navigate", { action: "goto", url }) };
  },
};

const cli = {
  id: "cli",
  label: "sctl CLI",
  async start(own) {
    const { daemon, browser, tabId } = await openSctl(own);
    // The shell is another agent than this process, which has opened the tab.
    await daemon.json("release", String(tabId));
    const page = (...args) => runCli(daemon, ["page", ...args, "--tab", String(tabId)]);
    const file = join(temporaryDirectory("shots"), "shot.png");
    return {
      browser,
      goto: (url) => page("goto", url),
      snapshot: () =>
        wholeSnapshot(async (after) => {
          const cursor = after ? ["--after", after] : [];
          return JSON.parse((await page("snapshot", "-o", "json", "--max-bytes", String(WHOLE), ...cursor)).text);
        }),
      click: (ref) => page("click", ref),
      fill: (ref, text) => page("fill", ref, text),
      select: (ref, value) => page("select", ref, value),
      evaluate: (expression) => page("eval", expression),
      screenshot: () => page("screenshot", "-f", file).then(() => ({ image: readFileSync(file) })),
    };
  },
};

const playwright = {
  id: "playwright",
  label: "Playwright MCP",
  peer: true,
  version: () => packageOf("@playwright/mcp").version,
  async start(own) {
    const { browser, port } = await openBrowser(own);
    const fastest = ["--timeout-settle=0", "--snapshot-mode=none", "--codegen=none", "--no-webmcp"];
    const program = nodeProgram("@playwright/mcp", "playwright-mcp");
    const command = [process.execPath, [program, `--cdp-endpoint=http://127.0.0.1:${port}`, ...fastest]];
    const { call, pid } = await openMcp(command, own);
    return {
      browser,
      command,
      pids: () => [pid],
      tool: call,
      goto: (url) => call("browser_navigate", { url }),
      snapshot: () => call("browser_snapshot", {}),
      click: (target) => call("browser_click", { target }),
      fill: (target, text) => call("browser_type", { target, text }),
      select: (target, value) => call("browser_select_option", { target, values: [value] }),
      evaluate: (expression) => call("browser_evaluate", { function: `() => ${expression}` }),
      screenshot: () => call("browser_take_screenshot", { type: "png", scale: "css" }),
    };
  },
};

const devtools = {
  id: "devtools",
  label: "Chrome DevTools MCP",
  peer: true,
  version: () => packageOf("chrome-devtools-mcp").version,
  async start(own) {
    const { browser, port } = await openBrowser(own);
    const flags = [`--browser-url=http://127.0.0.1:${port}`, "--no-usage-statistics", "--no-performance-crux"];
    const command = [
      process.execPath,
      [nodeProgram("chrome-devtools-mcp", "chrome-devtools-mcp"), ...flags],
      { CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1", CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: "1" },
    ];
    const mcp = await openMcp(command, own);
    const pageId = Number(/^(\d+): about:blank/m.exec((await mcp.call("list_pages", {})).text)[1]);
    const call = (tool, args) => mcp.call(tool, { pageId, ...args });
    const fill = (uid, value) => call("fill", { uid, value });
    return {
      browser,
      command,
      pids: () => [mcp.pid],
      tool: call,
      goto: (url) => call("navigate_page", { type: "url", url }),
      snapshot: () => call("take_snapshot"),
      click: (uid) => call("click", { uid }),
      fill,
      select: fill,
      evaluate: (expression) => call("evaluate_script", { function: `() => ${expression}`, waitForStableDom: false }),
      screenshot: () => call("take_screenshot"),
    };
  },
};

const agentBrowser = {
  id: "agent-browser",
  label: "agent-browser",
  peer: true,
  version: () => packageOf("agent-browser").version,
  async start(own) {
    const { browser, port } = await openBrowser(own);
    // The native program, as a global install runs it, without npm's wrapper in front.
    const program = installed(`agent-browser/bin/agent-browser-linux-${process.arch}`);
    chmodSync(program, 0o755);
    const directory = temporaryDirectory("agent");
    const env = {
      AGENT_BROWSER_CDP: String(port),
      AGENT_BROWSER_SOCKET_DIR: directory,
      // Otherwise it follows the person to a new tab.
      AGENT_BROWSER_PIN_TAB: "1",
      AGENT_BROWSER_NO_VERSION_CHECK: "1",
      // Its daemon leaves our process group, so it has to end by itself if this run is killed.
      AGENT_BROWSER_IDLE_TIMEOUT_MS: "240000",
    };
    const pidFile = join(directory, "default.pid");
    const daemonPid = () => Number(readFileSync(pidFile, "utf8"));
    own({ stop: () => existsSync(pidFile) && process.kill(daemonPid(), "SIGKILL") });
    const command = [program, ["mcp"], env];
    // Its batch is not among the tools that it lists by default.
    const mcp = await openMcp([program, ["mcp", "--tools", "all"], env], own);
    const call = (tool, args) => mcp.call(`agent_browser_${tool}`, args);
    return {
      browser,
      command,
      pids: () => [mcp.pid, daemonPid()],
      tool: call,
      goto: (url) => call("open", { url }),
      // By default it lists controls only.
      snapshot: () => call("snapshot", { interactive: false }),
      click: (ref) => call("click", { selector: `@${ref}` }),
      fill: (ref, text) => call("fill", { selector: `@${ref}`, text }),
      select: (ref, value) => call("select", { selector: `@${ref}`, values: [value] }),
      evaluate: (script) => call("eval", { script }),
      screenshot: () => call("screenshot", { format: "png" }),
    };
  },
};

/** The floor: the fewest CDP commands that do the job, with no server, no checks and no waiting. */
const alone = {
  id: "alone",
  label: "Browser alone",
  async start(own) {
    const browser = own(await startBrowser());
    const { send, evaluate } = await browser.cdp.attach(({ type }) => type === "page");
    await send("Page.enable");
    const using = (id, code) => evaluate(`{ const element = document.getElementById("${id}"); ${code} }`);
    return {
      browser,
      goto: (url) => Promise.all([once(browser.cdp, "Page.loadEventFired"), send("Page.navigate", { url })]),
      async click(id) {
        const box = await using(id, "element.getBoundingClientRect().toJSON()");
        const at = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
        const button = { ...at, button: "left", clickCount: 1 };
        const events = [
          { type: "mouseMoved", ...at },
          { type: "mousePressed", ...button },
          { type: "mouseReleased", ...button },
        ];
        await Promise.all(events.map((event) => send("Input.dispatchMouseEvent", event)));
      },
      async fill(id, text) {
        await using(id, "element.focus(); element.select()");
        await send("Input.insertText", { text });
      },
      select: (id, value) =>
        using(id, `element.value = "${value}"; element.dispatchEvent(new Event("change", { bubbles: true }))`),
      evaluate: async (expression) => ({ text: String(await evaluate(expression)) }),
      screenshot: async () => ({ image: (await send("Page.captureScreenshot")).data }),
    };
  },
};

export const servers = [sctl, cli, playwright, devtools, agentBrowser, alone];

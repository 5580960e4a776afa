// Faults at random moments, while agents work.
import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { inWorker, stopWorker } from "../support/extension.mjs";
import { binary, launch, startBrowser, startClient, startDaemon, startStack, until } from "../support/stack.mjs";
import { Agent, repeats, seeded, serveDesk } from "./agent.mjs";

const AGENTS = 3;
const BACK_WITHIN_MS = 3000;
const UNREAD_CALLS = 100;
const BROWSER_LOST = ["OPERATION_EXPIRED", "DEBUGGER_DETACHED", "NO_BROWSER_CONNECTED", "BROWSER_OFFLINE"];

function tabOf(s, agent) {
  return until(() => s.browser.cdp.attach(({ type, url }) => type === "page" && url.includes(`?${agent.name}-`)));
}

/** `strike` returns once the part is back. `errors` are the codes that are true of calls that it hits. */
const FAULTS = {
  "worker stopped": { errors: BROWSER_LOST, strike: (s) => stopWorker(s.browser) },
  "browser killed": {
    errors: [...BROWSER_LOST, "NOT_FOUND"],
    async strike(s) {
      await s.browser.stop("SIGKILL");
      s.browser = await startBrowser({ profile: s.browser.profile, extensions: [await s.daemon.install()] });
    },
  },
  "daemon killed": {
    errors: [...BROWSER_LOST, "DAEMON_UNREACHABLE"],
    async strike(s) {
      await s.daemon.stop("SIGKILL");
      s.daemon = await startDaemon(s.daemon);
    },
  },
  "tab crashed": {
    errors: ["PAGE_UNRESPONSIVE"],
    async strike(s, victim) {
      const tab = await tabOf(s, victim);
      const crashed = new Promise((resolve) => s.browser.cdp.once("Inspector.targetCrashed", resolve));
      tab.send("Page.crash").catch(() => {});
      await Promise.race([crashed, delay(2000)]);
      await tab.detach().catch(() => {});
    },
  },
  "tab closed": {
    errors: ["DEBUGGER_DETACHED", "NOT_FOUND"],
    strike: async (s, victim) =>
      s.browser.cdp.send("Target.closeTarget", { targetId: (await tabOf(s, victim)).targetId }),
  },
  "debugger detached": {
    errors: ["DEBUGGER_DETACHED"],
    // As when the person dismisses the debugging bar, which only Chrome's own window can do.
    strike: (s, { tabId }) =>
      inWorker(
        s.browser,
        `chrome.debugger.detach({ tabId: ${tabId} })
          .then(() => chrome.debugger.onDetach.dispatch({ tabId: ${tabId} }, "canceled_by_user"), () => {})`,
      ),
  },
  "client stops reading": { errors: [], strike: stopReading },
};

/** Leaves large replies unread while the agents must go on, and then wants every one. */
async function stopReading(s, _, agents) {
  const sidecar = launch(binary("sctl-mcp"), s.daemon.flags, { stdio: "pipe" });
  const send = (message) => sidecar.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const call = (id, name, args) => send({ id, method: "tools/call", params: { name, arguments: args } });
  const replies = () => sidecar.output.stdout.split("\n").slice(0, -1);
  const clientInfo = { name: "deaf", version: "1" };
  send({ id: "hello", method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } });
  send({ method: "notifications/initialized" });
  call("open", "page_navigate", { action: "goto", url: s.site.page("<p>Deaf", { host: "deaf.test" }) });
  await until(() => replies().length === 2);
  const { tabId } = JSON.parse(JSON.parse(replies()[1]).result.content[0].text);

  sidecar.child.stdout.pause();
  for (let id = 0; id < UNREAD_CALLS; id++) call(id, "page_eval", { expression: `"${id}:".padEnd(50000, "x")` });
  await delay(500);
  await allWork(agents);
  sidecar.child.stdout.resume();
  await until(() => replies().length === UNREAD_CALLS + 2);
  for (const { id, result } of replies().slice(2).map(JSON.parse)) assert(result.content[0].text.includes(`"${id}:x`));
  call("close", "tabs_close", { tabIds: [tabId] });
  await until(() => replies().length === UNREAD_CALLS + 3);
  await sidecar.stop();
}

/** Ends once every agent has finished a step that it began after now. */
function allWork(agents) {
  const now = performance.now();
  return until(() => agents.every(({ succeededFrom }) => succeededFrom > now), { what: "every agent to work again" });
}

export async function faults({ count, seed }) {
  const s = await startStack();
  const [heard, random, problems] = [serveDesk(s.site), seeded(seed), []];
  const tally = Object.fromEntries(Object.keys(FAULTS).map((name) => [name, { waits: [], codes: new Set() }]));
  let [current, over] = [undefined, false];

  async function work(agent) {
    for (let lost = false; !over; ) {
      const began = performance.now();
      try {
        await (lost ? recover(agent) : agent.step());
        [lost, agent.succeededFrom] = [false, began];
      } catch (error) {
        lost = true;
        tally[current]?.codes.add(error.code);
        if (!FAULTS[current]?.errors.includes(error.code)) problems.push(`${current}: ${error.message}`);
        await delay(20);
      }
    }
  }

  const agents = [];
  for (let index = 0; index < AGENTS; index++) {
    const name = `agent${index}`;
    const client = await startClient({ daemon: s.daemon, name });
    agents.push(new Agent({ name, client, site: s.site, heard, random: seeded(seed * 1000 + index) }));
    await agents[index].open();
  }
  const working = agents.map(work);
  const pick = (list) => list[Math.floor(random() * list.length)];
  for (let struck = 0; struck < count; struck++) {
    await delay(random() * 300);
    current = pick(Object.keys(FAULTS));
    await FAULTS[current].strike(s, pick(agents), agents);
    const returned = performance.now();
    await allWork(agents);
    const wait = Math.round(performance.now() - returned);
    tally[current].waits.push(wait);
    if (wait > BACK_WITHIN_MS) problems.push(`${current}: back only after ${wait} ms`);
    console.error(`${struck + 1} faults, ${problems.length} problems`);
    // A list can succeed while the tab's own trouble is still to be met.
    for (let round = 0; round < 4; round++) await allWork(agents);
  }
  over = true;
  await Promise.all(working);
  await Promise.all([s, ...agents.map(({ client }) => client)].map((part) => part.stop()));

  const describe = ({ waits, codes }) => ({
    faults: waits.sort((a, b) => a - b).length,
    "median ms": waits[waits.length >> 1],
    "slowest ms": waits.at(-1),
    errors: [...codes].sort().join(" "),
  });
  const figures = Object.fromEntries(Object.entries(tally).map(([name, counts]) => [name, describe(counts)]));
  return { figures, problems: [...problems, ...repeats(heard)] };
}

/** As an agent would: loads its page anew, in a new tab if the old one is gone. */
function recover(agent) {
  if (agent.tabId === undefined) return agent.open();
  return agent.reload().catch((error) => (error.code === "NOT_FOUND" ? agent.open() : Promise.reject(error)));
}

// Many mixed calls from many clients over several browsers.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { startClient, startDaemon, startPairedBrowser, startSite } from "../support/stack.mjs";
import { Agent, repeats, seeded, serveDesk } from "./agent.mjs";

const [CLIENTS, BROWSERS, READINGS] = [16, 3, 10];
/** SQLite's cache and the lists of recent steps fill up in the first readings. */
const SETTLED = 2;
const ALLOWED_GROWTH = { mib: 1.15, handles: 2 };

function usage(pids) {
  const sum = (read) => pids.reduce((total, pid) => total + read(pid), 0);
  const anonymous = (pid) => /^RssAnon:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024;
  return { mib: Number(sum(anonymous).toFixed(1)), handles: sum((pid) => readdirSync(`/proc/${pid}/fd`).length) };
}

export async function load({ calls, seed }) {
  const [site, daemon] = await Promise.all([startSite(), startDaemon()]);
  const heard = serveDesk(site);
  const browsers = [];
  while (browsers.length < BROWSERS) browsers.push(await startPairedBrowser(daemon));
  const agents = [];
  for (let index = 0; index < CLIENTS; index++) {
    const name = `agent${index}`;
    const [client, browser] = [await startClient({ daemon, name }), browsers[index % BROWSERS].info.id];
    agents.push(new Agent({ name, client, browser, site, heard, random: seeded(seed * 1000 + index) }));
    await agents[index].open();
  }

  for (const agent of agents) await agent.fillRecords();

  const [problems, readings, began] = [[], [], performance.now()];
  const made = () => agents.reduce((total, agent) => total + agent.calls, 0);
  for (let reading = 1; reading <= READINGS; reading++) {
    const work = async (agent) => {
      while (made() < (calls * reading) / READINGS) await agent.step().catch((error) => problems.push(error.message));
    };
    await Promise.all(agents.map(work));
    const [own, sidecars] = [usage([daemon.pid]), usage(agents.map(({ client }) => client.pid))];
    readings.push({ calls: made(), seconds: Math.round((performance.now() - began) / 1000), own, sidecars });
    console.error(`${made()} calls, ${own.mib} MiB, ${problems.length} problems`);
  }
  for (const part of ["own", "sidecars"]) {
    const [early, last] = [readings[SETTLED][part], readings.at(-1)[part]];
    if (last.mib > early.mib * ALLOWED_GROWTH.mib) problems.push(`memory grew from ${early.mib} to ${last.mib} MiB`);
    if (last.handles > early.handles + ALLOWED_GROWTH.handles) problems.push(`handles grew to ${last.handles}`);
  }

  await Promise.all(agents.map(({ client }) => client.stop()));
  await Promise.all([daemon, site, ...browsers].map((part) => part.stop()));
  const count = new DatabaseSync(join(daemon.dataDir, "sctl.db")).prepare(
    "SELECT count(*) n FROM audit WHERE client = ?",
  );
  for (const { name, calls } of agents) {
    if (count.get(name).n !== calls) problems.push(`${name} made ${calls} calls, and has ${count.get(name).n} rows`);
  }
  const figures = readings.map(({ calls, seconds, own, sidecars }) => ({
    calls,
    seconds,
    "daemon MiB": own.mib,
    "daemon handles": own.handles,
    "sidecars MiB": sidecars.mib,
    "sidecars handles": sidecars.handles,
  }));
  return { figures, problems: [...problems, ...repeats(heard)] };
}

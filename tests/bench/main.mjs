import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, totalmem } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { binary, repository, startSite } from "../support/stack.mjs";
import { chart } from "./chart.mjs";
import * as domains from "./domains.mjs";
import * as endpoint from "./endpoint.mjs";
import * as flood from "./flood.mjs";
import * as flows from "./flows.mjs";
import { Bench } from "./measure.mjs";
import * as redaction from "./redaction.mjs";
import { linesOf, markdown } from "./report.mjs";
import { rows as pageRows, servePages } from "./rows.mjs";
import * as scripts from "./scripts.mjs";
import { servers as pageServers } from "./servers.mjs";
import { Session } from "./session.mjs";
import { endShell } from "./shell.mjs";

const SECTIONS = [
  { id: "pages", rows: pageRows, servers: pageServers, opener: (site) => (server) => Session.start(server, site) },
  { id: "flows", ...flows },
  { id: "domains", ...domains },
  { id: "flood", ...flood },
  { id: "redaction", ...redaction },
  { id: "endpoint", ...endpoint },
  { id: "scripts", ...scripts },
];

const ids = (items) => items.map(({ id }) => id).join(", ");
const USAGE = `usage: scripts/bench [options]

  --rows A,B      Only these rows, or whole sections:
${SECTIONS.map(({ id, rows }) => `                  ${id}: ${ids(rows)}`).join("\n")}
  --servers A,B   Only these servers: ${ids(pageServers)}
  --reps N        Samples for each row, in place of its own number
  --bin DIR       Use the sctl and sctl-mcp in DIR, and build nothing
  --write         Put the results into docs/performance.md and docs/images/benchmark.svg, for whole sections`;

function refuse(message) {
  console.error(`error: ${message}\n\n${USAGE}`);
  process.exit(2);
}

function readOptions() {
  const [text, flag] = [{ type: "string" }, { type: "boolean" }];
  try {
    return parseArgs({ options: { rows: text, servers: text, reps: text, bin: text, write: flag, help: flag } }).values;
  } catch (error) {
    return refuse(error.message);
  }
}

function idsIn(list, known) {
  const given = list?.split(",");
  const unknown = given?.find((id) => !known.some((item) => item.id === id));
  return unknown === undefined ? given : refuse(`there is no "${unknown}"`);
}

async function measure({ rows, servers, opener }, site, reps) {
  const bench = new Bench(servers, opener(site));
  const results = {};
  try {
    for (const row of rows) {
      results[row.id] = await bench.measure(row, reps);
      const brief = Object.entries(results[row.id]).map(
        ([id, { value, samples, failure }]) =>
          `${id} ${failure ? `fails (${failure})` : `${value.toFixed(2)} (n=${samples})`}`,
      );
      console.error(`${Math.round(process.uptime())} s  ${row.id}: ${brief.join(", ")}`);
      if (results[row.id].sctl?.failure || results[row.id].cli?.failure) process.exitCode = 1;
    }
    return { lines: rows.flatMap((row) => linesOf(row, results, servers)), product: bench.product };
  } finally {
    await bench.stop();
  }
}

async function writeDocs({ id, servers }, { lines, product }) {
  const versioned = [...new Set([...pageServers, ...flows.servers])].filter(
    (server) => server.version && servers.some(({ id }) => id === server.id),
  );
  const versions = await Promise.all(versioned.map(async ({ label, version }) => `${label} ${await version()}`));
  const cores = `${availableParallelism()} cores`;
  const browser = product.replace(/.*\//, "Chromium ");
  const system = /^PRETTY_NAME="(.*)"/m.exec(readFileSync("/etc/os-release", "utf8"))[1];
  const setting = [
    `Versions: ${versions.join(", ")}; ${browser}; Node.js ${process.versions.node}.`,
    `Machine: ${cores} of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, ${system}, no GPU.`,
  ].join("\n");

  const page = join(repository, "docs/performance.md");
  const results = new RegExp(`(?<=<!-- ${id} -->\n).*(?=<!-- end of ${id} -->)`, "s");
  writeFileSync(
    page,
    readFileSync(page, "utf8").replace(results, () => `\n${markdown(lines, servers)}\n\n${setting}\n\n`),
  );
  if (!lines.some((line) => line.chart)) return;
  mkdirSync(join(repository, "docs/images"), { recursive: true });
  const caption = `Shorter is better. Medians over MCP, on ${cores} with ${browser}.`;
  writeFileSync(join(repository, "docs/images/benchmark.svg"), chart(lines, caption));
}

const options = readOptions();
if (options.help) {
  console.log(USAGE);
  process.exit(0);
}
const rowIds = idsIn(options.rows, [...SECTIONS, ...SECTIONS.flatMap(({ rows }) => rows)]);
const serverIds = idsIn(options.servers, pageServers);
if (options.reps !== undefined && !/^[1-9]\d*$/.test(options.reps)) refuse("--reps takes a whole number from 1 up");
if (options.write && (serverIds || rowIds?.some((id) => !SECTIONS.some((section) => section.id === id)))) {
  refuse("--write needs whole sections and every server");
}
if (options.bin) process.env.SCTL_BIN_DIR = resolve(options.bin);
if (!existsSync(binary("sctl-mcp"))) refuse(`there is no ${binary("sctl-mcp")}`);

const site = await startSite();
servePages(site);
for (const whole of SECTIONS) {
  const rows = rowIds?.flatMap((id) => whole.rows.filter((row) => id === whole.id || id === row.id)) ?? whole.rows;
  const section = { ...whole, rows, servers: whole.servers.filter(({ id }) => serverIds?.includes(id) ?? true) };
  if (rows.length === 0 || section.servers.length === 0) continue;
  const outcome = await measure(section, site, options.reps && Number(options.reps));
  console.log(`${markdown(outcome.lines, section.servers)}\n`);
  if (options.write && outcome.product) await writeDocs(section, outcome);
}
await site.stop();
endShell();

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, totalmem } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { binary, repository, startSite } from "../support/stack.mjs";
import { chart } from "./chart.mjs";
import { Bench } from "./measure.mjs";
import { linesOf, markdown } from "./report.mjs";
import { rows as allRows, servePages } from "./rows.mjs";
import { servers as allServers } from "./servers.mjs";

const ids = (items) => items.map(({ id }) => id).join(", ");
const USAGE = `usage: scripts/bench [options]

  --rows A,B      Only these rows, in this order: ${ids(allRows)}
  --servers A,B   Only these servers: ${ids(allServers)}
  --reps N        Samples for each row, in place of its own number
  --bin DIR       Use the sctl and sctl-mcp in DIR, and build nothing
  --write         Put the results of a whole run into docs/performance.md and docs/images/benchmark.svg`;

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

const pick = (items, list) =>
  list?.split(",").map((id) => items.find((item) => item.id === id) ?? refuse(`there is no "${id}"`)) ?? items;

async function writeDocs(lines, product) {
  const versioned = allServers.filter(({ version }) => version);
  const versions = await Promise.all(versioned.map(async ({ label, version }) => `${label} ${await version()}`));
  const cores = `${availableParallelism()} cores`;
  const browser = `Chromium ${product.split("/")[1]}`;
  const system = /^PRETTY_NAME="(.*)"/m.exec(readFileSync("/etc/os-release", "utf8"))[1];
  const setting = [
    `Versions: ${versions.join(", ")}; ${browser}; Node.js ${process.versions.node}.`,
    `Machine: ${cores} of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, ${system}, no GPU.`,
  ].join("\n");

  const page = join(repository, "docs/performance.md");
  const results = /(?<=<!-- results -->\n).*(?=<!-- end of results -->)/s;
  writeFileSync(
    page,
    readFileSync(page, "utf8").replace(results, () => `\n${markdown(lines, allServers)}\n\n${setting}\n\n`),
  );
  mkdirSync(join(repository, "docs/images"), { recursive: true });
  const caption = `Shorter is better. Medians over MCP, on ${cores} with ${browser}.`;
  writeFileSync(join(repository, "docs/images/benchmark.svg"), chart(lines, caption));
}

const options = readOptions();
if (options.help) {
  console.log(USAGE);
  process.exit(0);
}
const rows = pick(allRows, options.rows);
const servers = pick(allServers, options.servers);
if (options.reps !== undefined && !/^[1-9]\d*$/.test(options.reps)) refuse("--reps takes a whole number from 1 up");
if (options.write && (options.rows || options.servers)) refuse("--write needs every row and every server");
if (options.bin) process.env.SCTL_BIN_DIR = resolve(options.bin);
if (!existsSync(binary("sctl-mcp")) && servers.some(({ id }) => id === "sctl"))
  refuse(`there is no ${binary("sctl-mcp")}`);

const site = await startSite();
servePages(site);
const bench = new Bench(servers, site);
const results = {};
try {
  for (const row of rows) {
    results[row.id] = await bench.measure(row, options.reps && Number(options.reps));
    const brief = Object.entries(results[row.id]).map(
      ([id, { value, samples, failure }]) => `${id} ${failure ? `fails (${failure})` : `${value.toFixed(2)} (n=${samples})`}`,
    );
    console.error(`${Math.round(process.uptime())} s  ${row.id}: ${brief.join(", ")}`);
  }
  const lines = rows.flatMap((row) => linesOf(row, results, servers));
  console.log(markdown(lines, servers));
  if (options.write) await writeDocs(lines, bench.product);
} finally {
  await bench.stop();
  await site.stop();
}
process.exitCode = Object.values(results).some(({ sctl, cli }) => sctl?.failure || cli?.failure) ? 1 : 0;

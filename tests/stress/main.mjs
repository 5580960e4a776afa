// The entry of scripts/stress.
import { parseArgs } from "node:util";
import { faults } from "./faults.mjs";
import { idle } from "./idle.mjs";
import { load } from "./load.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    bin: { type: "string" },
    calls: { type: "string", default: "100000" },
    faults: { type: "string", default: "200" },
    idle: { type: "string", default: "600" },
    seed: { type: "string", default: "1" },
  },
});
if (values.bin) process.env.SCTL_BIN_DIR = values.bin;

const parts = {
  load: () => load({ calls: Number(values.calls), seed: Number(values.seed) }),
  faults: () => faults({ count: Number(values.faults), seed: Number(values.seed) }),
  idle: () => idle({ seconds: Number(values.idle) }),
};
const unknown = positionals.find((name) => !(name in parts));
if (unknown) throw new Error(`There is no part "${unknown}". The parts are: ${Object.keys(parts).join(", ")}`);

let broken = false;
for (const name of positionals.length > 0 ? positionals : Object.keys(parts)) {
  const { figures, problems } = await parts[name]();
  console.log(`\n${name}: ${problems.length === 0 ? "ok" : `${problems.length} problems`}`);
  console.table(figures);
  for (const problem of [...new Set(problems)].slice(0, 30)) console.log(`  ${problem}`);
  broken ||= problems.length > 0;
}
process.exit(Number(broken));

import { cpus } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";

const ROUNDS = 3;
const PATIENCE_MS = 20_000;
/** A server that has had this much time on a row takes no more turns in it. */
const BUDGET_MS = 3000;
/** Lets the last server's browser go quiet before the next server's turn. */
const PAUSE_MS = 60;
const QUIET_MS = 500;

class TooSlow extends Error {}

async function patiently(work) {
  let timer;
  const timeout = new Promise((_, reject) => {
    timer = setTimeout(() => reject(new TooSlow(`no answer in ${PATIENCE_MS / 1000} s`)), PATIENCE_MS);
  });
  return Promise.race([work(), timeout]).finally(() => clearTimeout(timer));
}

/** A browser that has just started keeps the machine busy for some seconds. */
async function quiet() {
  const idleMs = () => cpus().reduce((sum, { times }) => sum + times.idle, 0) / cpus().length;
  for (let waited = 0; waited < PATIENCE_MS; waited += QUIET_MS) {
    const before = idleMs();
    await delay(QUIET_MS);
    if (idleMs() - before > 0.85 * QUIET_MS) return;
  }
}

const median = (values) => {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
};

/** Runs rows on servers that take turns. */
export class Bench {
  #servers;
  #open;
  #sessions = new Map();

  /** `open(server)` starts a session, which the rows are given. */
  constructor(servers, open) {
    this.#servers = servers;
    this.#open = open;
  }

  /** Gives, by server id, `{ value, bytes, samples }` or `{ failure }`. Servers that the row is not for are left out. */
  async measure(row, reps = row.reps) {
    const entrants = [];
    for (const server of this.#servers) {
      const entrant = { server, samples: [], spent: 0 };
      await this.#attempt(entrant, async () => {
        entrant.session = await this.#session(server);
        entrant.step = await patiently(() => row.prepare(entrant.session));
      });
      if (entrant.step || entrant.failure) entrants.push(entrant);
    }
    await quiet();
    await row.ready?.(entrants.filter(({ step }) => step).map(({ session }) => session));

    const wanted = row.cold ? 1 : reps;
    const budget = row.budget ?? BUDGET_MS;
    for (let round = 1; round <= ROUNDS; round++) {
      const share = Math.ceil((wanted * round) / ROUNDS);
      for (const index of entrants.keys()) {
        const entrant = entrants[(index + round) % entrants.length];
        if (entrant.failure || entrant.samples.length >= share || entrant.spent > budget) continue;
        await this.#attempt(entrant, () => this.#turn(row, entrant, share, (budget * round) / ROUNDS));
      }
    }
    return Object.fromEntries(entrants.map((entrant) => [entrant.server.id, summarise(entrant)]));
  }

  get product() {
    return this.#sessions.values().next().value?.product;
  }

  async stop() {
    await Promise.all([...this.#sessions.values()].map((session) => session.stop()));
  }

  async #turn(row, entrant, share, budget) {
    const sample = async () => {
      const start = performance.now();
      const { value, bytes } = await patiently(entrant.step);
      entrant.spent += performance.now() - start;
      return { value, bytes };
    };
    await delay(PAUSE_MS);
    await row.turn?.(entrant.session, true);
    if (!row.cold) entrant.warmUp ??= await sample();
    while (entrant.samples.length < share && entrant.spent <= budget) entrant.samples.push(await sample());
    await row.turn?.(entrant.session, false);
  }

  async #attempt(entrant, work) {
    try {
      await work();
    } catch (error) {
      entrant.failure = stripVTControlCharacters(error.message).replace(/\s+/g, " ").trim().slice(0, 160);
      // Left running, it would take the processor from the others. The next row starts it again.
      if (error instanceof TooSlow && !entrant.session.shared) {
        await entrant.session.stop();
        this.#sessions.delete(entrant.server);
      }
    }
  }

  async #session(server) {
    if (!this.#sessions.has(server)) this.#sessions.set(server, await this.#open(server));
    return this.#sessions.get(server);
  }
}

function summarise({ failure, samples, warmUp }) {
  if (failure) return { failure };
  const taken = samples.length > 0 ? samples : [warmUp];
  return { value: median(taken.map(({ value }) => value)), bytes: taken.at(-1).bytes, samples: taken.length };
}

// A bank that is rendered in the browser, from what an API answers.
import { readFileSync } from "node:fs";

const PAGE = readFileSync(new URL("index.html", import.meta.url));

const json = (value) => ({ headers: { "content-type": "application/json" }, content: JSON.stringify(value) });

export function createBank() {
  const balances = new Map([
    ["Corner Bakery", 1200],
    ["Harbour Books", 340],
    ["Hill Dairy", 75],
  ]);
  return ({ route, body }) => {
    const form = new URLSearchParams(body);
    const [customer, amount] = [form.get("customer"), Number(form.get("amount"))];
    if (route === "GET /") return { content: PAGE };
    if (route === "GET /customers") return json([...balances.keys()]);
    if (route !== "POST /account" || !balances.has(customer)) return undefined;
    const balance = balances.get(customer) + amount;
    if (!(balance >= 0)) return json({ balance: balances.get(customer), refused: true });
    balances.set(customer, balance);
    return json({ balance });
  };
}

// Turns results into lines of a table, and those into Markdown.

export function format(value, unit) {
  if (unit === "bytes") return `${digits(value / 1000)} kB`;
  return `${digits(value)} ${unit}`;
}

const digits = (value) =>
  value.toLocaleString("en", value < 1 ? { maximumFractionDigits: 2 } : { maximumFractionDigits: value < 20 ? 1 : 0 });

/** A row gives one line for its own unit and, if it has a `size`, one for bytes. `results` is keyed by row id. */
export function linesOf(row, results, servers) {
  const line = (field, { label, unit = "ms", target, chart }) => {
    const cells = servers.map((server) => {
      const result = results[row.id][server.id];
      return { server, value: result?.[field], failure: result?.failure };
    });
    const figure = (id) => cells.find(({ server }) => server.id === id)?.value;
    const peers = cells.filter(({ server, value }) => server.peer && value !== undefined);
    const peer = peers.length > 0 ? Math.min(...peers.map(({ value }) => value)) : undefined;
    const figures = { alone: figure("alone"), peer, row: row.id, oursIn: (id) => results[id]?.sctl?.value };
    const verdicts = [target ?? []].flat().map((goal) => judge(goal, figure(goal.server ?? "sctl"), figures));
    return {
      label,
      unit,
      chart,
      cells,
      lead: peer / figure("sctl"),
      verdict: verdicts.join("; "),
      main: field === "value",
    };
  };
  return [
    line("value", row),
    ...(row.size ? [line("bytes", { ...row.size, label: "… its size", unit: "bytes" })] : []),
  ];
}

/** A target is judged only if the run measured what it is held against. */
function judge(target, ours, others) {
  const limit = target.limit(others);
  if (ours === undefined || !Number.isFinite(limit)) return target.text;
  return `${target.text}: ${ours <= limit ? "met" : "**missed**"}`;
}

export function markdown(lines, servers) {
  const cell = ({ value, failure }, unit) => (failure ? "fails" : value === undefined ? "–" : format(value, unit));
  const ifPeers = (text) => (servers.some(({ peer }) => peer) ? [text] : []);
  const table = [
    ["", ...servers.map(({ label }) => label), ...ifPeers("Best peer ÷ sctl"), "Target"],
    ["---", ...servers.map(() => "--:"), ...ifPeers("--:"), "---"],
    ...lines.map(({ label, unit, cells, lead, verdict }) => [
      label,
      ...cells.map((entry) => cell(entry, unit)),
      ...ifPeers(Number.isFinite(lead) ? `${lead.toFixed(1)}×` : "–"),
      verdict,
    ]),
  ];
  const widths = table[0].map((_, column) => Math.max(...table.map((texts) => texts[column].length)));
  const pad = (text, column) =>
    table[1][column] === "--:" ? text.padStart(widths[column]) : text.padEnd(widths[column]);
  const failures = lines
    .filter(({ main }) => main)
    .flatMap(({ label, cells }) =>
      cells
        .filter(({ failure }) => failure)
        .map(({ server, failure }) => `- ${server.label}, “${label}”: \`${failure.replaceAll("`", "'")}\``),
    );
  const rendered = table.map((texts) => `| ${texts.map(pad).join(" | ")} |`).join("\n");
  return failures.length > 0 ? `${rendered}\n\nFailures:\n\n${failures.join("\n")}` : rendered;
}

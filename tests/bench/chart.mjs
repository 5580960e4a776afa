import { format } from "./report.mjs";

const COLUMNS = 2;
const PANEL = { width: 420, name: 158, bar: 176, pitch: 22, heading: 26, gap: 20 };
const MARGIN = 24;

// The chart paints its own ground, so it stays legible where the page's theme is not the system's.
const STYLE = `
    text { font: 13px system-ui, sans-serif; fill: #3d4252 }
    .heading, .ours text { font-weight: 600; fill: #1a1c26 }
    .ground { fill: #ffffff; stroke: #dcdee8 }
    .bar { fill: #a9aebf }
    .ours .bar { fill: #434bdc }
    @media (prefers-color-scheme: dark) {
      text { fill: #c3c8d6 }
      .heading, .ours text { fill: #eceef6 }
      .ground { fill: #16181f; stroke: #3b3e4c }
      .bar { fill: #666c80 }
      .ours .bar { fill: #8f9bff }
    }`;

/** An SVG with one panel of bars for each line that has a `chart` label. Each panel has a linear scale of its own. */
export function chart(lines, caption) {
  const panels = lines
    .filter((line) => line.chart)
    .map((line) => ({ ...line, cells: line.cells.filter(({ server }) => server.peer || server.id === "sctl") }));
  const panelHeight = PANEL.heading + panels[0].cells.length * PANEL.pitch + PANEL.gap;
  const width = COLUMNS * PANEL.width + 2 * MARGIN;
  const height = Math.ceil(panels.length / COLUMNS) * panelHeight + 2 * MARGIN + 8;
  const drawn = panels.map((panel, index) => {
    const [x, y] = [(index % COLUMNS) * PANEL.width, Math.floor(index / COLUMNS) * panelHeight];
    return `  <g transform="translate(${MARGIN + x} ${MARGIN + y})">\n${drawPanel(panel)}\n  </g>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}" role="img">
  <title>sctl beside other browser servers. The figures are in docs/performance.md.</title>
  <style>${STYLE}
  </style>
  <rect class="ground" x="0.5" y="0.5" width="${width - 1}" height="${height - 1}" rx="10"/>
${drawn.join("\n")}
  <text x="${MARGIN}" y="${height - MARGIN + 4}">${caption}</text>
</svg>
`;
}

function drawPanel({ chart: heading, unit, cells }) {
  const longest = Math.max(...cells.map(({ value = 0 }) => value));
  const bars = cells.map(({ server, value }, index) => {
    const length = value === undefined ? 0 : Math.max(2, Math.round((value / longest) * PANEL.bar));
    return `    <g${server.peer ? "" : ' class="ours"'} transform="translate(0 ${PANEL.heading + index * PANEL.pitch})">
      <text y="12">${server.label}</text>
      <rect class="bar" x="${PANEL.name}" width="${length}" height="15" rx="2"/>
      <text x="${PANEL.name + length + 6}" y="12">${value === undefined ? "fails" : format(value, unit)}</text>
    </g>`;
  });
  return [`    <text class="heading" y="13">${heading}</text>`, ...bars].join("\n");
}

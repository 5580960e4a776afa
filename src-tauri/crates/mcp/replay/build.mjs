// Writes one self-contained page: a host gives an MCP App no network.
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";

const { outputFiles } = await build({
  entryPoints: ["src/main.ts", "src/style.css"],
  outdir: ".",
  write: false,
  bundle: true,
  minify: true,
  format: "iife",
  target: "es2022",
});
const [script, style] = [".js", ".css"].map((end) => outputFiles.find(({ path }) => path.endsWith(end)).text);
const page = (await readFile("src/index.html", "utf8"))
  .replace("</head>", () => `<style>${style}</style></head>`)
  .replace("</body>", () => `<script>${script}</script></body>`);
await writeFile(join(process.argv[2], "replay.html"), page);

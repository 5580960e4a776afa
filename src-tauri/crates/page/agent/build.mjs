import { build } from "esbuild";

// Each file declares `bundle`, the exports of its entry point.
await build({
  entryPoints: { agent: "src/index.ts", probe: "src/main-world/probe.ts" },
  outdir: process.argv[2],
  bundle: true,
  minify: true,
  format: "iife",
  globalName: "bundle",
  target: "chrome125",
  logLevel: "warning",
});

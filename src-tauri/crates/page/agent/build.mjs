import { build } from "esbuild";

const options = { outdir: process.argv[2], bundle: true, minify: true, format: "iife", target: "chrome125" };

// This one declares `bundle`, its exports.
await build({ ...options, entryPoints: { agent: "src/index.ts" }, globalName: "bundle" });
// These call `provide`, because the code for real exports would call built-ins that a page can overwrite.
await build({ ...options, entryPoints: ["src/main-world/probe.ts", "src/main-world/serialize.ts"] });

// Builds the window into the directory given. The app embeds these three files by name.
import { svelte } from "@sveltejs/vite-plugin-svelte";
import { build } from "vite";

await build({
  configFile: false,
  logLevel: "warn",
  plugins: [svelte({ configFile: false })],
  build: {
    outDir: process.argv[2],
    emptyOutDir: false,
    modulePreload: false,
    target: ["safari16", "chrome110"],
    rolldownOptions: { output: { entryFileNames: "app.js", assetFileNames: "app[extname]" } },
  },
});

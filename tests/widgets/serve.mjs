// Real widgets from npm as test pages. Each page in pages/ sets `window.state()`, which gives the widget's own state.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join, parse } from "node:path";
import { build } from "esbuild";
import { repository } from "../support/stack.mjs";

const tests = join(repository, "tests");
const sources = join(tests, "widgets/pages");
const files = readdirSync(sources).map((file) => join(sources, file));

export const widgets = files.map((file) => parse(file).name);

async function bundle() {
  const digest = createHash("sha256");
  for (const file of [...files, join(tests, "package-lock.json")]) digest.update(readFileSync(file));
  const directory = join(tests, ".cache", `widgets-${digest.digest("hex").slice(0, 12)}`);
  if (existsSync(directory)) return directory;

  // Test files run side by side, so the directory appears whole or not at all.
  mkdirSync(join(tests, ".cache"), { recursive: true });
  const draft = mkdtempSync(`${directory}-`);
  await build({
    entryPoints: files,
    outdir: draft,
    bundle: true,
    minify: true,
    jsx: "automatic",
    define: { "process.env.NODE_ENV": '"production"' },
    loader: { ".ttf": "dataurl" },
    logLevel: "error",
  });
  try {
    renameSync(draft, directory);
  } catch (error) {
    rmSync(draft, { recursive: true });
    if (!existsSync(directory)) throw error;
  }
  return directory;
}

/** Serves the widgets on the stack's site. Gives a function that opens one in a new tab and waits until it is ready. */
export async function serveWidgets(stack) {
  const directory = await bundle();
  stack.site.folder("/widgets", directory);
  return async (name) => {
    const styles = existsSync(join(directory, `${name}.css`)) ? `<link rel=stylesheet href=/widgets/${name}.css>` : "";
    const tabId = await stack.open(
      `<html lang=en><title>${name}</title>${styles}<main id=app></main><script src=/widgets/${name}.js></script>`,
    );
    const ready = "new Promise(function check(done) { window.state ? done(true) : setTimeout(check, 5, done) })";
    await stack.call("page_eval", { tabId, expression: ready, timeoutMs: 30_000 });
    return { tabId, state: async () => (await stack.call("page_eval", { tabId, expression: "state()" })).value };
  };
}

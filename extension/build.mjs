// Writes the unpacked extension: node build.mjs <out dir>
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const out = process.argv[2];
if (!out) {
  console.error("usage: node extension/build.mjs <out dir>");
  process.exit(2);
}

const source = (path) => fileURLToPath(new URL(path, import.meta.url));
const read = (path) => readFileSync(source(path));
const PLACEHOLDER = "digest-of-this-build";

// Chrome takes digits and dots only, so a pre-release keeps its suffix in version_name.
const [, fullVersion, version] = /^\[workspace\.package\][^[]*?^version = "(([\d.]+)[^"]*)"/m.exec(
  read("../Cargo.toml"),
);
// A browser that starts with --load-extension drops its cached worker only if both the version and this name differ.
const worker = `worker-${version}`;

const { outputFiles } = await build({
  absWorkingDir: source("."),
  entryPoints: { [worker]: "src/worker/main.ts", popup: "src/pages/popup.ts", approval: "src/pages/approval.ts" },
  define: { BUILD_DIGEST: JSON.stringify(PLACEHOLDER) },
  bundle: true,
  target: "chrome125",
  outdir: "out",
  write: false,
});
const files = new Map(outputFiles.map((file) => [basename(file.path), file.text]));
for (const name of readdirSync(source("static"))) files.set(name, read(`static/${name}`));

const icons = {};
for (const size of [16, 32, 48, 128]) {
  icons[size] = `icon-${size}.png`;
  files.set(icons[size], read(`../icons/extension-${size}.png`));
}

const background = { service_worker: `${worker}.js` };
const manifest = { ...JSON.parse(read("manifest.json")), version, version_name: fullVersion, background, icons };
files.set("manifest.json", JSON.stringify(manifest, null, 2));

const hash = createHash("sha256");
for (const name of [...files.keys()].sort()) hash.update(`${name}\0`).update(files.get(name)).update("\0");
const digest = hash.digest("hex");
// Chrome goes on running a cached worker after its folder changes, so the worker has to carry its own digest.
files.set(`${worker}.js`, files.get(`${worker}.js`).replace(PLACEHOLDER, digest));
files.set("sctl-bundle.json", JSON.stringify({ digest }));

mkdirSync(out, { recursive: true });
for (const [name, content] of files) writeFileSync(join(out, name), content);

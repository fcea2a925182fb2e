// node build.mjs FOLDER bundles the app into FOLDER/dist, with the packages in FOLDER/node_modules.
// The browser extension goes into dist/extension.
// The files below assets/ have a hash in their names and are stored gzip-compressed.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

const source = fileURLToPath(new URL(".", import.meta.url));
const work = resolve(process.argv[2]);
const dist = join(work, "dist");
const esbuild = createRequire(join(work, "package.json"))("esbuild");

// Packages come from FOLDER even where the source tree has its own, possibly older, node_modules.
const packages = {
  name: "packages",
  setup(build) {
    build.onResolve({ filter: /^[@a-z]/ }, ({ path, kind, resolveDir }) =>
      resolveDir === work ? undefined : build.resolve(path, { kind, resolveDir: work }),
    );
  },
};

const shared = {
  absWorkingDir: source,
  plugins: [packages],
  target: ["chrome111", "firefox115", "safari16.4"],
  jsx: "automatic",
  jsxImportSource: "preact",
  bundle: true,
};

const { outputFiles, metafile } = await esbuild.build({
  ...shared,
  entryPoints: ["main.tsx", "markdown/worker.ts", "styles/app.css", "icon.svg"],
  outdir: join(dist, "assets"),
  entryNames: "[name]-[hash]",
  loader: { ".svg": "copy" },
  format: "esm",
  splitting: true,
  minify: true,
  metafile: true,
  write: false,
});

const address = (path) => `/assets/${basename(path)}`;
const output = (pattern) => Object.keys(metafile.outputs).find((path) => pattern.test(basename(path)));
const script = output(/^main-.*\.js$/);
const needed = metafile.outputs[script].imports.filter(({ kind }) => kind === "import-statement");
const values = {
  script: address(script),
  highlighter: address(output(/^worker-.*\.js$/)),
  style: address(output(/^app-.*\.css$/)),
  icon: address(output(/^icon-.*\.svg$/)),
  preloads: needed.map(({ path }) => `<link rel="modulepreload" href="${address(path)}">`).join(""),
};

rmSync(dist, { recursive: true, force: true });
mkdirSync(join(dist, "assets"), { recursive: true });
for (const file of outputFiles) writeFileSync(file.path, gzipSync(file.contents, { level: 9 }));
for (const name of ["index.html", "manifest.webmanifest"]) {
  const text = readFileSync(join(source, name), "utf8");
  writeFileSync(
    join(dist, name),
    text.replace(/\{\{(\w+)\}\}/g, (mark, key) => values[key] ?? mark),
  );
}

// Not minified, so that those who trust it with their cookies can read it.
await esbuild.build({
  ...shared,
  entryPoints: ["manifest.json", "popup.html", "popup.css", "popup.tsx", "worker.ts"].map(
    (name) => `extension/${name}`,
  ),
  outdir: join(dist, "extension"),
  loader: { ".json": "copy", ".html": "copy" },
});

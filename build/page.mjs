// Bundles the search page and the report's script for browsers, into dist/page/.

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { build } from 'esbuild';

const OUTPUT = 'dist/page';
const COPIED = ['index.html', 'icon.svg'];
/** A report has its script inside the HTML, which the last two would break. */
const FORBIDDEN = /\bBuffer\b|\bprocess\.|["']node:|\bimport\.meta\b|<\/(?:script|style)|<!--/;

/** The page takes a few functions from modules that also have code for Node. This lets esbuild drop the rest. */
const usedCodeOnly = {
  name: 'used-code-only',
  setup({ onResolve, resolve }) {
    onResolve({ filter: /^node:/ }, ({ path }) => ({ path, external: true, sideEffects: false }));
    onResolve({ filter: /^\..*\.js$|^string-width$/ }, async ({ path, kind, resolveDir, pluginData }) =>
      pluginData ? null : { ...(await resolve(path, { kind, resolveDir, pluginData: true })), sideEffects: false },
    );
  },
};

/** Returns the files (`{ path, text }`). */
export async function bundlePage() {
  const licence = readFileSync(createRequire(import.meta.url).resolve('uplot/LICENSE'), 'utf8').replaceAll('\r', '');
  const notice = `/*! This file includes uPlot.\n\n${licence.trim()}\n*/`;
  const { outputFiles } = await build({
    entryPoints: { page: 'src/page/main.ts', report: 'src/page/report.ts', style: 'src/page/style/index.css' },
    outdir: OUTPUT,
    bundle: true,
    minify: true,
    format: 'iife',
    platform: 'browser',
    target: ['chrome111', 'firefox115', 'safari16.4'],
    banner: { js: notice, css: notice },
    plugins: [usedCodeOnly],
    logOverride: { 'empty-import-meta': 'silent' },
    logLevel: 'warning',
    write: false,
  });
  for (const { path, text } of outputFiles) {
    const found = FORBIDDEN.exec(text);
    if (found)
      throw new Error(`${path} runs in browsers, and must not have ${found[0]}: ${text.substr(found.index - 80, 160)}`);
  }
  const copies = COPIED.map((name) => ({ path: `${OUTPUT}/${name}`, text: readFileSync(`src/page/${name}`, 'utf8') }));
  return [...outputFiles, ...copies];
}

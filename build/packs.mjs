// Bundles the command and its threads into packs, which `bin/run-bundle.cjs` loads as they are needed.
//
// Node's module loader would take longer than a small search does, and one bundle has V8 set up every function in it.
// So esbuild splits the code at each `import()`, each chunk becomes a function that returns its exports, and a pack is
// one script of the chunks that are used together.

import { readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'esbuild';

/** Each pack has what these modules need, less what the packs before it have. A last one has the rest. */
const PACKS = {
  search: ['src/cli/main.ts', 'src/cli/output/events.ts', 'src/search/scan/worker.ts'],
  totals: ['src/spl/commands/head.ts', 'src/spl/commands/stats.ts', 'src/cli/output/csv.ts'],
  charts: ['src/spl/commands/timechart.ts', 'src/spl/commands/top.ts'],
  commands: ['src/spl/commands/index.ts'],
};

/** The parser cannot wait for an `import()`, so these are marked to give their modules at once. */
const commandsOnDemand = {
  name: 'commands-on-demand',
  setup: ({ onLoad }) =>
    onLoad({ filter: /spl.registry\.ts$/ }, ({ path }) => {
      const source = readFileSync(path, 'utf8');
      const imports = [...source.matchAll(/^import \{ (\w+) \} from ('.+');$/gm)];
      const onDemand = (text, [line, name, from]) =>
        text.replace(line, '').replaceAll(`=> ${name}`, `=> import(${from}).atOnce.${name}`);
      return { contents: imports.reduce(onDemand, source), loader: 'ts' };
    }),
};

export async function bundlePacks(programs, options) {
  const { outputFiles, metafile } = await build({
    ...options,
    plugins: [commandsOnDemand, ...options.plugins],
    entryPoints: programs,
    format: 'esm',
    splitting: true,
    metafile: true,
    write: false,
  });
  const outputs = new Map(Object.entries(metafile.outputs).map(([path, output]) => [basename(path), output]));
  const chunkOf = (module) => [...outputs.keys()].find((chunk) => outputs.get(chunk).entryPoint === module);
  const packOf = new Map();
  const claim = (chunk, pack) => {
    if (packOf.has(chunk)) return;
    packOf.set(chunk, pack);
    for (const { path, kind, external } of outputs.get(chunk).imports)
      if (kind === 'import-statement' && !external) claim(basename(path), pack);
  };
  for (const [pack, modules] of Object.entries(PACKS)) for (const module of modules) claim(chunkOf(module), pack);
  for (const chunk of outputs.keys()) claim(chunk, 'rest');

  const load = (chunk) =>
    packOf.has(basename(chunk)) && `loadChunk("${packOf.get(basename(chunk))}", "${basename(chunk)}")`;
  for (const pack of new Set(packOf.values())) {
    const chunks = outputFiles.filter(({ path }) => packOf.get(basename(path)) === pack);
    const functions = chunks.map(({ path, text }) => `"${basename(path)}"() {\n${asFunctionBody(text, load)}},\n`);
    const script = `"use strict";((loadChunk, require, importModule, __filename) => ({\n${functions.join('')}}))`;
    writeFileSync(`dist/${pack}.pack`, asAscii(script));
  }
  for (const [name, module] of Object.entries(programs))
    writeFileSync(`dist/${name}.cjs`, `require('../bin/run-bundle.cjs').${load(chunkOf(module))};\n`);
}

/** No module exports a variable that changes, so each import can be a copy. */
function asFunctionBody(module, load) {
  const imported = (from) => load(from) || `require("${from}")`;
  return module
    .replace(/^import (\{[^}]*\}|\* as \w+|\w+) from "(.+)";$/gm, (_, names, from) => {
      const target = names.replace('* as ', '').replaceAll(' as ', ': ');
      return `const ${target} = ${imported(from)};`;
    })
    .replace(/^import "(.+)";$/gm, (_, from) => `${imported(from)};`)
    .replace(/\bimport\("([^"]+)"\)\.atOnce/g, (_, from) => load(from))
    .replace(/\bimport\("([^"]+)"\)/g, (_, from) =>
      load(from) ? `Promise.resolve(${load(from)})` : `importModule("${from}")`,
    )
    .replace(/^export (\{[^}]*\});$/m, (_, names) => `return ${names.replace(/(\S+) as (\w+)/g, '$2: $1')};`);
}

/** ASCII is read without decoding. */
function asAscii(script) {
  return script.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

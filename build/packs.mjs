// Bundles the command and its workers into packs, which bin/run-bundle.cjs loads on demand.
//
// Node's module loader would take longer than a small search does, and with a single bundle V8 sets up every function
// of every command. So esbuild splits the code into chunks at each `import()`, linker.mjs turns each chunk into a
// function that returns its exports, and a pack is one CommonJS file of the chunks that are used together.

import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { decode, encode } from '@jridgewell/sourcemap-codec';
import { build, transform } from 'esbuild';
import { linkChunk } from './linker.mjs';

/**
 * Each pack has these modules and their static imports, less what an earlier pack has. The pack `rest` has the others.
 * A listed module must be a program, or the target of an `import()`.
 */
export const PACKS = {
  search: ['src/cli/main.ts', 'src/cli/output/events.ts', 'src/cli/output/json.ts', 'src/search/scan/worker.ts'],
  totals: ['src/spl/commands/head.ts', 'src/spl/commands/stats.ts', 'src/cli/output/delimited.ts'],
  charts: ['src/spl/commands/timechart.ts', 'src/spl/commands/top.ts'],
  commands: ['src/spl/commands/index.ts', 'src/knowledge/calculation.ts', 'src/knowledge/automatic-lookup.ts'],
  formats: ['src/formats/built-in.ts', 'src/knowledge/built-in-rules-binary.ts'],
  advice: ['src/cli/stored-logs.ts'],
  sieve: ['src/ingest/direct/sieve-worker.ts'],
  files: ['src/cli/commands/search/files.ts', 'src/search/files/file-scan.ts'],
  page: ['src/server/page.ts', 'src/cli/commands/search/report.ts'],
};

/** This pack is used without those before it, so what it shares with them goes in the first. */
const INDEPENDENT = 'formats';
/** These packs are filled after `rest`, and take only what nothing else imports, so that no other command has to load them. */
const UNSHARED = ['page'];

/**
 * Makes the named imports of the registries load on first use. Their callers cannot await an `import()`, so each use
 * of a name becomes `import('...').atOnce.name`: esbuild splits there, and the linker loads the chunk synchronously.
 */
const lazyRegistry = {
  name: 'lazy-registry',
  setup: ({ onLoad }) =>
    onLoad({ filter: /[\\/](?:spl|formats|knowledge)[\\/]registry\.ts$/ }, async ({ path }) => {
      const specifiers = [];
      const define = {};
      const source = readFileSync(path, 'utf8').replace(/^import \{ ([\w, ]+) \} from ('.+');$/gm, (_, names, from) => {
        for (const name of names.split(', ')) define[name] = `$lazy${specifiers.length}.${name}`;
        specifiers.push(from);
        return '';
      });
      // `define` replaces only references to the removed imports, and not locals, keys or strings of the same name.
      const { code } = await transform(source, {
        loader: 'ts',
        define,
        sourcemap: 'inline',
        sourcefile: 'registry.ts',
      });
      if (/^import\b/m.test(code)) throw new Error("Write each import here as `import { name } from '...';`.");
      return { contents: code.replace(/\$lazy(\d+)/g, (_, i) => `import(${specifiers[i]}).atOnce`) };
    }),
};

/** Returns the files (`{ path, text }`) of the packs, of their source maps, and of a script that starts each program. */
export async function bundlePacks(programs, packs, options) {
  const { outputFiles, metafile } = await build({
    ...options,
    plugins: [lazyRegistry, ...(options.plugins ?? [])],
    entryPoints: programs,
    format: 'esm',
    splitting: true,
    metafile: true,
    sourcemap: 'external',
    // The linker cannot rewrite an `import()` of a computed name, and code that comes from a code cache cannot run one.
    logOverride: { 'unsupported-dynamic-import': 'error' },
    write: false,
  });
  const texts = new Map(outputFiles.map(({ path, text }) => [basename(path), text]));
  const chunks = Object.entries(metafile.outputs)
    .filter(([path]) => path.endsWith('.js'))
    .map(([path, output]) => ({ ...output, name: basename(path), text: texts.get(basename(path)) }));
  const chunkOf = (module) => {
    const chunk = chunks.find(({ entryPoint }) => entryPoint === module);
    if (!chunk) throw new Error(`${module} is listed for a pack, but is neither a program nor loaded by import().`);
    return chunk.name;
  };
  const packOf = assignPacks(chunks, packs, chunkOf);
  const loadOf = (chunk) => packOf.has(chunk) && `loadChunk("${packOf.get(chunk)}", "${chunk}")`;
  const linked = await Promise.all(
    chunks.map(async (chunk) => ({
      name: chunk.name,
      body: await linkChunk(chunk, loadOf),
      map: JSON.parse(texts.get(`${chunk.name}.map`)),
    })),
  );

  const files = Object.entries(programs).map(([name, module]) => ({
    path: join(options.outdir, `${name}.cjs`),
    text: `require('../bin/run-bundle.cjs').${loadOf(chunkOf(module))};\n`,
  }));
  for (const pack of new Set(packOf.values())) {
    const path = join(options.outdir, `${pack}.pack`);
    const members = linked.filter(({ name }) => packOf.get(name) === pack);
    const { script, map } = joinChunks(members, `${pack}.pack.map`);
    files.push({ path, text: script }, { path: `${path}.map`, text: map });
  }
  return files;
}

/** Maps each chunk's name to its pack's. */
function assignPacks(chunks, packs, chunkOf) {
  const packOf = new Map();
  const [first] = Object.keys(packs);
  const claim = (name, pack) => {
    const isShared = pack === INDEPENDENT && packOf.has(name) && ![pack, first].includes(packOf.get(name));
    if (packOf.has(name) && !isShared) return;
    packOf.set(name, isShared ? first : pack);
    for (const { path, kind, external } of chunks.find((chunk) => chunk.name === name).imports)
      if (kind === 'import-statement' && !external) claim(basename(path), pack);
  };
  const listed = Object.entries(packs).flatMap(([pack, modules]) => modules.map((module) => [chunkOf(module), pack]));
  const late = new Map(listed.filter(([, pack]) => UNSHARED.includes(pack)));
  for (const [name, pack] of listed) if (!late.has(name)) claim(name, pack);
  for (const { name, entryPoint } of chunks) if (entryPoint && !late.has(name)) claim(name, 'rest');
  for (const [name, pack] of late) claim(name, pack);
  for (const { name } of chunks) claim(name, 'rest');
  return packOf;
}

/** Builds a pack and its source map. The chunks' maps are merged, because Node cannot load a map that has sections. */
function joinChunks(chunks, mapName) {
  // A pack works both as a module and as a plain script, whose value is this function. Wrapping it would copy its text.
  const exports = '(typeof module === "undefined" ? {} : module).exports';
  const lines = [`"use strict"; ${exports} = (loadChunk, require, importModule, __filename) => ({`];
  const sources = [];
  const mappings = [];
  for (const { name, body, map } of chunks) {
    lines.push(`"${name}"() {`);
    while (mappings.length < lines.length) mappings.push([]);
    for (const line of decode(map.mappings))
      mappings.push(
        line.map(([column, source, ...position]) => [column, sources.length + source, ...position.slice(0, 2)]),
      );
    sources.push(...map.sources);
    for (const line of body.split('\n')) lines.push(line);
    lines.push('},');
  }
  lines.push('});', `//# sourceMappingURL=${mapName}`, '');
  const map = { version: 3, sources, names: [], mappings: encode(mappings) };
  return { script: asAscii(lines.join('\n')), map: JSON.stringify(map) };
}

/** Escapes every character outside ASCII, so that the loader can read a pack without decoding UTF-8. */
function asAscii(script) {
  return script.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

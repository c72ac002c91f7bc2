// Compiles the built-in declarations, so that a search loads no TOML parser and decodes only the rules that it needs.

import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { compileFunction } from 'node:vm';
import { build } from 'esbuild';
import { parse } from 'smol-toml';

const FOLDER = 'src/knowledge/built-in';
const COMPILER = 'src/knowledge/compile-built-in.ts';

/** The kernels must have been compiled, since the parser of expressions imports some. */
export async function compileDeclarations() {
  const names = readdirSync(FOLDER).filter((name) => name.endsWith('.toml'));
  const tables = Object.fromEntries(
    names.sort().map((name) => [name, parse(readFileSync(join(FOLDER, name), 'utf8'))]),
  );
  const { compileBuiltIn } = await load(COMPILER);
  writeConstants('src/knowledge/built-in-tables-binary.ts', { TABLES_JSON: JSON.stringify(tables) });
  const { RULE_LINES, NAMED_JSON, ...index } = compileBuiltIn(tables);
  writeConstants('src/knowledge/built-in-binary.ts', index);
  writeConstants('src/knowledge/built-in-rules-binary.ts', { RULE_LINES, NAMED_JSON });
}

async function load(path) {
  const { outputFiles } = await build({
    entryPoints: [path],
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'cjs',
    define: { 'import.meta.filename': JSON.stringify(resolve('dist/index.cjs')) },
    write: false,
  });
  const module = { exports: {} };
  compileFunction(outputFiles[0].text, ['module', 'require'])(module, createRequire(import.meta.url));
  return module.exports;
}

function writeConstants(path, constants) {
  const lines = Object.entries(constants).map(
    ([name, value]) => `export const ${name}: ${typeof value} = ${JSON.stringify(value)};\n`,
  );
  const text = `// Made by the build from ${FOLDER}.\n\n${lines.join('')}`;
  if (!existsSync(path) || readFileSync(path, 'utf8') !== text) writeFileSync(path, text);
}

// Turns the built-in declarations from TOML into one JSON text, so that a search need not load a TOML parser.

import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';

const FOLDER = 'src/knowledge/built-in';
const OUTPUT = 'src/knowledge/built-in-binary.ts';

export function compileDeclarations() {
  const names = readdirSync(FOLDER).filter((name) => name.endsWith('.toml'));
  const tables = Object.fromEntries(
    names.sort().map((name) => [name, parse(readFileSync(join(FOLDER, name), 'utf8'))]),
  );
  const text = `// Made by the build from ${FOLDER}.\n\nexport const TABLES_JSON: string = ${JSON.stringify(JSON.stringify(tables))};\n`;
  if (!existsSync(OUTPUT) || readFileSync(OUTPUT, 'utf8') !== text) writeFileSync(OUTPUT, text);
}

// Runs the tests, and reports which lines of src/ they ran, as text and in coverage/index.html. Its arguments go to
// Vitest. Much of the code runs only in child processes and worker threads, which Vitest's own coverage does not see.

import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { mergeScriptCovs } from '@bcoe/v8-coverage';
import convert from 'ast-v8-to-istanbul';
import istanbul from 'istanbul-lib-coverage';
import { createContext } from 'istanbul-lib-report';
import reports from 'istanbul-reports';
import { parseAstAsync } from 'vitest/node';

process.chdir(join(import.meta.dirname, '..'));
const COUNTS = resolve('coverage/counts');

/** The kernels are left out: they run as WASM, for which V8 has no counters. */
const isReported = (path) => /^src[\\/](?!.*(\bkernel[\\/]|-binary\.ts))/.test(relative('.', path));

function runTests() {
  const probe = JSON.stringify(resolve('build/coverage-probe.cjs'));
  const env = { ...process.env, LOGIDX_COVERAGE: COUNTS, NODE_OPTIONS: `--require ${probe}` };
  const args = ['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)];
  return spawnSync(process.execPath, args, { env, stdio: 'inherit' }).status ?? 1;
}

/** Sums the counts of every thread, by the URL of the script. The modules come first, and are listed even if none ran. */
function readCounts() {
  const scripts = new Map();
  for (const name of readdirSync('.modules', { recursive: true }).filter((name) => name.endsWith('.js')))
    scripts.set(pathToFileURL(join('.modules', name)).href, undefined);
  for (const name of readdirSync(COUNTS)) {
    // The last line is empty, or was cut short by a kill.
    for (const line of readFileSync(join(COUNTS, name), 'utf8').split('\n').slice(0, -1))
      for (const script of JSON.parse(line).result)
        scripts.set(script.url, mergeScriptCovs([scripts.get(script.url), script].filter(Boolean)));
  }
  return scripts;
}

/** Turns the counts of one built script into those of the source files in it. */
async function sourceCoverage(url, functions) {
  const path = fileURLToPath(url);
  const code = readFileSync(path, 'utf8');
  const map = JSON.parse(readFileSync(`${path}.map`, 'utf8'));
  const sources = map.sources.map((source) => resolve(dirname(path), source));
  if (!sources.some(isReported)) return [];
  const sourceMap = {
    ...map,
    sources: sources.map((source) => pathToFileURL(source).href),
    sourcesContent: sources.map((source) => (isReported(source) ? readFileSync(source, 'utf8') : '\n')),
  };
  const files = await convert({ code, ast: parseAstAsync(code), sourceMap, coverage: { url, functions } });
  return Object.values(files).filter((file) => isReported(file.path));
}

/**
 * Adds a bundle's counts for a file to those of the file's own module, matching statements, functions and branches by
 * their line and order. Istanbul's own merge would also keep what only the bundle has, such as its rewritten imports.
 */
function addCounts(total, more) {
  for (const [counts, places] of Object.entries({ s: 'statementMap', f: 'fnMap', b: 'branchMap' })) {
    const ids = idsByLine(total[places]);
    for (const [id, place] of Object.entries(more[places])) {
      const match = ids.get(lineOf(place))?.shift();
      if (match === undefined) continue;
      const [a, b] = [total[counts][match], more[counts][id]];
      total[counts][match] = counts === 'b' ? a.map((count, arm) => count + (b[arm] ?? 0)) : a + b;
    }
  }
}

const lineOf = (place) => (place.loc ?? place).start.line;

function idsByLine(places) {
  const ids = new Map();
  for (const [id, place] of Object.entries(places)) ids.set(lineOf(place), [...(ids.get(lineOf(place)) ?? []), id]);
  return ids;
}

rmSync('coverage', { recursive: true, force: true });
mkdirSync(COUNTS, { recursive: true });
process.exitCode = runTests();

const files = {};
for (const [url, script] of readCounts()) {
  // The scripts that only start a program have no source map.
  if (!existsSync(new URL(`${url}.map`))) continue;
  for (const file of await sourceCoverage(url, script?.functions ?? [])) {
    if (files[file.path]) addCounts(files[file.path], file);
    else files[file.path] = file;
  }
}
rmSync(COUNTS, { recursive: true });
const context = createContext({ dir: 'coverage', coverageMap: istanbul.createCoverageMap(files) });
reports.create('text', { skipFull: true, skipEmpty: true, maxCols: 120 }).execute(context);
reports.create('html').execute(context);

import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, environment, logidx, ROOT } from '../support/cli.js';
import { asText, logLines, scratch } from '../support/scratch.js';

const WASM = join(ROOT, 'src/base/wasm.ts');
const lines = readFileSync(WASM, 'utf8').split('\n');
const FRAME = `${WASM}:${lines.findIndex((line) => line.includes('new WebAssembly.Instance')) + 1}:`;

/** Runs Node beside a small store, with a bug planted in the main thread or in the workers. Returns its stderr. */
function stderrOf(args, { bugIn = 'main', nodeOptions = '', LOGIDX_DEBUG = '' } = {}) {
  const cwd = scratch({
    'app.log': asText(logLines('hello', 0, 3)),
    'bug.cjs': `
      const isWorker = !require('node:worker_threads').isMainThread || process.send !== undefined;
      if (isWorker === ${bugIn === 'worker'}) WebAssembly.Instance = function () { throw new Error('planted'); };`,
  });
  expect(logidx(cwd, ['ingest', 'app.log']).status).toBe(0);
  const NODE_OPTIONS = `--require ./bug.cjs ${nodeOptions}`;
  const { stderr } = spawnSync(process.execPath, args, { cwd, env: environment({ NODE_OPTIONS, LOGIDX_DEBUG }) });
  expect(String(stderr)).toContain('planted');
  return String(stderr);
}

test("with LOGIDX_DEBUG, the command's stack traces name files and lines of src/", () => {
  expect(stderrOf([BIN, 'search', 'hello'], { LOGIDX_DEBUG: '1' })).toContain(FRAME);
});

test("with LOGIDX_DEBUG, a worker's stack traces do too", () => {
  expect(stderrOf([BIN, 'search', '--timeout', '60s', 'hello'], { bugIn: 'worker', LOGIDX_DEBUG: '1' })).toContain(
    FRAME,
  );
});

test("with --enable-source-maps, the library's stack traces do too", () => {
  const program = `require(${JSON.stringify(join(ROOT, 'dist/index.cjs'))}).open()
    .then(async (store) => { for await (const event of store.search('hello')); })
    .catch((error) => console.error(error.stack))`;
  expect(stderrOf(['-e', program], { nodeOptions: '--enable-source-maps' })).toContain(FRAME);
});

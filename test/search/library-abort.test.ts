import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { logidx, ROOT } from '../support/cli.js';
import { asText, logLines, scratch } from '../support/scratch.js';

/** It runs in a process of its own, where nothing but the search keeps the event loop alive. */
const PROGRAM = `
  const { open } = require(${JSON.stringify(join(ROOT, 'dist/index.cjs'))});
  open('store').then(async (store) => {
    for (let i = 0; i < 5; i++) {
      const controller = new AbortController();
      const search = store.search('*', { signal: controller.signal, timeoutMilliseconds: 60_000 });
      try {
        for await (const _ of search) controller.abort();
      } catch (error) {
        const { milliseconds } = search.stats;
        await new Promise((resolve) => setTimeout(resolve, 10));
        console.log(error.name, search.stats.milliseconds - milliseconds);
      }
    }
  });`;

test('a program lives on after it aborts a search that has a time limit, and the clock stops', () => {
  const cwd = scratch({ 'app.log': asText(logLines('app', 0, 5000)) });
  logidx(cwd, ['--data', 'store', 'ingest', 'app.log']);
  const { stdout, stderr } = spawnSync(process.execPath, ['-e', PROGRAM], { cwd, encoding: 'utf8' });
  expect({ stdout, stderr }).toEqual({ stdout: 'AbortError 0\n'.repeat(5), stderr: '' });
});

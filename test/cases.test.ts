import { cpSync, existsSync, readdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { open } from '../src/index.js';
import { jsonLines, logidx } from './support/cli.js';
import { searchIn } from './support/direct.js';
import { collect, scratch } from './support/scratch.js';

const root = join(import.meta.dirname, 'cases');

test.each(readdirSync(root).filter((name) => existsSync(join(root, name, 'case.json'))))('%s', async (name) => {
  const { tz, mtime, checks } = JSON.parse(readFileSync(join(root, name, 'case.json'), 'utf8'));
  const folder = scratch();
  const input = join(folder, 'input');
  cpSync(join(root, name, 'input'), input, { recursive: true });
  for (const file of readdirSync(input, { recursive: true })) {
    utimesSync(join(input, file), new Date(mtime), new Date(mtime));
  }
  const run = (...args) => logidx(folder, args, { env: { TZ: tz } });
  expect(run('ingest', 'input').status).toBe(0);

  const store = await open(join(folder, '.logidx'));
  for (const [i, { search, count, first = {} }] of checks.entries()) {
    const rows = await collect(store.search(search, { tz }));
    // One search shows that the command prints what the library finds.
    if (i === 0) expect(jsonLines(run('search', '--format', 'json', search).stdout), search).toEqual(rows);
    expect(rows, search).toHaveLength(count);
    expect(await collect(store.search(search, { tz, scan: true })), `${search}, scanned`).toEqual(rows);
    expect((await searchIn(input, { query: search, tz })).rows, `${search}, with no store`).toEqual(rows);
    for (const [field, expected] of Object.entries(first)) {
      // The labels give times to the millisecond.
      const actual = field === '_time' ? new Date(rows[0]._time).toISOString() : String(rows[0][field]);
      expect(actual, `${search}: ${field}`).toBe(String(expected));
    }
  }
});

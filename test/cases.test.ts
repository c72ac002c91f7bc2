import { cpSync, existsSync, readdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { jsonLines, logidx } from './support/cli.js';
import { scratch } from './support/scratch.js';

const root = join(import.meta.dirname, 'cases');

test.each(readdirSync(root).filter((name) => existsSync(join(root, name, 'case.json'))))('%s', (name) => {
  const { tz, mtime, checks } = JSON.parse(readFileSync(join(root, name, 'case.json'), 'utf8'));
  const folder = scratch();
  const input = join(folder, 'input');
  cpSync(join(root, name, 'input'), input, { recursive: true });
  for (const file of readdirSync(input, { recursive: true })) {
    utimesSync(join(input, file), new Date(mtime), new Date(mtime));
  }
  const run = (...args) => logidx(folder, args, { env: { TZ: tz } });
  expect(run('ingest', 'input').status).toBe(0);

  for (const { search, count, first = {} } of checks) {
    const rows = jsonLines(run('search', '--format', 'json', search).stdout);
    expect(rows, search).toHaveLength(count);
    for (const [field, expected] of Object.entries(first)) {
      // The labels give times to the millisecond.
      const actual = field === '_time' ? new Date(rows[0]._time).toISOString() : String(rows[0][field]);
      expect(actual, `${search}: ${field}`).toBe(String(expected));
    }
  }
});

import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { asText, logLines, scratch } from './support/scratch.js';

const RUN = join(import.meta.dirname, '../bench/run.mjs');
const printing = (text) => [process.execPath, '-p', JSON.stringify(text)];

function bench(queries) {
  const folder = scratch({ 'logs/a.log': asText(logLines('a', 0, 5)), 'queries.json': JSON.stringify(queries) });
  const flags = ['--corpus', 'logs', '--queries', 'queries.json', '--only', 'searches', '--runs', '1'];
  return spawnSync(process.execPath, [RUN, ...flags], { cwd: folder, encoding: 'utf8' });
}

test("the benchmark checks a search of any corpus against its stored answer, or the sum of its peer's numbers", () => {
  const search = 'line | stats count AS n';
  const corpusBytes = asText(logLines('a', 0, 5)).length;
  const { stdout, status } = bench([
    { name: 'right sum', search, peer: printing('2\n3') },
    { name: 'wrong sum', search, peer: printing('2\n4') },
    { name: 'no sum', search, peer: printing('a.log:5') },
    { name: 'wrong rows', search, peer: printing(''), rows: 2, corpusBytes },
    { name: 'other corpus', search, peer: printing(''), rows: 2 },
  ]);
  expect([...stdout.matchAll(/^\| ([\w ]+) \|.*failed: (.*)\*\*/gm)].map((match) => match.slice(1))).toEqual([
    ['wrong sum', 'n is 5, not 6'],
    ['no sum', 'its peer printed "a.log:5", which is not a number'],
    ['wrong rows', '1 rows, not 2'],
  ]);
  expect(stdout).toMatch(/right sum .* ms .*other corpus .* ms /s);
  expect(status).toBe(1);
});

test('the benchmark says which search of a query file is malformed', () => {
  expect(bench([{ name: 'a', search: 'a' }]).stderr).toContain('Search 1 of queries.json needs a name');
});

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { open } from '../../../src/index.js';
import { runQuery } from '../../support/spl.js';

const folder = mkdtempSync(join(tmpdir(), 'logidx-tstats-'));
const store = join(folder, 'store');
const rowsOf = async (query) => (await runQuery(query, { store })).rows;

beforeAll(async () => {
  const line = (i) =>
    `${new Date(Date.UTC(2026, 0, 1, 0, i * 7)).toISOString()} ms=${i} ${i % 3 ? `user=${['by', 'bob'][i % 2]}` : 'idle'}\n`;
  writeFileSync(join(folder, 'app.log'), Array.from({ length: 60 }, (_, i) => line(i)).join(''));
  await (await open(store)).ingest(join(folder, 'app.log'));
});
afterAll(() => rmSync(folder, { recursive: true }));

test.each([
  ['count', '* | stats count'],
  ['summariesonly=t count avg(ms) as "the mean" by user', '* | stats count avg(ms) as "the mean" by user'],
  ['count where user = by OR (idle ms<9) groupby index', 'user=by OR (idle ms<9) | stats count by index'],
  ['count where [search ms=1 | stats count by user | fields user] by user', 'user=bob | stats count by user'],
  ['max(ms) where user="bob" by _time span=1h user', 'user=bob | bin _time span=1h | stats max(ms) by _time user'],
  ['count by _time', '* | bin _time span=5m | stats count by _time'],
  ['fillnull_value=none count by user', '* | fillnull value=none user | stats count by user'],
])('tstats %s', async (text, equivalent) => {
  const expected = await rowsOf(equivalent);
  expect(expected.length).toBeGreaterThan(0);
  expect(await rowsOf(`| tstats ${text}`)).toEqual(expected);
});

test.each([
  ['count from datamodel=Web', /no data models/],
  ['prestats=t count', /no prestats/],
  ['count by PREFIX(user=)', /no PREFIX/],
  ['count where (a by b', /never closed/],
  ['count by', /needs a field/],
])('refuses tstats %s', (text, pattern) => expect(rowsOf(`| tstats ${text}`)).rejects.toThrow(pattern));

/** Rows that fill few of their columns, and cells that a spreadsheet would run. */

import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { csvHeader, csvRowWriter } from '../../src/base/csv.js';
import { escapeFormula, unescapeFormula } from '../../src/base/formula.js';
import { Formatter } from '../../src/server/api/splunk/output-modes.js';
import { Params } from '../../src/server/api/splunk/params.js';
import { logidx } from '../support/cli.js';
import { asText, scratch } from '../support/scratch.js';

const SPACES = [...' \t\n\r\v\f\0\x85\xa0\u2003\u2028\u200b\u3000\ufeff', ' \t '];

test('a formula after any white space stays text, in a header too, and can be read back', () => {
  for (const cell of SPACES.flatMap((space) => [...'=+-@'].map((sign) => `${space}${sign}cmd()`))) {
    const written = csvHeader([cell]) + csvRowWriter([cell], (_name, value) => value)([[cell, cell]]);
    expect(parse(written)).toEqual([[`'${cell}`], [`'${cell}`]]);
    for (const text of [cell, `'${cell}`]) expect(unescapeFormula(escapeFormula(text))).toBe(text);
  }
  expect(csvHeader(['-5', '+1.5e3', '-', ' a=b', ' 5'])).toBe('-5,+1.5e3,-, a=b, 5\n');
});

test('a formula after a semicolon or a tab is quoted into its cell', () => {
  expect(csvHeader(['a;=1+1', 'a\t @b', 'a; b=1', 'a;-5'])).toBe('"a;=1+1","a\t @b",a; b=1,a;-5\n');
});

test('each table format of the REST API has every cell in its column', () => {
  const name = fc.constantFrom(...'abcde');
  const row = fc.uniqueArray(fc.tuple(name, fc.string({ unit: fc.constantFrom(...'x,"\n\r') })), {
    selector: ([key]) => key,
  });
  const pages = fc.array(fc.array(row, { maxLength: 3 }), { maxLength: 3 });
  fc.assert(
    fc.property(pages, fc.array(name, { minLength: 2, maxLength: 6 }), (given, columns) => {
      const reply = (mode) =>
        [
          ...new Formatter(new Params(new URLSearchParams({ output_mode: mode }))).document(given, columns, 0, 0, []),
        ].join('');
      const cells = given.flat().map((fields) => columns.map((column) => new Map(fields).get(column) ?? null));

      expect(JSON.parse(reply('json_rows')).rows).toEqual(cells);
      expect(JSON.parse(reply('json_cols')).columns).toEqual(columns.map((_, i) => cells.map((all) => all[i])));
      const read = parse(reply('csv')).map((all) => all.map(unescapeFormula));
      expect(read).toEqual([columns, ...cells.map((all) => all.map((cell) => cell ?? ''))]);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('a table with a column for each row is printed in a small heap', () => {
  const count = 2500;
  const records = Array.from({ length: count }, (_, i) => JSON.stringify({ ts: 1773480000 - i, [`k${i}`]: i }));
  const folder = scratch({ 'a.json': asText(records) });
  logidx(folder, ['ingest', 'a.json']);
  const print = (format) =>
    logidx(folder, ['search', '* | fields - _* host source sourcetype index ts', '--format', format], {
      env: { NODE_OPTIONS: '--max-old-space-size=48' },
    }).stdout.split('\n');

  const csv = print('csv');
  expect(csv).toHaveLength(count + 2);
  expect(csv[1001]).toBe(`${','.repeat(1000)}1000${','.repeat(count - 1001)}`);
  const table = print('table');
  expect(table[2001]).toBe('2000'.padStart(table[0].indexOf('k2000') + 'k2000'.length));
});

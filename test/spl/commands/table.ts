import { expect } from 'vitest';
import { runQuery } from '../../support/spl.js';

export function search(csv, commands, options) {
  const data = csv.replaceAll(' / ', '\n').replace(/["\\]/g, '\\$&');
  return runQuery(`| makeresults format=csv data="${data}" | ${commands}`, options);
}

/** Compares the results, columns and all, with a table written as the input is. A multivalue is joined by ";". */
export async function gives(csv, commands, expected, options) {
  const { rows, columns = [...new Set(rows.flatMap(Object.keys))] } = await search(csv, commands, options);
  for (const row of rows) expect(columns).toEqual(expect.arrayContaining(Object.keys(row)));
  const lines = rows.map((row) =>
    columns.map((name) => (Object.hasOwn(row, name) ? [row[name]].flat().join(';') : '')),
  );
  expect(rows.length === 0 ? '' : [columns, ...lines].join(' / ')).toBe(expected);
}

export async function refuses(commands, pattern, csv = 'a / 1', options = {}) {
  const error = await search(csv, commands, options).then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(error?.name).toBe('LogidxError');
  expect(`${error.message} ${error.remedy}`).toMatch(pattern);
}

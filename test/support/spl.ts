import { disk } from '../../src/base/file-system.js';
import { LibrarySearch } from '../../src/search/library-search.js';
import { StoreFolder } from '../../src/store/store-folder.js';

/** Runs a query in this process, in UTC, and gives its results as `--format json` would. */
export async function runQuery(query, { store = '/nonexistent', ...options } = {}) {
  const search = new LibrarySearch(new StoreFolder(disk, store), query, { tz: 'UTC', ...options });
  const rows = [];
  for await (const row of search) rows.push(row);
  return { rows, warnings: search.warnings, columns: search.summary.columns, stats: search.stats };
}

/** The rows that the commands make of a CSV table, whose lines may be written apart with " / ". */
export async function over(csv, commands, options) {
  const data = csv.replaceAll(' / ', '\n').replace(/["\\]/g, '\\$&');
  return (await runQuery(`| makeresults format=csv data="${data}" | ${commands}`, options)).rows;
}

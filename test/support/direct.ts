import { join } from 'node:path';
import { disk } from '../../src/base/file-system.js';
import { DirectFiles } from '../../src/ingest/direct/direct-files.js';
import { FileSearcher } from '../../src/search/files/file-searcher.js';
import { resultOf } from '../../src/search/results/result.js';
import { StoreFolder } from '../../src/store/store-folder.js';

/** The results of a searcher, as the library gives them. */
export async function resultsOf(searcher, request) {
  const stream = searcher.search(request);
  const rows = [];
  for await (const frame of stream)
    if (frame.kind === 'rows') rows.push(...(frame.startsGroup ? ['--'] : []), ...frame.rows.map(resultOf));
  return rows;
}

/** Searches a path as `search --in` does. `parsed` is the share of it that was made into events. */
export async function searchIn(path, request) {
  const store = new StoreFolder(disk, join(path, 'no-store'));
  const files = new DirectFiles(store, [path], { tz: request.tz });
  const rows = await resultsOf(new FileSearcher(store, files), request);
  return { rows, parsed: files.report.parsedBytes / files.report.bytes };
}

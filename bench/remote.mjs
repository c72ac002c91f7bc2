// Measures offloading the store to a MinIO on loopback, and what each search then fetches with an empty cache.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { startMinio } from '../test/support/minio.mjs';
import { checkAnswer, FOUND_OR_NOT } from './answers.mjs';
import { ENVIRONMENT, interleaved, logidx, run, watched } from './processes.mjs';
import { count, MEBIBYTE, memory, progress, table, time } from './report.mjs';

/** The most bytes that each search should fetch. `absent` exceeds this only on a Bloom filter's false positive. */
const MAX_FETCHED = { absent: 0, id: MEBIBYTE };

export async function measureRemote(bench) {
  const minio = await startMinio();
  try {
    Object.assign(ENVIRONMENT, minio.env());
    progress('Offloading');
    const offload = await run(watched(logidx(bench.store, 'offload', 's3://logs/bench')));
    const columns = ['Search', 'Requests', 'Fetched', 'Target', 'Met', 'Empty cache', 'Full cache'];
    const row = table('Searches of a store in S3', columns);
    for (const query of bench.queries) row(query.name, ...(await measureSearch(bench, query)));
    console.log(`\nOffloading took ${time(offload)}, in ${memory(offload)}.`);
  } finally {
    await minio.stop();
  }
}

async function measureSearch(bench, query) {
  await checkAnswer(query, logidx(bench.store, 'search', query.search), bench);
  const search = () => run(logidx(bench.store, 'search', query.search, '--stats', 'json'), { codes: FOUND_OR_NOT });
  let remote;
  const afresh = async () => {
    rmSync(join(bench.store, 'cache'), { recursive: true, force: true });
    const result = await search();
    ({ remote } = JSON.parse(result.stderr.trim().split('\n').at(-1)));
    return result;
  };
  const times = await interleaved(bench.runs, [afresh, search]);
  const target = MAX_FETCHED[query.name];
  const kibibytes = (bytes) => `${count(bytes / 1024)} KiB`;
  const verdict = target === undefined ? ['', ''] : [kibibytes(target), remote.bytes <= target ? 'yes' : '**no**'];
  return [count(remote.requests), kibibytes(remote.bytes), ...verdict, ...times.map(time)];
}

// Measures `logidx serve`: the corpus posted to HEC beside an ingest of its files, and a rare search meanwhile.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { flush, preload } from './corpus.mjs';
import { BATCH_BYTES, postBatches, SENDERS, withServer, writeBatches } from './hec.mjs';
import { ingestAfresh } from './ingest.mjs';
import { median } from './processes.mjs';
import { count, progress, ratio, size, table, time } from './report.mjs';

const TARGET = { ingest: 2, searchMilliseconds: 20, memoryGrowth: 1.25 };
const SEARCH_GAP_MILLISECONDS = 100;
const QUIET_SEARCHES = 50;
const SINGLES = { senders: 64, events: 20_000 };
/** This term is posted first, so that every search has an event to find among all the buckets. */
const RARE_TERM = 'needle5eed0fca11';

export async function measureServer({ corpus, scratch, runs }) {
  const store = join(scratch, 'server-store');
  progress('Writing the corpus as batches of envelopes');
  const posts = writeBatches(corpus, join(scratch, 'batches'));
  await flush(scratch);

  progress('Timing the server');
  const rounds = [];
  for (let round = 0; round < runs; round++) {
    const files = (await ingestAfresh(store, corpus.folder)).milliseconds;
    rounds.push({ files, ...(await withServer(store, (server) => underLoad(server, posts))) });
  }
  const singles = await withServer(store, postSingles);
  rmSync(posts.path);

  const usual = (name) => median(rounds.map((round) => round[name]));
  const duration = (name) => time({ milliseconds: usual(name) });
  const row = table('The server', ['Measure', 'logidx', 'Against', 'Ratio', 'Target', 'Met']);
  const searchRow = (what, name) =>
    row(
      what,
      duration(name),
      '',
      '',
      `${TARGET.searchMilliseconds} ms`,
      usual(name) < TARGET.searchMilliseconds ? 'yes' : '**no**',
    );
  row(
    `${count(posts.events)} events by HEC, ${size(BATCH_BYTES)} a batch, ${SENDERS} senders`,
    duration('posting'),
    `Ingest of the files, ${duration('files')}`,
    ...ratio(usual('posting') / usual('files'), TARGET.ingest),
  );
  searchRow('A rare term meanwhile, median', 'busySearch');
  row('A rare term meanwhile, slowest', duration('slowestSearch'));
  searchRow('A rare term afterwards, median', 'quietSearch');
  row(
    'Most memory, sampled, without its search processes',
    size(usual('lateMemory')),
    `In the first half, ${size(usual('earlyMemory'))}`,
    ...ratio(usual('lateMemory') / usual('earlyMemory'), TARGET.memoryGrowth),
  );
  row(`One event a request, ${SINGLES.senders} senders`, `${count(singles)} a second`);
}

async function underLoad(server, posts) {
  const { path, batches, events } = posts;
  preload(path);
  await server.post('', JSON.stringify({ event: RARE_TERM }));
  const samples = [];
  let posted = 0;
  const watch = async () => {
    do {
      const quarter = Math.floor((4 * posted) / (batches.length + 1));
      samples.push({
        quarter,
        search: await timeSearch(server),
        memory: await server.metric('process_resident_memory_bytes'),
      });
      await sleep(SEARCH_GAP_MILLISECONDS);
    } while (posted < batches.length);
  };
  const start = performance.now();
  const sending = postBatches(server, posts, (count) => (posted = count)).then(() => performance.now() - start);
  const [posting] = await Promise.all([sending, watch()]);

  const quiet = [];
  while (quiet.length < QUIET_SEARCHES) quiet.push(await timeSearch(server));
  const [{ count: stored }] = await server.search('* | stats count');
  if (Number(stored) !== events + 1) throw new Error(`The server has ${stored} events, not ${events + 1}.`);
  const searches = samples.map(({ search }) => search);
  const memoryUpTo = (last) =>
    Math.max(...samples.filter(({ quarter }) => quarter <= last).map(({ memory }) => memory));
  return {
    posting,
    busySearch: median(searches),
    slowestSearch: Math.max(...searches),
    quietSearch: median(quiet),
    earlyMemory: memoryUpTo(1),
    lateMemory: memoryUpTo(3),
  };
}

async function timeSearch(server) {
  const start = performance.now();
  const { length } = await server.search(RARE_TERM);
  if (length !== 1) throw new Error(`The rare term gave ${length} events, not 1.`);
  return performance.now() - start;
}

/** Posts one event in each request, and returns the events per second. */
async function postSingles(server) {
  let sent = 0;
  const send = async () => {
    while (sent < SINGLES.events) await server.post('', JSON.stringify({ event: `level=info order=${sent++} paid` }));
  };
  const start = performance.now();
  await Promise.all(Array.from({ length: SINGLES.senders }, send));
  return (SINGLES.events * 1000) / (performance.now() - start);
}

// Measures `logidx serve`: the corpus posted to HEC beside an ingest of its files, and a rare search meanwhile.

import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text as textOf } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { settle, warm } from './corpus.mjs';
import { ingestAfresh } from './ingest.mjs';
import { ENVIRONMENT, logidx, median } from './processes.mjs';
import { count, MEBIBYTE, progress, ratio, size, table, time } from './report.mjs';

const TARGET = { ingest: 2, searchMilliseconds: 20, memoryGrowth: 1.25 };
const BATCH_BYTES = MEBIBYTE;
const SENDERS = 16;
const SEARCH_GAP_MILLISECONDS = 100;
const QUIET_SEARCHES = 50;
const SINGLES = { senders: 64, events: 20_000 };
/** It is posted first, so that every search has an event to find among all the buckets. */
const RARE_TERM = 'needle5eed0fca11';
const FIRST_SECOND = 1_772_323_200;

export async function measureServer({ corpus, scratch, runs }) {
  const store = join(scratch, 'server-store');
  progress('Writing the corpus as batches of envelopes');
  const posts = writeBatches(corpus, join(scratch, 'batches'));
  await settle(scratch);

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
    'Most memory, sampled',
    size(usual('lateMemory')),
    `In the first half, ${size(usual('earlyMemory'))}`,
    ...ratio(usual('lateMemory') / usual('earlyMemory'), TARGET.memoryGrowth),
  );
  row(`One event a request, ${SINGLES.senders} senders`, `${count(singles)} a second`);
}

/** Made beforehand, since the senders share the server's cores. An envelope has a line and a time. */
function writeBatches({ files }, path) {
  const batches = [];
  let [events, position] = [0, 0];
  for (const file of files) {
    let body = '';
    const close = () => {
      appendFileSync(path, body, 'latin1');
      batches.push({ source: file.path, position, length: body.length });
      position += body.length;
      body = '';
    };
    for (const line of readFileSync(file.path, 'latin1').split('\n').filter(Boolean)) {
      body += `{"time":${(FIRST_SECOND + events++ / 8).toFixed(3)},"event":${JSON.stringify(line)}}`;
      if (body.length >= BATCH_BYTES) close();
    }
    if (body !== '') close();
  }
  return { path, batches, events };
}

async function underLoad(server, { path, batches, events }) {
  warm(path);
  await server.post('', JSON.stringify({ event: RARE_TERM }));
  const file = await open(path);
  const samples = [];
  let next = 0;
  const send = async () => {
    const buffer = Buffer.allocUnsafe(Math.max(...batches.map(({ length }) => length)));
    while (next < batches.length) {
      const { source, position, length } = batches[next++];
      await file.read(buffer, 0, length, position);
      await server.post(`?${new URLSearchParams({ source })}`, buffer.subarray(0, length));
    }
  };
  const watch = async () => {
    do {
      const quarter = Math.floor((4 * next) / (batches.length + 1));
      samples.push({ quarter, search: await timeSearch(server), memory: await server.memory() });
      await sleep(SEARCH_GAP_MILLISECONDS);
    } while (next < batches.length);
  };
  const start = performance.now();
  const sending = Promise.all(Array.from({ length: SENDERS }, send)).then(() => performance.now() - start);
  const [posting] = await Promise.all([sending, watch()]).finally(() => file.close());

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

/** Events a second. */
async function postSingles(server) {
  let sent = 0;
  const send = async () => {
    while (sent < SINGLES.events) await server.post('', JSON.stringify({ event: `level=info order=${sent++} paid` }));
  };
  const start = performance.now();
  await Promise.all(Array.from({ length: SINGLES.senders }, send));
  return (SINGLES.events * 1000) / (performance.now() - start);
}

/** Serves an empty store on a free loopback port, and removes it afterwards. */
async function withServer(store, use) {
  rmSync(store, { recursive: true, force: true });
  const token = randomUUID();
  const [node, ...args] = logidx(store, 'serve', '--port', '0');
  const child = spawn(node, args, {
    env: { ...ENVIRONMENT, LOGIDX_TOKEN: token },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(child, 'exit');
  const agent = new Agent({ keepAlive: true });
  try {
    const url = await urlOf(child);
    const call = async (path, body) => {
      const sent = request(url + path, {
        method: body ? 'POST' : 'GET',
        agent,
        headers: { authorization: `Splunk ${token}` },
      });
      const [reply] = await once(sent.end(body), 'response');
      const text = await textOf(reply);
      if (reply.statusCode !== 200) throw new Error(`${path} gave ${reply.statusCode}: ${text}`);
      return text;
    };
    return await use({
      post: (query, body) => call(`/services/collector/event${query}`, body),
      search: async (search) =>
        JSON.parse(
          await call(
            '/services/search/v2/jobs',
            String(new URLSearchParams({ search, exec_mode: 'oneshot', output_mode: 'json' })),
          ),
        ).results,
      memory: async () => Number(/^process_resident_memory_bytes (\d+)/m.exec(await call('/metrics'))[1]),
    });
  } finally {
    agent.destroy();
    child.kill();
    await exited;
    rmSync(store, { recursive: true, force: true });
  }
}

async function urlOf({ stderr }) {
  for await (const line of createInterface(stderr)) {
    const url = /^Serving .* at (\S+)$/.exec(line)?.[1];
    if (url) return url;
    console.error(line);
  }
  throw new Error('The server did not start.');
}

// Measures a node of a cluster whose catalog has 10 million buckets, beside one with 1,000. It needs Linux.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { startMinio } from '../test/support/minio.mjs';
import { startNats } from '../test/support/nats.mjs';
import { withServer } from './hec.mjs';
import { ENVIRONMENT, inBench, median, run } from './processes.mjs';
import { count, memory, progress, table, versus } from './report.mjs';

const SIZES = [10_000_000, 1000];
const TARGET = 2;
/** The one hour that has real buckets. */
const HOUR = { start: Date.UTC(2026, 2, 14) / 1000, buckets: 12, eventsPerBucket: 5000 };
const BUCKET_SECONDS = 3600 / HOUR.buckets;
const SEARCH = `error earliest=${HOUR.start} latest=${HOUR.start + 3600} | stats count`;

export async function measureCatalog({ scratch, runs }) {
  const outfile = inBench('../.modules/simulate-catalog.cjs');
  const bundling = {
    bundle: true,
    platform: 'node',
    packages: 'external',
    define: { 'import.meta.filename': '__filename' },
  };
  await build({ ...bundling, entryPoints: [inBench('simulate-catalog.mjs')], outfile });
  const minio = await startMinio();
  const clusters = [];
  Object.assign(ENVIRONMENT, minio.env());
  try {
    for (const size of SIZES) {
      progress(`Simulating ${count(size)} buckets`);
      const nats = await startNats();
      const flags = ['--cluster', nats.url, '--remote', `s3://logs/of-${size}`, '--replicas', '1'];
      const store = join(scratch, 'node');
      const cluster = { nats, size, withNode: (use) => withServer(store, use, flags), results: [] };
      clusters.push(cluster);
      await cluster.withNode((node) => fillHour(node, store));
      cluster.head = Number((await run([process.execPath, outfile, nats.url, size, BUCKET_SECONDS * 1e6])).stdout);
    }
    for (let round = 0; round < runs; round++)
      for (const cluster of clusters) cluster.results.push(await timeNode(cluster));
    report(clusters);
  } finally {
    await Promise.all([minio, ...clusters.map(({ nats }) => nats)].map((server) => server.stop()));
  }
}

async function fillHour(node, store) {
  writeFileSync(join(store, 'logidx.toml'), '[index."*"]\nmerge = false\n');
  const { start, buckets, eventsPerBucket } = HOUR;
  for (let bucket = 0; bucket < buckets; bucket++) {
    const envelopeOf = (_, i) => {
      const time = start + (bucket + i / eventsPerBucket) * BUCKET_SECONDS;
      return JSON.stringify({ time, event: `level=${i % 10 ? 'info' : 'error'} order=${bucket}x${i}` });
    };
    await node.post('', Array.from({ length: eventsPerBucket }, envelopeOf).join(''));
    // A search makes the node cut a bucket.
    await node.search(SEARCH);
  }
}

/** Each node starts with an empty store, and so with nothing cached. */
async function timeNode({ withNode, size }) {
  const startedAt = performance.now();
  return withNode(async (node) => {
    const start = performance.now() - startedAt;
    const timed = async (search, wanted, before) => {
      const from = performance.now();
      await before?.();
      const found = Number((await node.search(search))[0].count);
      if (found !== wanted) throw new Error(`Among ${count(size)} buckets, ${search} gave ${found}, not ${wanted}.`);
      return performance.now() - from;
    };
    const errors = (HOUR.buckets * HOUR.eventsPerBucket) / 10;
    const [cold, warm] = [await timed(SEARCH, errors), await timed(SEARCH, errors)];
    const marker = `marker${Math.round(startedAt)}`;
    const post = () => node.post('', JSON.stringify({ time: HOUR.start, event: marker }));
    const commit = await timed(SEARCH.replace('error', marker), 1, post);
    return { start, cold, warm, commit, peakBytes: Math.max(...peaksOf(node.pid)) };
  });
}

/** The most memory that a process has held, and that each of its children has. */
function peaksOf(pid) {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'latin1').split(' ').filter(Boolean);
  const own = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'latin1'))[1]) * 1024;
  return [own, ...children.flatMap(peaksOf)];
}

function report(clusters) {
  const titles = clusters.map(({ size }) => `${count(size)} buckets`);
  const row = table('A simulated catalog', ['Measure', ...titles, 'Ratio', 'Target', 'Met']);
  const measures = {
    start: "A node's start",
    cold: "One hour's search, the node's first",
    warm: 'The same again',
    commit: 'An event, until it is committed and found',
  };
  for (const [name, title] of Object.entries(measures)) {
    const medians = clusters.map(({ results }) => ({ milliseconds: median(results.map((result) => result[name])) }));
    row(title, ...versus(...medians, TARGET));
  }
  const peakOf = ({ results }) => memory({ peakBytes: Math.max(...results.map(({ peakBytes }) => peakBytes)) });
  row("The peak memory of the node's largest process", ...clusters.map(peakOf));
  row("Entries in the catalog's head", ...clusters.map(({ head }) => count(head)));
}

// Measures what an event and a bucket cost a cluster, with one node, NATS and MinIO on loopback. It needs Linux.

import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { startMinio } from '../test/support/minio.mjs';
import { startNats } from '../test/support/nats.mjs';
import { flush } from './corpus.mjs';
import { postBatches, withServer, writeBatches } from './hec.mjs';
import { ENVIRONMENT, interleaved, median } from './processes.mjs';
import { count, progress, table, time } from './report.mjs';

const TICKS_PER_SECOND = 100;
const PATIENCE_MILLISECONDS = 60_000;
const POLL_MILLISECONDS = 20;
const SEARCH_GAP_MILLISECONDS = 100;
/** Each round makes a bucket in each index. */
const SMALL = { indexes: 100, rounds: 30 };
/** The corpus's last batches come slowly, and so make buckets that are worth merging. */
const STEADY = { batches: 100, gapMilliseconds: 300, batchesPerMarker: 3 };
const MERGE_MILLISECONDS = 20_000;

export async function measureCluster({ corpus, scratch, runs }) {
  const posts = writeBatches(corpus, join(scratch, 'batches'));
  await flush(scratch);
  const minio = await startMinio();
  Object.assign(ENVIRONMENT, minio.env());
  const row = table("A cluster's costs", ['Measure', 'Cost']);
  try {
    progress('Timing events');
    await withNode(scratch, minio, 'events', (node) => measureEvents(node, posts, corpus, row));
    progress('Timing buckets');
    await withNode(scratch, minio, 'buckets', (node) => measureBuckets(node, runs, row));
  } finally {
    await minio.stop();
    rmSync(posts.path);
  }
}

async function measureEvents(node, { path, batches, events: allEvents }, corpus, row) {
  const atOnce = batches.slice(0, -STEADY.batches);
  const events = atOnce.reduce((sum, batch) => sum + batch.events, 0);
  const used = await node.costOf(async () => {
    await postBatches(node, { path, batches: atOnce });
    await node.holds(events);
  });
  const each = (amount, digits) => (amount / events).toFixed(digits);
  const stored = await node.storedBytes();
  row(`${count(events)} events of ${count(corpus.bytes / allEvents)} bytes, until all are found`, time(used));
  row("An event: the node's CPU; NATS's", `${each(used.nodeMicros, 1)} µs; ${each(used.natsMicros, 2)} µs`);
  row('An event: written by NATS; kept in S3', `${each(used.natsBytes, 0)} bytes; ${each(stored, 0)} bytes`);

  await measureLag(node, { path, batches: batches.slice(-STEADY.batches) }, row);
  await measureMerging(node, row);
}

async function measureBuckets(node, runs, row) {
  const { indexes, rounds } = SMALL;
  const buckets = indexes * rounds;
  const envelopes = Array.from({ length: indexes }, (_, i) => JSON.stringify({ event: 'paid', index: `i${i}` }));
  await node.post('', envelopes.join(''));
  await node.holds(indexes);
  let busyMilliseconds = 0;
  const used = await node.costOf(async () => {
    for (let round = 1; round < rounds; round++) {
      // After an idle period, a node rolls its next buckets almost at once.
      await sleep(2000);
      const start = performance.now();
      const wanted = (await node.commits()) + indexes;
      await node.post('', envelopes.join(''));
      while ((await node.commits()) < wanted) await sleep(POLL_MILLISECONDS);
      busyMilliseconds += performance.now() - start;
    }
  });
  await node.holds(buckets);
  const made = buckets - indexes;
  const each = (micros) => `${(micros / made / 1000).toFixed(1)} ms`;
  row("Making a bucket of one event: the node's CPU; NATS's", `${each(used.nodeMicros)}; ${each(used.natsMicros)}`);
  row('Such buckets committed', `${count((made * 1000) / busyMilliseconds)} a second`);

  const timed = (search) => () => node.costOf(() => node.search(search));
  await timed('zzyzx')();
  const [pruned, filtered] = await interleaved(runs, [timed('zzyzx latest=-1d'), timed('zzyzx')]);
  const perBucket = ({ milliseconds }) => `${count((milliseconds * 1000) / buckets)} µs`;
  row(`A search of ${count(buckets)} buckets, for each that time rules out`, perBucket(pruned));
  row('For each that its cached filter rules out', perBucket(filtered));
}

async function measureLag(node, { path, batches }, row) {
  const waitFor = async (marker) => {
    const start = performance.now();
    if ((await node.search(`index=markers ${marker}`)).length === 0) throw new Error(`A search missed ${marker}.`);
    return performance.now() - start;
  };
  const waits = [];
  for (const [i, batch] of batches.entries()) {
    await Promise.all([postBatches(node, { path, batches: [batch] }), sleep(STEADY.gapMilliseconds)]);
    if (i % STEADY.batchesPerMarker !== 0) continue;
    await node.post('', JSON.stringify({ event: `marker${i}`, index: 'markers' }));
    waits.push(waitFor(`marker${i}`));
  }
  const lags = await Promise.all(waits);
  const shown = [median(lags), Math.max(...lags)].map((milliseconds) => time({ milliseconds }));
  row('A search straight after a 200, under a steady load: median; slowest', shown.join('; '));
}

async function measureMerging(node, row) {
  const buckets = () => node.search('| dbinspect index=main | table bucketId eventCount');
  const before = new Set((await buckets()).map(({ bucketId }) => bucketId));
  const idle = await node.costOf(() => sleep(MERGE_MILLISECONDS));
  node.setMerging(true);
  const merging = await node.costOf(() => sleep(MERGE_MILLISECONDS));
  const made = (await buckets()).filter(({ bucketId }) => !before.has(bucketId));
  const events = made.reduce((sum, { eventCount }) => sum + Number(eventCount), 0);
  row("Merging, for an event: the node's CPU", `${((merging.nodeMicros - idle.nodeMicros) / events).toFixed(1)} µs`);
}

/** Runs `use` with a new one-node cluster under `prefix`, with merging off. */
async function withNode(scratch, minio, prefix, use) {
  const store = join(scratch, 'node');
  const nats = await startNats();
  const connection = await connect({ servers: nats.url });
  const { streams } = await jetstreamManager(connection);
  const natsFile = (name) => readFileSync(`/proc/${nats.pid}/${name}`, 'latin1');
  const flags = ['--cluster', nats.url, '--remote', `s3://logs/${prefix}`, '--replicas', '1'];
  const serve = (server) => {
    const usage = async () => {
      const [userTicks, systemTicks] = natsFile('stat').split(' ').slice(13, 15).map(Number);
      return {
        nodeMicros: (await server.metric('process_cpu_seconds_total')) * 1e6,
        natsMicros: ((userTicks + systemTicks) * 1e6) / TICKS_PER_SECOND,
        natsBytes: Number(/^write_bytes: (\d+)/m.exec(natsFile('io'))[1]),
      };
    };
    const node = {
      ...server,
      setMerging: (isOn) => writeFileSync(join(store, 'logidx.toml'), `[index."*"]\nmerge = ${isOn}\n`),
      commits: async () => (await streams.info('LOGIDX_COMMITS')).state.last_seq,
      async costOf(work) {
        const before = await usage();
        const start = performance.now();
        await work();
        const milliseconds = performance.now() - start;
        const after = Object.entries(await usage());
        return { milliseconds, ...Object.fromEntries(after.map(([name, value]) => [name, value - before[name]])) };
      },
      async holds(events) {
        for (const deadline = performance.now() + PATIENCE_MILLISECONDS; ; await sleep(SEARCH_GAP_MILLISECONDS)) {
          const found = Number((await server.search('* | stats count'))[0].count);
          if (found === events) return;
          if (performance.now() > deadline) throw new Error(`The cluster has ${found} events, not ${events}.`);
        }
      },
      async storedBytes() {
        const listing = await (await minio.send(`logs?list-type=2&prefix=${prefix}/`)).text();
        if (listing.includes('<IsTruncated>true')) throw new Error('The cluster is measured on up to 4 GiB.');
        return [...listing.matchAll(/<Size>(\d+)</g)].reduce((sum, [, bytes]) => sum + Number(bytes), 0);
      },
    };
    node.setMerging(false);
    return use(node);
  };
  return withServer(store, serve, flags).finally(() => connection.close().then(nats.stop));
}

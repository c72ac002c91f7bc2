// Writes test/fixtures/format-N.tar.gz with the built command. Run it once, when format N is released.
// It needs tar, minio and nats-server, and a build that was made with --for-tests.

import assert from 'node:assert';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { maintain } from '../../.modules/admin/maintenance.js';
import { open } from '../../.modules/index.js';
import { joinSizes } from '../../.modules/store/write/bucket-size.js';
import { startMinio } from '../support/minio.mjs';
import { startNats } from '../support/nats.mjs';
import { EVERY_FIELD, LOGS, POSTED, QUEUED, TOKEN, UNFINISHED_BYTES } from './content.mjs';

const BIN = join(import.meta.dirname, '../../bin/logidx.cjs');
const INDEXING_MILLISECONDS = 4000;
const cwd = mkdtempSync(join(tmpdir(), 'fixture-'));
const minio = await startMinio();
const env = { ...minio.env(), TZ: 'UTC', LOGIDX_TOKEN: TOKEN };

const logidx = (store, ...args) =>
  execFileSync(process.execPath, [BIN, '--data', store, ...args], { cwd, env, encoding: 'utf8', maxBuffer: 2 ** 30 });

function write(name, content) {
  mkdirSync(dirname(join(cwd, name)), { recursive: true });
  writeFileSync(join(cwd, name), content);
}

/** It ends by SIGKILL, so that nothing is rolled or handed over. */
async function withServer(store, flags, use) {
  const child = spawn(process.execPath, [BIN, '--data', store, 'serve', '--port', '0', ...flags], { cwd, env });
  const [url] = /http:\S+/.exec(await once(child.stderr, 'data'));
  await use(async (envelopes) => {
    const init = { method: 'POST', headers: { authorization: `Splunk ${TOKEN}` }, body: JSON.stringify(envelopes) };
    const reply = await fetch(`${url}/services/collector`, init);
    if (!reply.ok) throw new Error(await reply.text());
  });
  child.kill('SIGKILL');
  await once(child, 'exit');
}

async function makeStore() {
  for (const [name, text] of Object.entries(LOGS)) write(name, text);
  write('logs/app.log', LOGS['logs/app.log'].slice(0, -UNFINISHED_BYTES));
  logidx('store', 'ingest', 'logs', '--host', 'web1');
  appendFileSync(join(cwd, 'logs/app.log'), LOGS['logs/app.log'].slice(-UNFINISHED_BYTES));
  write('store/logidx.toml', '[index."*"]\nmerge = false\n');
  logidx('store', 'ingest', 'logs', '--host', 'web1');
  write('store/lookups/teams.csv', 'user,team\nbob,payments\n');
  write('token', logidx('store', 'token', 'add', 'oncall', '--can', 'search').trim());
  logidx('store', 'export', 'user=bob', '-o', 'ticket.tar');

  write('store/logidx.toml', '[index."*"]\nmerge = false\nmax_warm_size = "8KiB"\n');
  logidx('store', 'maintain');
  write('store/logidx.toml', '[index."*"]\nmerge = false\n');
  logidx('store', 'freeze', '--before', '2026-03-02');
  await withServer('store', [], (post) => post(POSTED));

  cpSync(join(cwd, 'store'), join(cwd, 'thawed'), { recursive: true });
  logidx('thawed', 'thaw', '*');
  write('events.jsonl', logidx('thawed', 'search', EVERY_FIELD, '--format', 'json'));
}

/** A store as a large one would be, with joined buckets in manifests of two levels. */
async function makeLargeStore() {
  const store = await open(join(cwd, 'large'));
  await store.ingest(join(cwd, 'logs'), { host: 'web1', tuning: { bucketBytes: 16_000 } });
  Object.assign(joinSizes, { fromIndexBytes: 0, fullBytes: 4000, maxBytes: 50_000 });
  process.env.LOGIDX_TEST_MANIFEST_ENTRIES = '2';
  await maintain(store.folder, { onFailure: assert.ifError });
  // A deletion removes the buckets that the joins have replaced.
  logidx('large', 'delete', 'zzyzx', '--yes');
}

async function makeCluster() {
  mkdirSync(join(cwd, 'running-nats'));
  const nats = await startNats('', join(cwd, 'running-nats'));
  write('node/lookups/teams.csv', 'user,team\nbob,payments\n');
  const flags = ['--cluster', nats.url, '--remote', 's3://logs/cluster', '--partitions', '2', '--replicas', '1'];
  await withServer('node', flags, async (post) => {
    await post(POSTED);
    await sleep(INDEXING_MILLISECONDS);
    for (const key of await minio.keys(''))
      write(`s3/${key}`, Buffer.from(await (await minio.send(`logs/${key}`)).arrayBuffer()));
    await minio.kill();
    await post(QUEUED);
  });
  await sleep(INDEXING_MILLISECONDS);
  await nats.kill();
  cpSync(join(cwd, 'running-nats/jetstream'), join(cwd, 'nats/jetstream'), { recursive: true });
}

try {
  await makeStore();
  await makeLargeStore();
  logidx('offloaded', 'ingest', 'logs/access.log', '--host', 'web1');
  logidx('offloaded', 'offload', 's3://logs/offloaded');
  await makeCluster();
  const { format } = JSON.parse(readFileSync(join(cwd, 'store/store.json'), 'utf8'));
  const archive = join(import.meta.dirname, `../fixtures/format-${format}.tar.gz`);
  const parts = ['store', 'large', 'token', 'events.jsonl', 'ticket.tar', 'offloaded', 's3', 'nats'];
  execFileSync('tar', ['czf', archive, '--numeric-owner', '--exclude=*.holder', ...parts], { cwd });
} finally {
  await minio.stop();
  rmSync(cwd, { recursive: true, force: true });
}

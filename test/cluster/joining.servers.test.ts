import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { freePort, run, startServer } from '../server/support.js';
import { makeCertificate } from '../support/certificate.js';
import { startNats } from '../support/nats.mjs';
import { asText, logLines, scratch } from '../support/scratch.js';
import { clustersOnMinio, countOn, SLOWLY } from './support.js';
import { timers } from './timers.js';

const startCluster = clustersOnMinio();

test('one machine loads neither NATS nor S3', async () => {
  const server = await startServer({ env: { NODE_DEBUG: 'module' } });
  await server.post([{ event: 'hello' }]);
  expect(await server.texts()).toEqual(['hello']);
  expect(server.stderr).toMatch(/prom-client/);
  expect(server.stderr).not.toMatch(/@nats-io|aws4fetch/);
});

test('a start that could lose events is refused, with its cause', async () => {
  const { args, minio, nats, prefix, refusal } = await startCluster(1);
  const [, , , remote] = args;
  expect(await refusal(['--cluster', nats.url])).toMatch(/needs both --cluster .* and --remote/);
  expect(await refusal(['--cluster', nats.url, '--remote', `${remote}2`])).toMatch(/was founded with --remote/);
  expect(await refusal([...args, '--partitions', '4'])).toMatch(/was founded with --partitions 8, not 4/);
  expect(await refusal([...args, '--replicas', '3'])).toMatch(/as many servers as --replicas/);
  expect(await refusal(args, { AWS_SECRET_ACCESS_KEY: 'wrong' })).toMatch(/403 SignatureDoesNotMatch/);
  const nowhere = await refusal(['--cluster', `nats://u:hush@127.0.0.1:${await freePort()}`, '--remote', remote]);
  expect(nowhere).toMatch(/Cannot connect to NATS/);
  expect(nowhere).not.toMatch(/hush/);
  await minio.send(`logs/${prefix}/cluster.json`, { method: 'DELETE' });
  await minio.send(`logs/${prefix}/progress.json`, { method: 'DELETE' });
  expect(await refusal(args)).toMatch(/cluster.json is missing.*AWS_ENDPOINT_URL/s);
  process.kill(nats.pid, 'SIGSTOP');
  expect(await refusal(args, timers({ request: 300 }))).toMatch(/Cannot connect to NATS .* timeout/);

  const used = scratch({ 'app.log': asText(logLines('app', 0, 3)) });
  await run(used, ['ingest', 'app.log']);
  expect(await refusal(args, {}, used)).toMatch(/has events of its own/);
});

test('if NATS loses its data, its prefix is left alone, and can be attached', async ({ onTestFinished }) => {
  const { args, env, nodes, refusal, settled } = await startCluster(1);
  const [, , , remote] = args;
  await nodes[0].post([{ event: 'kept' }]);
  await settled();
  const empty = await startNats();
  onTestFinished(() => empty.stop());
  expect(await refusal(['--cluster', empty.url, '--remote', remote, '--replicas', '1'])).toMatch(
    /holds objects that the cluster/,
  );

  const cwd = scratch();
  expect((await run(cwd, ['attach', remote], { env })).status).toBe(0);
  expect((await run(cwd, ['search', 'kept'], { env })).stdout).toBe('kept\n');
});

test('NATS may ask for a password, TLS and a certificate', async () => {
  const { cert, key } = makeCertificate(scratch());
  const natsConfig = `
    authorization { user: indexer, password: "p@ss/word" }
    tls { cert_file: "${cert}", key_file: "${key}", ca_file: "${cert}", verify: true }`;
  const env = { NATS_USER: 'indexer', NATS_PASSWORD: 'p@ss/word', NATS_CA: cert, NATS_CERT: cert, NATS_KEY: key };
  const { args, nodes, refusal, settled } = await startCluster(2, { natsConfig, env });
  await nodes[0].post([{ event: 'hello' }]);
  await settled();
  expect(await nodes[1].texts('hello')).toEqual(['hello']);

  expect(await refusal(args, { NATS_PASSWORD: 'wrong' })).toMatch(/Authorization Violation.*NATS_USER/is);
  expect(await refusal(args, { NATS_CA: '' })).toMatch(/self.signed.*NATS_CA/s);
  expect(readFileSync(join(nodes[0].cwd, '.logidx/cluster.json'), 'utf8')).not.toMatch(/word/);
});

test('a token, setting or lookup that changes on one node holds on all', async () => {
  const cluster = await startCluster(2);
  const [first, second] = cluster.nodes;
  const [token, otherToken] = await Promise.all([
    first.addToken('shop', '--can', 'ingest', '--index', 'web'),
    second.addToken('till', '--can', 'ingest'),
  ]);
  const statusWith = async (node, token) => (await node.post([{ event: 'status=503' }], { token })).status;
  await expect.poll(() => statusWith(second, token), SLOWLY).toBe(200);
  await expect.poll(() => statusWith(first, otherToken), SLOWLY).toBe(200);
  await cluster.settled();

  writeFileSync(join(first.cwd, '.logidx/logidx.toml'), '[macros]\nfaults = "status>=500"\n');
  await expect
    .poll(async () => (await second.oneshot('`faults` | stats count')).json.results, SLOWLY)
    .toEqual([{ count: '2' }]);
  await second.results(
    '| makeresults | eval status=503, meaning="busy" | table status meaning | outputlookup codes.csv',
  );
  expect(await countOn(first, '* | lookup codes.csv status | search meaning=busy')).toBe(2);
  rmSync(join(first.cwd, '.logidx/lookups/codes.csv'));
  await expect.poll(() => existsSync(join(second.cwd, '.logidx/lookups/codes.csv')), SLOWLY).toBe(false);

  // Written in place, it would for a moment be empty, which is sound.
  writeFileSync(join(first.cwd, 'broken.toml'), '[macros');
  renameSync(join(first.cwd, 'broken.toml'), join(first.cwd, '.logidx/logidx.toml'));
  await expect.poll(() => first.stderr, SLOWLY).toMatch(/The other nodes do not get this logidx.toml/);
  expect(await countOn(second, '`faults`')).toBe(2);

  await run(second.cwd, ['token', 'revoke', 'shop']);
  await expect.poll(() => statusWith(first, token), SLOWLY).toBe(403);
});

test('a node whose token has lost its name to that of another node says so', async () => {
  const cluster = await startCluster(1);
  const earlier = await cluster.nodes[0].addToken('edge', '--can', 'ingest');
  await cluster.nodes[0].results('* | stats count');
  const cwd = scratch();
  const later = (await run(cwd, ['token', 'add', 'edge', '--can', 'ingest'])).stdout.trim();
  const node = await cluster.join({ cwd });
  expect(node.stderr).toMatch(/Another node was first to add a token named "edge"/);
  expect((await node.post([{ event: 'hello' }], { token: earlier })).status).toBe(200);
  expect((await node.post([{ event: 'hello' }], { token: later })).status).toBe(403);
});

test("a forwarder's batch that comes again, by another node, is stored once", async () => {
  const { nodes, settled } = await startCluster(2);
  const send = (node, number) =>
    node.post([{ event: `n=${number}` }], { headers: { 'x-logidx-batch': `0123456789abcdef/${number}` } });
  for (const [i, number] of [1, 1, 2, 2].entries()) expect((await send(nodes[i % 2], number)).status).toBe(200);
  await settled();
  await send(nodes[0], 2);
  await settled();
  expect(await nodes[1].texts()).toEqual(['n=1', 'n=2']);
});

test('status shows nodes, partitions and lag, and fails when no node runs', async () => {
  const { nodes, settled } = await startCluster(1);
  const [node] = nodes;
  await node.post([{ event: 'hello' }]);
  await settled();
  // A busy node can miss one roll call.
  const { stdout } = await vi.waitFor(async () => {
    const ending = await run(node.cwd, ['cluster', 'status']);
    expect(ending).toMatchObject({ status: 0, stdout: expect.stringMatching(new RegExp(`${node.url} .* 8 +yes`)) });
    return ending;
  }, SLOWLY);
  expect(stdout).toMatch(/has 1 event \(6 B\) in 1 bucket/);
  expect(stdout).toMatch(/^ *partition +node +waiting +lag$/m);

  await node.end('SIGTERM');
  expect(await run(node.cwd, ['cluster', 'status'])).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/No node is running/),
  });
  for (const args of [
    ['ingest', '-'],
    ['forget', 'app.log'],
  ])
    expect(await run(node.cwd, args)).toMatchObject({ status: 2, stderr: expect.stringMatching(/cluster/) });
  expect((await run(scratch(), ['cluster', 'status'])).stderr).toMatch(/--cluster nats:/);
});

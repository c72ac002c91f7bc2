import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launch, run } from '../server/support.js';
import { ROOT } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { shortOrSoak } from '../support/soak.js';
import { clustersOnMinio, countOn, envelopesOf, SLOWLY } from './support.js';

const startCluster = clustersOnMinio();

const BENCHMARK = JSON.parse(readFileSync(join(ROOT, 'bench/queries.json'), 'utf8')).map(({ search }) => search);
const OTHERS = [
  'error | rex "user=(?<who>\\w+)" | where len(who) > 3 | stats dc(who) values(level) perc90(duration_ms)',
  'status=500 [search status=404 | top 3 clientip | fields clientip] | stats count by clientip',
  'level=error | sort 20 - duration_ms, _raw | table duration_ms _raw',
  'error | bin _time span=1d | stats count by _time | streamstats sum(count) as total',
];

test("the benchmark's searches give the same rows on each of three nodes as on one machine", {
  timeout: 900_000,
}, async () => {
  const { nodes, settled } = await startCluster();
  const cwd = scratch();
  execFileSync(process.execPath, [join(ROOT, 'bench/make-corpus.mjs'), join(cwd, 'logs'), shortOrSoak('3', '24')]);
  expect((await run(cwd, ['ingest', 'logs'])).status).toBe(0);
  for (const [i, kind] of readdirSync(join(cwd, 'logs')).entries())
    expect((await run(cwd, ['forward', `logs/${kind}`, '--to', nodes[i % 3].url, '--once'])).status).toBe(0);
  await settled();

  for (const [i, query] of [...BENCHMARK, ...OTHERS].entries()) {
    const args = ['search', query, '--format', /\|(?! head)/.test(query) ? 'csv' : 'raw'];
    const [alone, together] = await Promise.all([run(cwd, args), run(cwd, [...args, '--server', nodes[i % 3].url])]);
    expect([together.status, together.stdout], query).toEqual([alone.status, alone.stdout]);
  }
});

test('batches, tasks and answers may each be larger than a message of NATS', async () => {
  const { nodes, settled } = await startCluster(2, { natsConfig: 'max_payload: 65536' });
  const texts = Array.from(
    { length: 40 },
    (_, i) => `big n=${i} blob=${randomBytes(i ? 30_000 : 1_500_000).toString('hex')}`,
  );
  expect((await nodes[0].post(texts.map((event, i) => ({ event, time: 1_772_000_000 + i })))).status).toBe(200);
  await settled();

  expect(await nodes[1].texts('big')).toEqual(texts);
  expect(await nodes[0].results('big | stats count by blob | stats count')).toEqual([{ count: '40' }]);
  const absent = Array.from({ length: 5000 }, (_, i) => `n=absent${i}`).join(' OR ');
  expect(await nodes[1].results(`${absent} OR n=7 | table n`)).toEqual([{ n: '7' }]);
});

test('the funnel adds up across nodes, and a search outlives a node that falls silent', async () => {
  const cluster = await startCluster();
  const { nodes } = cluster;
  const indexes = Array.from({ length: 12 }, (_, i) => `i${i}`);
  for (const [day, index] of indexes.entries()) {
    const envelopes = envelopesOf(50, (i) => `order user=u${i} day${day}`);
    await nodes[0].post(envelopes.map((one) => ({ ...one, index, source: 'one', time: 1_772_323_200 + day * 86_400 })));
  }
  await cluster.settled();

  const query = 'day5 OR day6 earliest=2026-03-03 | stats dc(user) count';
  const search = () =>
    run(scratch(), ['search', query, '--server', nodes[0].url, '--stats', 'json', '--format', 'csv']);
  const expectWhole = ({ status, stdout, stderr }) => {
    expect([status, stdout], stderr).toEqual([0, 'dc(user),count\n50,100\n']);
    const { buckets, events } = JSON.parse(stderr);
    expect(buckets).toMatchObject({ total: 12, skippedByTime: 2, searched: 2, unavailable: 0 });
    expect(buckets.skippedByFilter + buckets.skippedByLexicon).toBe(8);
    expect(events).toEqual({ total: 600, examined: 100, matched: 100 });
  };
  expectWhole(await search());
  for (const node of nodes.slice(1)) node.child.kill('SIGSTOP');
  expectWhole(await search());
});

test('what one node takes by HEC or syslog is followed on another, which then has it cached', async () => {
  const cluster = await startCluster(1);
  const [head] = cluster.nodes;
  const other = await cluster.join({ args: [...cluster.args, '--syslog-tcp', '0'] });
  await other.post([{ event: 'hello one' }]);
  await cluster.settled(2);
  const follower = launch(scratch(), ['search', '--server', head.url, '--follow', 'hello']);
  await expect.poll(() => follower.stdout, SLOWLY).toBe('hello one\n');
  connect(other.syslogPort('tcp'), '127.0.0.1').end('<13>1 - db1 pg - - - hello two\n');
  await expect.poll(() => follower.stdout, SLOWLY).toBe('hello one\n<13>1 - db1 pg - - - hello two\n');
  expect(await countOn(other, 'hello two')).toBe(1);

  const requests = async (node) =>
    JSON.parse((await run(scratch(), ['search', 'hello', '--server', node.url, '--stats', 'json'])).stderr).remote
      .requests;
  await requests(head);
  expect(await requests(other)).toBe(0);
});

test('events for many indexes at once, some far more than a bucket starts with, are each found once', async () => {
  const { nodes, settled } = await startCluster(2);
  const sizes = Array.from({ length: 30 }, (_, i) => (i % 10 === 0 ? 3000 : 3));
  for (const round of [1, 2]) {
    const envelopes = sizes.flatMap((size, i) =>
      Array.from({ length: size }, (_, n) => ({ event: `round ${round} event ${n} `.padEnd(80, 'x'), index: `i${i}` })),
    );
    expect((await nodes[round - 1].post(envelopes)).status).toBe(200);
  }
  await settled();
  const rows = await nodes[0].results('index=* | stats count, dc(_raw) as distinct by index');
  expect(Object.fromEntries(rows.map((row) => [row.index, [Number(row.count), Number(row.distinct)]]))).toEqual(
    Object.fromEntries(sizes.map((size, i) => [`i${i}`, [size * 2, size * 2]])),
  );
});

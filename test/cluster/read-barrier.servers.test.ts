import { expect, test } from 'vitest';
import { run } from '../server/support.js';
import { scratch } from '../support/scratch.js';
import { shortOrSoak } from '../support/soak.js';
import { clustersOnMinio, connectAsKeeper, countOn, SLOWLY, startLoad } from './support.js';
import { timers } from './timers.js';

const startCluster = clustersOnMinio();

const COUNTS = [
  '* | stats count',
  '| tstats count',
  '| metadata type=sources | stats sum(totalCount) as count',
  '| dbinspect | stats sum(eventCount) as count',
];

/** The last line of the answer to one of the UI's questions. */
async function ask(node, name, request) {
  const headers = { 'content-type': 'application/json' };
  const { text } = await node.call('/logidx/v1/ask', { body: JSON.stringify({ name, request }), headers });
  return JSON.parse(text.trim().split('\n').at(-1));
}

test('each kind of search, on any node, finds what was acknowledged just before, without the regular cut', async () => {
  const { nodes } = await startCluster(2, { env: timers({ cut: 3_600_000, barrier: 60_000 }) });
  const counters = [
    ...COUNTS.map((search) => async (node) => Number((await node.results(search))[0].count)),
    async (node) => (await ask(node, 'overview', null)).value.events,
  ];
  for (const [i, count] of counters.entries()) {
    const envelopes = ['main', 'other', 'third'].map((index) => ({ event: `n=${i}`, index, source: `s${i}` }));
    expect((await nodes[i % 2].post(envelopes)).status).toBe(200);
    expect(await count(nodes[(i + 1) % 2]), COUNTS[i]).toBe(3 * (i + 1));
  }
});

test('under a steady load, searches one after another are each whole', async () => {
  const { nodes } = await startCluster(2, { env: timers({ barrier: 60_000 }) });
  const load = startLoad(nodes);
  try {
    await load.more(100);
    for (let round = 0; round < shortOrSoak(6, 60); round++) {
      const acknowledged = load.acknowledged.length;
      const { json } = await nodes[round % 2].oneshot('| tstats count');
      expect(json.messages).toEqual([]);
      expect(Number(json.results[0].count)).toBeGreaterThanOrEqual(acknowledged);
    }
  } finally {
    await load.stop();
  }
});

test('while acknowledged events cannot be indexed, each kind of search says that it is incomplete', async () => {
  const cluster = await startCluster(1, { env: timers({ barrier: 500 }), hasProxy: true });
  const [node] = cluster.nodes;
  await node.post([{ event: 'early' }]);
  await cluster.settled();
  cluster.proxy.fault = ({ method }) => method === 'PUT' && 'fail';
  expect((await node.post([{ event: 'late' }])).status).toBe(200);

  const incomplete = /incomplete: The newest events may be missing. Indexing is .* behind/;
  for (const search of [...COUNTS, 'late']) {
    const { status, stderr } = await run(scratch(), ['search', search, '--server', node.url]);
    expect([status, stderr], search).toEqual([2, expect.stringMatching(incomplete)]);
  }
  for (const query of ['late', '| dbinspect']) {
    const { value } = await ask(node, 'search', { query, direction: -1, limit: 10 });
    expect(value.loss, query).toMatch(/The newest events may be missing/);
  }
  expect((await run(scratch(), ['search', '| makeresults', '--server', node.url])).status).toBe(0);
  await expect(
    node.form('/services/search/jobs/export?output_mode=csv', { search: '* | table _raw' }),
  ).rejects.toThrow();

  cluster.proxy.fault = () => undefined;
  await expect.poll(async () => (await node.oneshot('late')).json.messages, SLOWLY).toEqual([]);
  expect(await countOn(node)).toBe(2);
});

test("one index's commit does not pass for that of another, whose message is earlier in the queue", async () => {
  const cluster = await startCluster(0, { env: timers({ barrier: 500 }), hasProxy: true });
  const node = await cluster.join({ args: [...cluster.args, '--partitions', '1'] });
  const { log } = await connectAsKeeper(cluster);
  cluster.proxy.fault = ({ url }) => url.includes('/slow/') && 'hang';
  await node.post(['slow', 'quick'].map((index) => ({ event: 'hello', index })));
  await expect.poll(() => log.catchUp().then(() => log.indexes), SLOWLY).toEqual(['quick']);
  expect((await node.oneshot('hello')).text).toMatch(/incomplete: The newest events may be missing/);
});

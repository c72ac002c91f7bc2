import { expect, test } from 'vitest';
import { open } from '../../src/index.js';
import { resultOf } from '../../src/search/results/result.js';
import { SearchRun } from '../../src/search/search-run.js';
import { MAX_SEARCH_BYTES } from '../../src/spl/runtime/memory.js';
import { logidx } from '../support/cli.js';
import { memoryStore } from '../support/memory-store.js';
import { asText, collect, scratch } from '../support/scratch.js';

const NUMBERS = '| makeresults count=2000 | streamstats count as n';

/** Runs a search whose budget is spent but for 400 KiB, in which one dedup of the numbers fits and two do not. */
async function withLittleRoom(query) {
  const search = new SearchRun({ store: memoryStore().folder }, { query });
  const { memory } = search.context;
  const taken = memory.account('the test');
  taken.add(MAX_SEARCH_BYTES - 400 * 1024);
  const rows = (await collect(search)).flatMap((frame) => frame.rows?.map(resultOf) ?? []);
  expect(memory.searchBytes).toBe(taken.bytes);
  return rows;
}

test.each([
  `${NUMBERS} | dedup n | dedup n`,
  `${NUMBERS} | dedup n | eval m=n | stats count by m`,
  `${NUMBERS} | dedup n | search [${NUMBERS} | head 600 | table n]`,
  `${NUMBERS} | dedup n | join n [${NUMBERS} | head 600 | table n]`,
  `${NUMBERS} | dedup n | map search="${NUMBERS} | dedup n"`,
])('commands and subsearches share one budget: %s', (query) =>
  expect(withLittleRoom(query)).rejects.toMatchObject({
    code: 'LIMIT_EXCEEDED',
    message: expect.stringContaining('320 MiB of memory that one search may use'),
  }),
);

test.each([
  [`${NUMBERS} | dedup n | reverse | dedup n | reverse | dedup n`, 2000],
  [`${NUMBERS} ${`| append [${NUMBERS} | dedup n]`.repeat(3)}`, 8000],
  [`| makeresults count=3 | map search="${NUMBERS} | dedup n"`, 6000],
  [`${NUMBERS} | eventstats count | appendpipe [eval n=0] | fillnull`, 4000],
])('what has ended gives its memory back, and what can wait on disk does: %s', async (query, count) => {
  expect(await withLittleRoom(`${query} | stats count`)).toEqual([{ count: String(count) }]);
});

test.each([
  ['| makeresults count=3000000 | streamstats count as n | dedup n | dedup n | dedup n | stats count', 2],
  ['| makeresults | eval x=mvrange(0,1000) | eval y=x, z=x | mvexpand x | mvexpand y | mvexpand z | tail 999999', 2],
  ['| makeresults count=60 | streamstats count | eval x=upper(printf("%1500000s", "a")) | reverse | stats count', 0],
])('in a small heap, %s ends with status %i and not an abort', (query, status) => {
  const env = { NODE_OPTIONS: '--max-old-space-size=64' };
  const result = logidx(scratch(), ['search', query, '--stats', 'none'], { env });
  expect(result).toMatchObject({
    status,
    stderr: status ? expect.stringMatching(/needs more .*memory.*\n.*Narrow/) : '',
  });
});

test('workers hand over large aggregates as they go, and the answer is the same', async () => {
  const lines = Array.from({ length: 1500 }, (_, i) => `2026-03-14T09:00:00Z n=${i} pad=${'x'.repeat(200)}`);
  const folder = scratch({ 'app.log': asText(lines) });
  const store = await open(`${folder}/store`);
  await store.ingest(`${folder}/app.log`);
  // These 1,500 groups of 120 lists each are estimated at more than a worker's share.
  const sums = Array.from({ length: 40 }, (_, i) => `list(n) as l${i} list(n) as m${i} list(n) as o${i}`).join(' ');
  const query = `* | stats count ${sums} by n | stats sum(count) as count sum(o39) as sum`;
  expect(await collect(store.search(query, { tuning: { workers: 1 } }))).toEqual([{ count: '1500', sum: '1124250' }]);
});

import { expect, test } from 'vitest';
import { profileSources } from '../../src/admin/source-profile.js';
import { QueryContext } from '../../src/search/query-context.js';
import { SearchRun } from '../../src/search/search-run.js';
import { storeOf } from '../support/memory-store.js';
import { collect } from '../support/scratch.js';

const twoSources = (count) =>
  Array.from({ length: count }, (_, i) => ({
    text: `${i % 10 < 2 ? 'ERROR' : 'INFO'} n=${i}`,
    sourceId: i % 2 ? 'odd' : 'even',
  }));

test('neighbours are found across slices and buckets, hot ones included', async () => {
  const store = await storeOf(twoSources(40), { perBucket: 7, sliceBytes: 30, leavesHot: true });
  const request = { query: 'n IN (1, 20, 35)', oldestFirst: true, context: { before: 2, after: 2 }, fields: ['n'] };
  const [, ...pages] = await collect(new SearchRun({ store: store.folder }, request));
  expect(pages.map((page) => page.rows.map((row) => Number(row.get('n'))))).toEqual([
    [1, 3, 5],
    [16, 18, 20, 22, 24],
    [31, 33, 35, 37, 39],
  ]);
});

test('the levels of a store of many slices are estimated, unless they must be exact', async () => {
  const store = await storeOf(twoSources(6000), { sliceBytes: 1, leavesHot: true });
  const source = { id: 'even', index: 'main', events: 3000, range: [0, 5998e6] };
  const profile = async (isExact) =>
    (await profileSources(QueryContext.open({ store: store.folder }), [source], isExact))[0];
  expect(await profile(true)).toMatchObject({ levels: { error: 600, info: 2400 }, isEstimate: false });
  const { levels, activity, isEstimate } = await profile(false);
  expect(isEstimate).toBe(true);
  expect(Math.abs(levels.error - 600)).toBeLessThan(60);
  expect(activity.reduce((sum, count) => sum + count)).toBe(3000);
});

import { expect, test } from 'vitest';
import { inLineOrder } from '../../../src/store/maintenance/join-plan.js';
import { MergePlanner } from '../../../src/store/maintenance/merge-plan.js';

const MIB = 2 ** 20;
const GIB = 2 ** 30;

/** Full buckets of one writer, one after another. `change` gives what differs in each. */
const run = (count, change = (_i) => ({})) =>
  Array.from({ length: count }, (_, i) => {
    const { lexicon, ...rest } = change(i) ?? {};
    return {
      ...{ id: i, layout: 2, state: 'warm', arrived: i, events: 200_000, rawBytes: 32 * MIB + 500 },
      ...{ journalBytes: 3 * MIB, earliest: i * 10, latest: i * 10 + 9 },
      ...{ minWriter: 1, maxWriter: 1, minSequence: i * 1e6, maxSequence: i * 1e6 + 9 },
      lexicon: { rules: 2, tsidxBytes: MIB, filterBytes: MIB, buildBytes: 18 * MIB, ...lexicon },
      ...rest,
    };
  });
const idsOf = (buckets) => buckets.map(({ id }) => id).join(' ');
/** A manifest that makes the index a large one. */
const SEALED = { level: 1, sample: { state: 'warm' }, arrived: -2, rawBytes: 100 * GIB, earliest: -9, latest: -8 };
const plan = (buckets) => new MergePlanner([SEALED, ...buckets], true).groups().map(idsOf);
const SMALL = { rawBytes: MIB, events: 10, lexicon: { buildBytes: 1000 } };

test('an index of 10 GiB is not joined, and a larger one is', () => {
  expect(new MergePlanner(run(321), true).groups()).toEqual([]);
  expect(new MergePlanner(run(321)).waiting()).toEqual([]);
  expect(new MergePlanner(run(520)).groups().map(({ length }) => length)).toEqual(Array(65).fill(8));
});

test('a run waits until it is complete, and does not go remote meanwhile', () => {
  const buckets = run(15);
  expect(plan(buckets)).toEqual(['0 1 2 3 4 5 6 7']);
  expect(idsOf(new MergePlanner([SEALED, ...buckets]).waiting())).toBe('8 9 10 11 12 13 14');
});

test.each([
  ['ids', { lexicon: { buildBytes: 81 * MIB } }, ['0 1 2', '3 4 5']],
  ['text that does not compress', { journalBytes: 25 * MIB }, ['0 1', '2 3', '4 5']],
  ['tiny events', { events: 400_000, rawBytes: MIB }, ['0 1 2 3 4 5 6 7']],
])('the memory of a join is bounded for %s', (_, change, groups) => {
  expect(plan(run(groups.length === 1 ? 9 : 7, () => change))).toEqual(groups);
});

test.each([
  ['joined', { parts: [] }],
  ['cold', { state: 'cold' }],
  ['thawed', { isThawed: true }],
  ['of layout 1', { layout: undefined }],
  ['indexed by other rules', { lexicon: { rules: 1 } }],
])('a bucket that is %s ends a run, which is joined only if it is half full', (_, change) => {
  expect(plan(run(10, (i) => (i === 2 || i === 8 ? change : {})))).toEqual(['3 4 5 6 7']);
});

test('a small bucket goes with the full ones around it, unless it is to be merged', () => {
  expect(plan(run(9, (i) => (i === 3 ? SMALL : {})))).toEqual(['0 1 2 3 4 5 6 7 8']);
  expect(plan(run(10, (i) => (i === 3 || i === 4 ? SMALL : {})))).toEqual(['3 4']);
});

test('old logs that arrive among new ones are joined apart from them', () => {
  const at = (i) => (i % 2 === 0 ? i * 10 : 1e6 + i * 10);
  const history = run(20, (i) => ({ id: 'old', state: 'cold', arrived: -1, earliest: 5000 + i, latest: 5000 + i }));
  const buckets = run(18, (i) => ({ earliest: at(i), latest: at(i) + 9 }));
  expect(plan([...history, ...buckets])).toEqual(['0 2 4 6 8 10 12 14', '1 3 5 7 9 11 13 15']);
});

test("parts are put in the order of a source's lines, and not joined if there is none", () => {
  expect(idsOf(inLineOrder(run(3, (i) => ({ arrived: -i })).reverse()))).toBe('0 1 2');
  expect(idsOf(inLineOrder(run(3, (i) => ({ arrived: -i, maxWriter: 2, inCluster: true }))))).toBe('2 1 0');
  expect(plan(run(16, () => ({ maxWriter: 2 })))).toEqual([]);
  expect(plan(run(16, () => ({ minSequence: 0, maxSequence: 9 })))).toEqual([]);
});

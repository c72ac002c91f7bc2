import { afterEach, expect, test, vi } from 'vitest';
import { joinSmallBuckets } from '../../support/joins.js';
import { checkEachCrash, checkLifeCycle } from '../../support/life-cycle-model.js';
import { shortOrSoak } from '../../support/soak.js';

test.each(shortOrSoak([1], [1, 2, 3, 4]))(
  'no search is wrong or silently short, through random operations and crashes (seed %i)',
  async (seed) => {
    expect(await checkLifeCycle({ runs: shortOrSoak(8, 20), seed })).toEqual(['cold 2', 'frozen 1', 'hot 1', 'warm 2']);
  },
);

test.each(['merge', 'cool', 'freeze', 'thaw', 'delete', 'repair'])(
  'a crash at any write of a %s loses nothing',
  async (name) => {
    expect(await checkEachCrash(name)).toBeGreaterThan(25);
  },
);

test.each(shortOrSoak([1], [1, 2, 3, 4]))(
  'the same holds for a store that starts with layout 1 (seed %i)',
  async (seed) => {
    const kinds = await checkLifeCycle({ runs: shortOrSoak(8, 20), seed, isReleased: true });
    expect(kinds).toEqual(expect.arrayContaining(['cold 2', 'frozen 1', 'hot 1', 'warm 1', 'warm 2']));
  },
);

test.each(['upgrade', 'merge', 'cool', 'freeze', 'thaw', 'delete', 'repair'])(
  'with layout 1, a crash at any write loses nothing: %s',
  async (name) => {
    expect(await checkEachCrash(name, { isReleased: true })).toBeGreaterThan(25);
  },
);

afterEach(() => void vi.unstubAllEnvs());

test.each(shortOrSoak([1], [1, 2, 3, 4]))('the same holds for sealed buckets (seed %i)', async (seed) => {
  vi.stubEnv('LOGIDX_TEST_MANIFEST_ENTRIES', '2');
  const kinds = await checkLifeCycle({ runs: shortOrSoak(4, 20), seed });
  expect(kinds).toEqual(expect.arrayContaining(['cold 2', 'level 1 manifest']));
});

test.each([false, true])('a crash at any write of a seal loses nothing (layout 1: %s)', async (isReleased) => {
  expect(await checkEachCrash('seal', { isReleased })).toBeGreaterThan(25);
});

test.each(shortOrSoak(['delete'], ['merge', 'cool', 'freeze', 'thaw', 'delete', 'repair']))(
  'with sealed buckets, a crash at any write loses nothing: %s',
  async (name) => {
    expect(await checkEachCrash(name, { isSealed: true })).toBeGreaterThan(25);
  },
);

/** After the first ingest, these make a run of three buckets that is ready to be joined. */
const INGESTS = [
  ['ingest', 12],
  ['ingest', 13],
];
const JOINED = [...INGESTS, ['merge', 1]];

test.each(shortOrSoak([1], [1, 2, 3, 4]))('the same holds with joins (seed %i)', async (seed) => {
  joinSmallBuckets(250, 2300);
  const kinds = await checkLifeCycle({ runs: shortOrSoak(5, 20), seed, firstSteps: JOINED });
  expect(kinds).toEqual(expect.arrayContaining(['joined cold 2', 'joined warm 2']));
});

test.each([
  ['merge', 'warm 2', INGESTS],
  ['freeze', 'joined warm 2', JOINED],
  ['delete', 'joined warm 2', JOINED],
  ['delete', 'joined cold 2', [...JOINED, ['cool', 1]]],
  ['thaw', 'joined frozen 1', [...JOINED, ['freeze', 30]]],
])('with joins, a crash at any write loses nothing: %s of a bucket that is %s', async (name, needs, steps) => {
  joinSmallBuckets(250, 2300);
  expect(await checkEachCrash(name, { steps, needs })).toBeGreaterThan(25);
});

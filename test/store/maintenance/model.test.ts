import { expect, test } from 'vitest';
import { checkEachCrash, checkLifeCycle } from '../../support/life-cycle-model.js';
import { shortOrSoak } from '../../support/soak.js';

test.each(shortOrSoak([1], [1, 2, 3, 4]))(
  'no search is wrong or silently short, through random operations and crashes (seed %i)',
  async (seed) => {
    expect(await checkLifeCycle({ runs: shortOrSoak(8, 20), seed })).toEqual(['cold', 'frozen', 'hot', 'warm']);
  },
);

test.each(['merge', 'cool', 'freeze', 'thaw', 'delete', 'repair'])(
  'a crash at any write of a %s loses nothing',
  async (name) => {
    expect(await checkEachCrash(name)).toBeGreaterThan(30);
  },
);

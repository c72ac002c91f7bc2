import { expect, test } from 'vitest';
import { CUT_MILLISECONDS } from '../../src/cluster/limits.js';
import { CutSchedule } from '../../src/cluster/queue/cut-schedule.js';

const STEPS_PER_CUT = 100;

/** Reads a message at each step of a made-up clock, for 100 regular cuts, and gives the steps at which it cuts. */
function cutsWhen(isSearchedAt) {
  const schedule = new CutSchedule();
  const cuts = [];
  for (let step = 1; step <= 100 * STEPS_PER_CUT; step++) {
    const now = (step * CUT_MILLISECONDS) / STEPS_PER_CUT;
    if (isSearchedAt(step)) schedule.noteAwaited(0, step);
    schedule.noteRead(0, step, now);
    if (schedule.dueAt > now) continue;
    schedule.noteCut(now);
    cuts.push(step);
  }
  return cuts;
}

test('a search now and then gets a cut at once', () => {
  const searches = [250, 251, 252, 1234, 5000];
  expect(cutsWhen((step) => searches.includes(step))).toEqual(expect.arrayContaining(searches));
});

test('constant searching makes about twice the cuts, and none waits longer than it would have', () => {
  expect(cutsWhen(() => false)).toHaveLength(100);
  const cuts = cutsWhen(() => true);
  expect(cuts.length).toBeLessThanOrEqual(210);
  expect(Math.max(...cuts.slice(1).map((step, i) => step - cuts[i]))).toBeLessThanOrEqual(STEPS_PER_CUT / 2);
});

test('a search does not cause a cut before its last message has been read, nor after that is in one', () => {
  const schedule = new CutSchedule();
  schedule.noteRead(0, 1, 0);
  schedule.noteAwaited(0, 2);
  expect(schedule.dueAt).toBeGreaterThan(0);
  schedule.noteRead(0, 2, 0);
  expect(schedule.dueAt).toBeLessThan(0);
  schedule.noteCut(0);
  schedule.noteRead(0, 3, 0);
  schedule.noteAwaited(0, 2);
  expect(schedule.dueAt).toBe(CUT_MILLISECONDS);
});

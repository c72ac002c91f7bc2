import { expect, onTestFinished, test, vi } from 'vitest';
import { runRounds } from '../../../src/store/maintenance/scheduler.js';

/** Runs rounds of 250 ms for a second. Gives the time at which each began, and how many timers it found running. */
async function roundsOf(schedule) {
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => void vi.useRealTimers());
  const starts: number[] = [];
  const timers: number[] = [];
  const stop = new AbortController();
  const rounds = runRounds(schedule, stop.signal, () => {
    starts.push(Date.now());
    timers.push(vi.getTimerCount());
    return new Promise((resolve) => setTimeout(resolve, 250));
  });
  await vi.advanceTimersByTimeAsync(1000);
  stop.abort();
  await vi.advanceTimersByTimeAsync(250);
  await rounds;
  expect(vi.getTimerCount()).toBe(0);
  return { starts, timers };
}

test('with no pause, rounds start at multiples of the first pause, and never overlap', async () => {
  expect((await roundsOf({ firstPauseMilliseconds: 200 })).starts).toEqual([200, 600, 1000]);
});

test('a pause is counted from the end of a round, and no timer ticks during one', async () => {
  expect(await roundsOf({ firstPauseMilliseconds: 1, pauseMilliseconds: 200 })).toEqual({
    starts: [1, 451, 901],
    timers: [0, 0, 0],
  });
});

/** Hides the round trips to S3, by starting on the next few items while the present one is awaited. */

import { REMOTE_WIDTH } from './task-runner.js';

/**
 * Gives a function that does the same as `work`. The slow items must be asked for in about their order. More of them
 * are started early the further the caller has gone, so one that stops soon wastes little.
 */
export function prefetching<Item, Result>(
  slow: readonly Item[],
  work: (item: Item) => Promise<Result>,
): (item: Item) => Promise<Result> {
  const waiting = new Set(slow);
  if (waiting.size === 0) return work;
  const begun = new Map<Item, Promise<Result>>();
  let taken = 0;
  return (item) => {
    const result = begun.get(item) ?? work(item);
    if (begun.delete(item) || waiting.delete(item)) taken++;
    for (const next of waiting) {
      if (begun.size >= Math.min(taken - 1, REMOTE_WIDTH)) break;
      waiting.delete(next);
      const early = work(next);
      // Avoids an unhandled rejection if the caller stops before it awaits this one.
      early.catch(() => {});
      begun.set(next, early);
    }
    return result;
  };
}

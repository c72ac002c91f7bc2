/** Ways to order and repeat asynchronous work. */

import { setTimeout as sleep } from 'node:timers/promises';

/** Makes a function that runs the tasks passed to it one at a time, in order. */
export function serial(): <T>(work: () => Promise<T> | T) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    last = result.catch(() => {});
    return result;
  };
}

/** Coalesces calls: each gets the result of a run that starts after it, and calls that wait together share a run. */
export function coalesced<T>(work: () => Promise<T>): () => Promise<T> {
  const serially = serial();
  let next: Promise<T> | undefined;
  return () =>
    (next ??= serially(() => {
      next = undefined;
      return work();
    }));
}

/** Sleeps. If the signal aborts, it resolves early instead of rejecting. */
export function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  return sleep(milliseconds, undefined, { signal }).catch(() => {});
}

/** Runs `work` again and again with a pause between runs. Resolves when the signal has aborted and a run has ended. */
export async function repeat(
  milliseconds: number,
  signal: AbortSignal,
  work: () => Promise<void>,
  onFailure: (error: unknown) => void,
): Promise<void> {
  while (!signal.aborted) {
    await work().catch((error) => signal.aborted || onFailure(error));
    await pause(milliseconds, signal);
  }
}

/** Ways to order and repeat asynchronous work. */

import { setTimeout as sleep } from 'node:timers/promises';

/** Runs pieces of work one after another, in the order given. */
export function inSeries(): <T>(work: () => Promise<T> | T) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    last = result.catch(() => {});
    return result;
  };
}

/** Each call is answered by a run that began after it. Calls that wait together share one. */
export function shared<T>(work: () => Promise<T>): () => Promise<T> {
  const inTurn = inSeries();
  let next: Promise<T> | undefined;
  return () =>
    (next ??= inTurn(() => {
      next = undefined;
      return work();
    }));
}

/** Ends early, and quietly, if the signal aborts. */
export function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  return sleep(milliseconds, undefined, { signal }).catch(() => {});
}

/** Resolves once the signal has aborted and the run under way has ended. */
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

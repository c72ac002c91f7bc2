/** Repeats rounds of maintenance in the background, for an ingest, a server or a cluster's node. */

export interface Schedule {
  readonly firstPauseMilliseconds: number;
  /** The pause after each round. Without one, rounds start at multiples of the first pause, however long they take. */
  readonly pauseMilliseconds?: number;
}

/** Rounds never overlap. It resolves once the signal has aborted and the round under way has ended. */
export async function runRounds(schedule: Schedule, signal: AbortSignal, round: () => Promise<void>): Promise<void> {
  const { firstPauseMilliseconds, pauseMilliseconds } = schedule;
  let wake = (): void => {};
  const tickEvery = (milliseconds: number): NodeJS.Timeout => setInterval(() => wake(), milliseconds).unref();
  let timer = tickEvery(firstPauseMilliseconds);
  signal.addEventListener('abort', () => wake(), { once: true });
  try {
    while (!signal.aborted) {
      await new Promise<void>((resolve) => (wake = resolve));
      if (pauseMilliseconds !== undefined) clearInterval(timer);
      if (!signal.aborted) await round();
      if (pauseMilliseconds !== undefined) timer = tickEvery(pauseMilliseconds);
    }
  } finally {
    clearInterval(timer);
  }
}

/** A failure in the background is only reported, since a later round tries again. */
export const failureNotice = (reason: string): string => `Some upkeep was put off: ${reason}`;

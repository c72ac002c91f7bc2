/** Merges small buckets and applies the store's retention while it is served. A round has a thread of its own. */

import { setTimeout as sleep } from 'node:timers/promises';
import { inWorkerThread } from '../../base/threads/rpc.js';
import type { StoreFolder } from '../../store/store-folder.js';
import { errorText } from '../http-error.js';
import { DRAIN_MILLISECONDS, MAINTENANCE_NICENESS } from '../limits.js';
import type { UpkeepService } from './worker.js';

const FIRST_PAUSE_MILLISECONDS = 2000;
const PAUSE_MILLISECONDS = 30_000;
/** A burst above this needs the cores and the memory more. Retention cannot wait for ever, though. */
const BURST_BYTES_PER_SECOND = 4 * 1024 * 1024;
const MAX_DELAY_MILLISECONDS = 10 * 60_000;

interface RoundContext {
  readonly store: StoreFolder;
  readonly metrics: { readonly storedBytes: number };
  readonly stopping: AbortSignal;
  log(message: string): void;
}

/** Resolves when the server is stopping and the round under way has ended. */
export async function keepUp(premises: RoundContext): Promise<void> {
  const { stopping, metrics } = premises;
  let lastRoundAt = performance.now();
  for (let pause = FIRST_PAUSE_MILLISECONDS; ; pause = PAUSE_MILLISECONDS) {
    const bytesBefore = metrics.storedBytes;
    await sleep(pause, undefined, { signal: stopping }).catch(() => {});
    if (stopping.aborted) return;
    const isBurst = metrics.storedBytes - bytesBefore > (BURST_BYTES_PER_SECOND * pause) / 1000;
    if (isBurst && performance.now() - lastRoundAt < MAX_DELAY_MILLISECONDS) continue;
    await round(premises);
    lastRoundAt = performance.now();
  }
}

async function round({ store, stopping, log }: RoundContext): Promise<void> {
  const thread = inWorkerThread<UpkeepService>('server-upkeep-worker.cjs', { niceness: MAINTENANCE_NICENESS });
  let deadline: NodeJS.Timeout | undefined;
  const stop = (): void => {
    thread.call('stop', undefined as never).catch(() => {});
    // An upload may hang. Ending it is no worse than a crash, which upkeep is made to survive.
    deadline = setTimeout(() => void thread.stop(), DRAIN_MILLISECONDS);
  };
  stopping.addEventListener('abort', stop);
  try {
    await thread.call('run', store.path, undefined, (notice) => log(String(notice)));
  } catch (error) {
    if (!stopping.aborted) log(`Some upkeep was put off: ${errorText(error)}`);
  } finally {
    stopping.removeEventListener('abort', stop);
    clearTimeout(deadline);
    await thread.stop();
  }
}

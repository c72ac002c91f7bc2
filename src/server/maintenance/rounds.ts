/** Merges small buckets and applies the store's retention while it is served. A round has a thread of its own. */

import { inWorkerThread } from '../../base/threads/rpc.js';
import { failureNotice, runRounds } from '../../store/maintenance/scheduler.js';
import type { StoreFolder } from '../../store/store-folder.js';
import { errorText } from '../http-error.js';
import { DRAIN_MILLISECONDS, MAINTENANCE_NICENESS } from '../limits.js';
import type { MaintenanceService } from './worker.js';

const SCHEDULE = { firstPauseMilliseconds: 2000, pauseMilliseconds: 30_000 };
/** Above this rate of intake, rounds are skipped to leave it the cores and memory, but only for the longest delay. */
const BURST_BYTES_PER_SECOND = 4 * 1024 * 1024;
const MAX_DELAY_MILLISECONDS = 10 * 60_000;

interface RoundContext {
  readonly store: StoreFolder;
  readonly metrics: { readonly storedBytes: number };
  readonly stopping: AbortSignal;
  log(message: string): void;
}

/** Resolves when the server is stopping and the round under way has ended. */
export function maintainWhileServing(context: RoundContext): Promise<void> {
  const { stopping, metrics } = context;
  let lastRoundAt = performance.now();
  let [bytesBefore, pause] = [metrics.storedBytes, SCHEDULE.firstPauseMilliseconds];
  return runRounds(SCHEDULE, stopping, async () => {
    const isBurst = metrics.storedBytes - bytesBefore > (BURST_BYTES_PER_SECOND * pause) / 1000;
    if (!isBurst || performance.now() - lastRoundAt >= MAX_DELAY_MILLISECONDS) {
      await round(context);
      lastRoundAt = performance.now();
    }
    [bytesBefore, pause] = [metrics.storedBytes, SCHEDULE.pauseMilliseconds];
  });
}

async function round({ store, stopping, log }: RoundContext): Promise<void> {
  const thread = inWorkerThread<MaintenanceService>('server-maintenance-worker.cjs', {
    niceness: MAINTENANCE_NICENESS,
  });
  let deadline: NodeJS.Timeout | undefined;
  const stop = (): void => {
    thread.call('stop', undefined as never).catch(() => {});
    // An upload may hang. Ending the thread is no worse than a crash, which maintenance is built to survive.
    deadline = setTimeout(() => void thread.stop(), DRAIN_MILLISECONDS);
  };
  stopping.addEventListener('abort', stop);
  try {
    await thread.call('run', store.path, undefined, (notice) => log(String(notice)));
  } catch (error) {
    if (!stopping.aborted) log(failureNotice(errorText(error)));
  } finally {
    stopping.removeEventListener('abort', stop);
    clearTimeout(deadline);
    await thread.stop();
  }
}

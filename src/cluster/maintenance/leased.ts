/** Runs the maintenance thread for as long as this node holds the lease. */

import { type Executor, inWorkerThread } from '../../base/threads/rpc.js';
import { errorText } from '../../server/http-error.js';
import { MAINTENANCE_NICENESS } from '../../server/limits.js';
import { failureNotice, runRounds } from '../../store/maintenance/scheduler.js';
import { HEARTBEAT_MILLISECONDS } from '../limits.js';
import type { Heartbeat } from '../membership/heartbeat.js';
import type { Lease } from '../membership/lease.js';
import type { MaintenanceService } from './worker.js';

export async function maintainUnderLease(
  lease: Lease,
  heartbeat: Heartbeat,
  request: { readonly url: string; readonly storePath: string },
  warn: (message: string) => void,
  signal: AbortSignal,
): Promise<void> {
  let thread: Executor<MaintenanceService> | undefined;
  const stop = async (): Promise<void> => {
    const ending = thread;
    thread = undefined;
    await ending?.stop();
  };
  const start = (): void => {
    const options = { niceness: MAINTENANCE_NICENESS };
    const started = inWorkerThread<MaintenanceService>('cluster-maintenance-worker.cjs', options);
    thread = started;
    started
      .call('run', request, undefined, (notice) => warn(String(notice)))
      .catch((error: unknown) => {
        if (thread !== started) return undefined;
        warn(failureNotice(errorText(error)));
        return stop();
      });
  };

  await runRounds({ firstPauseMilliseconds: 0, pauseMilliseconds: HEARTBEAT_MILLISECONDS }, signal, async () => {
    // A node that cannot index could not merge either, so it lets the lease run out.
    const hasUpkeep = !heartbeat.self.trouble && (await lease.claim().catch(() => false));
    heartbeat.update({ hasUpkeep });
    if (!hasUpkeep) await stop();
    else if (!thread) start();
  });
  await stop();
}

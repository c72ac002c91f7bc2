/** Runs the maintenance thread for as long as this node is well, and claims the lease for the work that is not shared. */

import { type Executor, inWorkerThread } from '../../base/threads/rpc.js';
import { errorText } from '../../server/http-error.js';
import { MAINTENANCE_NICENESS } from '../../server/limits.js';
import { failureNotice, runRounds } from '../../store/maintenance/scheduler.js';
import { HEARTBEAT_MILLISECONDS } from '../limits.js';
import type { Heartbeat } from '../membership/heartbeat.js';
import type { Lease } from '../membership/lease.js';
import { canMaintain } from '../membership/membership.js';
import type { MaintenanceRequest, MaintenanceService } from './worker.js';

export async function keepMaintaining(
  lease: Lease,
  heartbeat: Heartbeat,
  request: MaintenanceRequest,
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
    const isWell = canMaintain(heartbeat.self);
    // An error means that NATS is out of reach, and the thread could only repeat it.
    const hasUpkeep = isWell ? await lease.claim().catch(() => undefined) : undefined;
    heartbeat.update({ hasUpkeep: hasUpkeep ?? false });
    if (hasUpkeep === undefined) await stop();
    else if (!thread) start();
  });
  await stop();
}

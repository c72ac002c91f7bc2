/** The entry of the thread that maintains a cluster. It is ended, at any point, when its node loses the lease. */

import { disk } from '../../base/file-system.js';
import { serve } from '../../base/threads/rpc.js';
import { readConfig } from '../../config/config.js';
import { errorText } from '../../server/http-error.js';
import { settingsOf } from '../../store/maintenance/policy.js';
import { failureNotice, runRounds } from '../../store/maintenance/scheduler.js';
import { StoreFolder } from '../../store/store-folder.js';
import { BuildPool } from '../../store/write/build-pool.js';
import { CommitConflict } from '../catalog/commit-log.js';
import { recordProgress } from '../catalog/progress.js';
import { existingCluster } from '../cluster.js';
import { MAINTENANCE_MILLISECONDS } from '../limits.js';
import { recordedQuota } from '../nats/quota.js';
import { removeOrphans, removeRetired, removeStrayBlobs } from './collector.js';
import { IndexMaintenance } from './index-maintenance.js';

const SCHEDULE = { firstPauseMilliseconds: 0, pauseMilliseconds: MAINTENANCE_MILLISECONDS };
/** Collecting orphans is rare, because it lists every object under the prefix. */
const COLLECTION_MILLISECONDS = 3_600_000;
/** A node that starts reads up to this many commits one by one, after the snapshot. */
const COMMITS_PER_SNAPSHOT = 2000;
/** A commit is under a kilobyte, so in a small NATS two snapshots' worth take at most an eighth of the quota. */
const QUOTA_BYTES_PER_COMMIT = 16 * 1024;

const service = {
  async run({ url, storePath }: { url: string; storePath: string }, emit?: (notice: string) => void): Promise<void> {
    const store = new StoreFolder(disk, storePath);
    const cluster = await existingCluster(url);
    const { log } = cluster;
    const pool = new BuildPool(disk, 0);
    const warn = (message: string): void => emit?.(message);
    // An error in one index must not hold up the others, or garbage collection.
    const attempt = (work: () => Promise<unknown>): Promise<boolean> =>
      work().then(
        () => true,
        (error) => {
          if (!(error instanceof CommitConflict)) warn(failureNotice(errorText(error)));
          return false;
        },
      );
    const indexes = new Map<string, IndexMaintenance>();
    let recorded = 0;
    const catchUp = async (): Promise<void> => {
      await log.catchUp();
      if (log.commit !== recorded) await recordProgress(cluster);
      recorded = log.commit;
    };
    let collectedAt = 0;

    await runRounds(SCHEDULE, new AbortController().signal, async () => {
      if (!(await attempt(catchUp))) return;
      for (const name of log.indexes) {
        const maintenance = indexes.get(name) ?? new IndexMaintenance(cluster, store.index(name), pool, warn);
        indexes.set(name, maintenance);
        await attempt(async () => maintenance.run(settingsOf(readConfig(store), name)));
        await attempt(() => removeRetired(cluster, name, Date.now()));
      }
      const commitsKept = Math.min((recordedQuota(log) ?? Infinity) / QUOTA_BYTES_PER_COMMIT, COMMITS_PER_SNAPSHOT);
      if (log.commit - (log.snapshot?.commit ?? 0) >= commitsKept)
        await attempt(() => log.compact().then(() => removeStrayBlobs(cluster, Date.now())));
      if (Date.now() - collectedAt < COLLECTION_MILLISECONDS) return;
      await attempt(async () => {
        await removeOrphans(cluster, store, Date.now());
        await removeStrayBlobs(cluster, Date.now());
        collectedAt = Date.now();
      });
    });
  },
};

export type MaintenanceService = typeof service;

serve(service);

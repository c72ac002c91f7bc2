/** The entry of the thread that does a node's share of the cluster's maintenance. It may be ended at any point. */

import { setTimeout as sleep } from 'node:timers/promises';
import { disk } from '../../base/file-system.js';
import { serve } from '../../base/threads/rpc.js';
import type { Bucket } from '../../bucket/bucket.js';
import { readConfig } from '../../config/config.js';
import type { IndexTable } from '../../config/schema.js';
import { errorText } from '../../server/http-error.js';
import { CommitConflict } from '../../store/catalog/catalog.js';
import { settingsOf } from '../../store/maintenance/policy.js';
import { failureNotice, runRounds } from '../../store/maintenance/scheduler.js';
import { StoreFolder } from '../../store/store-folder.js';
import { BuildPool } from '../../store/write/build-pool.js';
import { mustNotBeBehindS3, recordProgress } from '../catalog/progress.js';
import { existingCluster } from '../cluster.js';
import { MAINTENANCE_MILLISECONDS } from '../limits.js';
import { canMaintain, Membership, ROLL_CALL_MILLISECONDS, rankedFor } from '../membership/membership.js';
import { recordedQuota } from '../nats/quota.js';
import { collectRetired, removeOrphans, removeStrayBlobs } from './collector.js';
import { IndexMaintenance } from './index-maintenance.js';

const SCHEDULE = { firstPauseMilliseconds: 0, pauseMilliseconds: MAINTENANCE_MILLISECONDS };
/** Collecting orphans is rare, because it lists every object under the prefix. */
const COLLECTION_MILLISECONDS = 3_600_000;
/** A node that starts reads up to this many commits one by one, after the snapshot. */
const COMMITS_PER_SNAPSHOT = 2000;
/** A commit is under a kilobyte, so in a small NATS two snapshots' worth take at most an eighth of the quota. */
const QUOTA_BYTES_PER_COMMIT = 16 * 1024;

export interface MaintenanceRequest {
  readonly url: string;
  readonly storePath: string;
  readonly runId: string;
}

const service = {
  async run({ url, storePath, runId }: MaintenanceRequest, emit?: (notice: string) => void): Promise<void> {
    const store = new StoreFolder(disk, storePath);
    const cluster = await existingCluster(url);
    const { log } = cluster;
    const membership = new Membership(cluster.nats);
    membership.rollCall();
    await sleep(ROLL_CALL_MILLISECONDS);
    const hasLease = (): boolean => membership.members.some((member) => member.runId === runId && member.hasUpkeep);
    const isOwn = ({ id }: Bucket): boolean =>
      rankedFor(id, membership.members.filter(canMaintain))[0]?.runId === runId;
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
    let checked = '';
    const catchUp = async (): Promise<void> => {
      await log.catchUp();
      const progress = `${log.commit} ${hasLease()}`;
      if (progress !== checked) await (hasLease() ? recordProgress : mustNotBeBehindS3)(cluster);
      checked = progress;
    };
    let collectedAt = 0;

    await runRounds(SCHEDULE, new AbortController().signal, async () => {
      if (!(await attempt(catchUp))) return;
      for (const name of log.indexes) {
        const maintenance = indexes.get(name) ?? new IndexMaintenance(cluster, store.index(name), pool, warn);
        indexes.set(name, maintenance);
        const settings = (): IndexTable => settingsOf(readConfig(store), name);
        if (hasLease()) {
          await attempt(async () => maintenance.removeAndSeal(settings()));
          await attempt(() => collectRetired(cluster, name, Date.now()));
        }
        await attempt(async () => maintenance.rewriteShare(settings(), isOwn));
      }
      if (!hasLease()) return;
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

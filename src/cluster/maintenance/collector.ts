/** Removes from S3 and NATS what no commit needs any more. `now` is in milliseconds. */

import { madeAt } from '../../bucket/bucket.js';
import { remoteUrl } from '../../config/s3-url.js';
import { inGroupsOf, removeRemote } from '../../store/tiers/s3/remote-bucket.js';
import { mustHaveClusterMarker } from '../catalog/bootstrap.js';
import { HORIZON, type Horizon, listBuckets } from '../catalog/bucket-commits.js';
import { CLUSTER } from '../catalog/commit-log.js';
import type { Cluster } from '../cluster.js';
import { ORPHAN_MILLISECONDS, RETIRED_MILLISECONDS } from '../limits.js';
import type { BlobKind } from '../nats/blobs.js';
import { backlogOf } from '../queue/backlog.js';
import { publishedFiles } from '../replica/shared-files.js';

const REMOVALS_AT_ONCE = 16;
/** A blob is written before it is committed. It is kept for a day, in case its writer has only stalled. */
const BLOB_MILLISECONDS = 24 * 3_600_000;

/** Removes the buckets that merges and retention have replaced, once no search can be reading them. */
export async function removeRetired({ log, bootstrap }: Cluster, index: string, now: number): Promise<void> {
  const forget = [...log.catalog(index).retired].flatMap(([id, at]) => (at <= now - RETIRED_MILLISECONDS ? [id] : []));
  if (forget.length === 0) return;
  await inGroupsOf(REMOVALS_AT_ONCE, forget, (id) => removeRemote(remoteUrl(bootstrap.remote, index, id)));
  await log.write(() => ({ index, change: { forget } }));
}

/** Removes the buckets that were uploaded by a node that then died, or whose commit met a conflict. */
export async function removeOrphans({ log, bootstrap }: Cluster, now: number): Promise<void> {
  await mustHaveClusterMarker(log, bootstrap);
  // The horizon never moves back, so NATS's clock caps it: a clock far ahead would otherwise block every commit.
  const horizon: Horizon = { milliseconds: Math.min(now, await log.lastCommittedAt()) - ORPHAN_MILLISECONDS };
  await log.write(() => {
    const isLater = horizon.milliseconds > (log.value<Horizon>(HORIZON)?.milliseconds ?? 0);
    return isLater ? { index: CLUSTER, checkpoints: [[HORIZON, horizon]] } : undefined;
  });
  const orphans = new Set<string>();
  for await (const { index, id, isKnown } of listBuckets(log, bootstrap.remote))
    if (!isKnown && madeAt(id) < horizon.milliseconds) orphans.add(remoteUrl(bootstrap.remote, index, id));
  await inGroupsOf(REMOVALS_AT_ONCE, [...orphans], removeRemote);
}

export async function removeStrayBlobs(cluster: Cluster, now: number): Promise<void> {
  const { log, blobs, spill } = cluster;
  await log.catchUp();
  const named = new Set([log.snapshot, ...publishedFiles(log).values()].map((file) => file?.blob));
  const neededSince: Record<BlobKind, number> = {
    batch: now - (await backlogOf(cluster)).milliseconds,
    commit: log.snapshot?.keptSince ?? 0,
    snapshot: log.snapshot?.madeAt ?? 0,
    file: now,
  };
  for (const { name, kind, madeAt } of await blobs.list()) {
    const grace = kind === 'snapshot' ? 0 : BLOB_MILLISECONDS;
    if (!named.has(name) && madeAt < neededSince[kind] - grace) await blobs.remove(name);
  }
  await spill.removeChunksBefore(neededSince.batch - BLOB_MILLISECONDS);
}

/** Removes from S3 and NATS what no commit needs any more. `now` is in milliseconds. */

import { madeAt } from '../../bucket/bucket.js';
import { remoteUrl } from '../../config/s3-url.js';
import { isManifest, MANIFEST_ID } from '../../store/catalog/entry.js';
import { ManifestReader } from '../../store/manifests/manifest-reader.js';
import type { StoreFolder } from '../../store/store-folder.js';
import { archiveUrlOf } from '../../store/tiers/s3/remote-archive.js';
import { inGroupsOf, removeRemote } from '../../store/tiers/s3/remote-bucket.js';
import { clientFor } from '../../store/tiers/s3/s3-client.js';
import { mustHaveClusterMarker } from '../catalog/bootstrap.js';
import { HORIZON, type Horizon, type ListedFolder, listFolders } from '../catalog/bucket-commits.js';
import { CLUSTER, type CommitLog } from '../catalog/commit-log.js';
import type { Cluster } from '../cluster.js';
import { ORPHAN_MILLISECONDS, RETIRED_MILLISECONDS } from '../limits.js';
import type { BlobKind } from '../nats/blobs.js';
import { backlogOf } from '../queue/backlog.js';
import { publishedFiles } from '../replica/shared-files.js';

const REMOVALS_AT_ONCE = 16;
/** The key of the checkpoint that has the horizon of the last pass over the orphans. */
const COLLECTED = 'collected';
/** A stalled node may upload a bucket, or commit a blob, this long after it has made it. */
const STALL_MILLISECONDS = 24 * 3_600_000;

/**
 * Removes the entries that have been replaced, once no search can be reading them. Resolves to false if S3 keeps earlier
 * versions of their objects.
 */
export async function collectRetired({ log, bootstrap }: Cluster, index: string, now: number): Promise<boolean> {
  const forget = [...log.catalog(index).retired].flatMap(([id, at]) => (at <= now - RETIRED_MILLISECONDS ? [id] : []));
  let isGone = true;
  await inGroupsOf(REMOVALS_AT_ONCE, forget, async (id) => {
    if (!(await removeFolder(bootstrap.remote, { index, id }))) isGone = false;
  });
  if (forget.length > 0) await log.write(() => ({ index, change: { forget } }));
  return isGone;
}

/** Resolves to false if S3 keeps earlier versions of the objects. */
export async function removeFolder(remote: string, { index, id }: ListedFolder): Promise<boolean> {
  const url = remoteUrl(remote, index, id);
  const client = clientFor(url);
  if (MANIFEST_ID.test(id)) {
    for await (const name of client.list(url)) await client.delete(`${url}/${name}`);
    return true;
  }
  // Any archive goes first, because an orphan is found by its folder.
  const isArchiveGone = await client.delete(archiveUrlOf(url));
  return (await removeRemote(url)) && isArchiveGone;
}

/**
 * Removes the buckets and manifests that were uploaded by a node that then died, or whose commit met a conflict. It
 * throws, and removes nothing, if a manifest that could name one of them cannot be read.
 */
export async function removeOrphans({ log, bootstrap }: Cluster, store: StoreFolder, now: number): Promise<void> {
  await mustHaveClusterMarker(log, bootstrap);
  // The horizon never moves back, so NATS's clock caps it: a clock far ahead would otherwise block every commit.
  const horizon: Horizon = { milliseconds: Math.min(now, await log.lastCommittedAt()) - ORPHAN_MILLISECONDS };
  await log.write(() => {
    const isLater = horizon.milliseconds > (log.value<Horizon>(HORIZON)?.milliseconds ?? 0);
    return isLater ? { index: CLUSTER, checkpoints: [[HORIZON, horizon]] } : undefined;
  });
  // The horizon in force may be later than this node's.
  const { milliseconds } = log.value<Horizon>(HORIZON) ?? horizon;
  const readers = new Map<string, ManifestReader>();
  const orphans: ListedFolder[] = [];
  for await (const folder of uncollected(log, bootstrap.remote)) {
    const { index, id } = folder;
    const head = log.catalog(index);
    if (madeAt(id) >= milliseconds || head.isInHead(id) || head.retired.has(id)) continue;
    const manifests = head.entries.filter(isManifest);
    if (manifests.length > 0 && !readers.has(index)) readers.set(index, new ManifestReader(store.index(index)));
    if (!(await readers.get(index)?.pathTo(manifests, id))) orphans.push(folder);
  }
  await inGroupsOf(REMOVALS_AT_ONCE, orphans, (folder) => removeFolder(bootstrap.remote, folder));
  await log.write(() => ({ index: CLUSTER, checkpoints: [[COLLECTED, { milliseconds }]] }));
}

/** Listing every object would take longer as the cluster grows, so only the first pass does. */
async function* uncollected(log: CommitLog, remote: string): AsyncGenerator<ListedFolder> {
  const last = log.value<Horizon>(COLLECTED);
  if (!last) return yield* listFolders(remote);
  for (const index of log.indexes)
    yield* listFolders(remote, { index, milliseconds: last.milliseconds - STALL_MILLISECONDS });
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
    const grace = kind === 'snapshot' ? 0 : STALL_MILLISECONDS;
    if (!named.has(name) && madeAt < neededSince[kind] - grace) await blobs.remove(name);
  }
  await spill.removeChunksBefore(neededSince.batch - STALL_MILLISECONDS);
}

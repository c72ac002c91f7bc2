/**
 * Uploads and lists the cluster's buckets in S3, and checks that a bucket is recent enough to commit.
 *
 * Invariant: no commit names a bucket that was made before the *horizon*. The collector moves that by a commit of its
 * own before it removes anything, so it cannot take the objects of a bucket that a stalled node is about to commit.
 */

import { join } from 'node:path';
import { LogidxError } from '../../base/errors.js';
import { BUCKET_ID, type Bucket, idPrefixAt, madeAt } from '../../bucket/bucket.js';
import { readBuilt } from '../../bucket/contents.js';
import { remoteUrl } from '../../config/s3-url.js';
import { type Entry, MANIFEST_ID } from '../../store/catalog/entry.js';
import type { IndexFolder } from '../../store/store-folder.js';
import { upload } from '../../store/tiers/s3/remote-bucket.js';
import { clientFor } from '../../store/tiers/s3/s3-client.js';
import type { CommitLog } from './commit-log.js';

export const HORIZON = 'horizon';

export interface Horizon {
  readonly milliseconds: number;
}

export interface ListedFolder {
  readonly index: string;
  readonly id: string;
}

/** The folders of the buckets and manifests under the cluster's prefix, or one index's from a time on, in order. */
export async function* listFolders(
  remote: string,
  from?: { index: string; milliseconds: number },
): AsyncGenerator<ListedFolder> {
  let last: ListedFolder | undefined;
  for await (const name of clientFor(remote).list(
    remote,
    undefined,
    from && `${from.index}/${idPrefixAt(from.milliseconds)}`,
  )) {
    const [index, id = '', ...file] = name.split('/');
    if (from && index !== from.index) return;
    if (file.length !== 1 || !(BUCKET_ID.test(id) || MANIFEST_ID.test(id))) continue;
    if (last?.index === index && last.id === id) continue;
    last = { index, id };
    yield last;
  }
}

export function mustBeAfterHorizon(log: CommitLog, entries: readonly Entry[]): void {
  const horizon = log.value<Horizon>(HORIZON)?.milliseconds ?? 0;
  if (entries.every(({ id }) => madeAt(id) >= horizon)) return;
  throw new LogidxError('CLUSTER_FAILED', {
    message: 'A bucket was made too long ago to be committed, and will be made again.',
    remedy: "If this node was not paused, set the nodes' clocks.",
  });
}

/** Resolves to the buckets as the catalog is to record them. Their folders in `stagedIn` are removed in any case. */
export async function uploadStaged(
  remote: string,
  { files, name }: IndexFolder,
  stagedIn: string,
  built: readonly Bucket[],
  replaces?: readonly string[],
): Promise<Bucket[]> {
  const uploaded: Bucket[] = [];
  try {
    for (const staged of built) {
      const home = remoteUrl(remote, name, staged.id);
      const bucket: Bucket = { ...staged, state: 'remote', home };
      await upload(home, readBuilt(files, join(stagedIn, staged.id), staged), { bucket, replaces });
      uploaded.push({ ...bucket, inCluster: true });
    }
    return uploaded;
  } finally {
    for (const { id } of built) files.remove(join(stagedIn, id));
  }
}

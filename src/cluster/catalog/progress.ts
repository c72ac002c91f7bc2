/**
 * The `progress.json` under a cluster's prefix, which holds the number of a recent commit.
 *
 * A NATS that has gone back in time, as by a restore, names none of the buckets made or merged since. Searches would
 * be short in silence, and the collector would destroy those buckets. So S3 remembers how far NATS had come.
 */

import { LogidxError } from '../../base/errors.js';
import { madeAt } from '../../bucket/bucket.js';
import { type Entry, isManifest } from '../../store/catalog/entry.js';
import { ArchivedObject } from '../../store/tiers/s3/archived-object.js';
import { clientFor } from '../../store/tiers/s3/s3-client.js';
import type { Cluster } from '../cluster.js';
import { listFolders } from './bucket-commits.js';

const urlIn = (remote: string): string => `${remote}/progress.json`;

export async function mustNotBeBehindS3(cluster: Cluster): Promise<void> {
  const { nats, log, bootstrap } = cluster;
  const url = urlIn(bootstrap.remote);
  const lossError = (sign: string): LogidxError =>
    new LogidxError('CATALOG_DAMAGED', {
      message: `NATS at ${nats.address} has lost the latest commits of the cluster's catalog: ${sign}.`,
      remedy: `S3 still has their buckets: see docs/cluster.md. To go on without them, and have them deleted, remove ${url}.`,
    });
  try {
    const recorded = Number(/^\{"commit":(\d+)\}/.exec(String(await clientFor(url).get(url)))?.[1] ?? 0);
    await log.catchUp();
    if (log.commit < recorded) throw lossError(`it has ${log.commit} of ${recorded} or more`);
  } catch (error) {
    if (!(error instanceof ArchivedObject)) throw error;
    if (await hasLaterBucket(cluster)) throw lossError('S3 has a bucket that was made after its last');
    await writeProgress(cluster);
  }
}

export async function recordProgress(cluster: Cluster): Promise<void> {
  await mustNotBeBehindS3(cluster);
  await writeProgress(cluster);
}

function writeProgress({ log, bootstrap: { remote } }: Cluster): Promise<void> {
  return clientFor(remote).put(urlIn(remote), Buffer.from(`{"commit":${log.commit}}\n`));
}

/** The check to use if S3 has archived `progress.json`, as a life-cycle rule does when a cluster is idle or off. */
async function hasLaterBucket({ log, bootstrap }: Cluster): Promise<boolean> {
  const lastCommittedAt = await log.lastCommittedAt();
  await log.catchUp();
  for await (const { index, id } of listFolders(bootstrap.remote)) {
    const head = log.catalog(index);
    const maySeal = (entry: Entry): boolean => isManifest(entry) && id <= entry.lastId;
    if (madeAt(id) > lastCommittedAt && !head.isInHead(id) && !head.retired.has(id) && !head.entries.some(maySeal))
      return true;
  }
  return false;
}

/**
 * The `progress.json` under a cluster's prefix, which holds the number of a recent commit.
 *
 * A NATS that has gone back in time, as by a restore, names none of the buckets made or merged since. Searches would
 * be short in silence, and the collector would destroy those buckets. So S3 remembers how far NATS had come.
 */

import { LogidxError } from '../../base/errors.js';
import { clientFor } from '../../store/remote/s3-client.js';
import type { Cluster } from '../cluster.js';

const urlIn = (remote: string): string => `${remote}/progress.json`;

export async function mustNotBeBehindS3({ link, log, founding: { remote } }: Cluster): Promise<void> {
  const recorded = Number(/^\{"commit":(\d+)\}/.exec(String(await clientFor(remote).get(urlIn(remote))))?.[1] ?? 0);
  await log.catchUp();
  if (log.commit >= recorded) return;
  throw new LogidxError('CATALOG_DAMAGED', {
    message: `NATS at ${link.address} has lost the latest commits of the cluster's catalog: it has ${log.commit} of ${recorded} or more.`,
    remedy: `S3 still has their buckets: see docs/cluster.md. To go on without them, and have them deleted, remove ${urlIn(remote)}.`,
  });
}

export async function recordProgress(cluster: Cluster): Promise<void> {
  const { log, founding } = cluster;
  await mustNotBeBehindS3(cluster);
  await clientFor(founding.remote).put(urlIn(founding.remote), Buffer.from(`{"commit":${log.commit}}\n`));
}

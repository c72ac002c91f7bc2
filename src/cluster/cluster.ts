/** One connection's view of a cluster: what NATS keeps for it. */

import { LogidxError } from '../base/errors.js';
import { type Bootstrap, bootstrapIn } from './catalog/bootstrap.js';
import { CommitLog } from './catalog/commit-log.js';
import { Blobs } from './nats/blobs.js';
import { Connection } from './nats/connection.js';
import { Queue } from './queue/queue.js';
import { Spill } from './queue/spill.js';

export interface Cluster {
  readonly link: Connection;
  readonly blobs: Blobs;
  readonly log: CommitLog;
  readonly queue: Queue;
  readonly spill: Spill;
  readonly founding: Bootstrap;
}

/** `find` gives the cluster's first commit, or makes it. */
export async function connectToCluster(
  url: string,
  find: (parts: Pick<Cluster, 'link' | 'blobs' | 'log'>) => Promise<Bootstrap>,
): Promise<Cluster> {
  const link = await Connection.open(url);
  try {
    const blobs = new Blobs(link);
    const log = new CommitLog(link, blobs);
    const founding = await find({ link, blobs, log });
    const spill = new Spill(founding.remote);
    return { link, blobs, log, founding, spill, queue: new Queue(link, blobs, spill, founding.partitions) };
  } catch (error) {
    await link.connection.close();
    throw error;
  }
}

/** Connects to a cluster, and fails rather than bootstrap one. */
export function existingCluster(url: string): Promise<Cluster> {
  return connectToCluster(url, async ({ link, log }) => {
    if ((await log.replicas()) > 0) await log.catchUp();
    const founding = bootstrapIn(log);
    if (founding) return founding;
    throw new LogidxError('CLUSTER_FAILED', {
      message: `NATS at ${link.address} has no logidx cluster.`,
      remedy: 'Start a node with "logidx serve --cluster URL --remote s3://bucket/prefix".',
    });
  });
}

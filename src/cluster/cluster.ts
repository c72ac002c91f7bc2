/** One connection's view of a cluster: what NATS keeps for it. */

import { LogidxError } from '../base/errors.js';
import { type Bootstrap, bootstrapIn } from './catalog/bootstrap.js';
import { CommitLog } from './catalog/commit-log.js';
import { Blobs } from './nats/blobs.js';
import { Connection } from './nats/connection.js';
import { Queue } from './queue/queue.js';
import { Spill } from './queue/spill.js';

export interface Cluster {
  readonly nats: Connection;
  readonly blobs: Blobs;
  readonly log: CommitLog;
  readonly queue: Queue;
  readonly spill: Spill;
  readonly bootstrap: Bootstrap;
}

/** `find` gives the cluster's first commit, or makes it. */
export async function connectToCluster(
  url: string,
  find: (parts: Pick<Cluster, 'nats' | 'blobs' | 'log'>) => Promise<Bootstrap>,
): Promise<Cluster> {
  const nats = await Connection.open(url);
  try {
    const blobs = new Blobs(nats);
    const log = new CommitLog(nats, blobs);
    const bootstrap = await find({ nats, blobs, log });
    const spill = new Spill(bootstrap.remote);
    return { nats, blobs, log, bootstrap, spill, queue: new Queue(nats, blobs, spill, bootstrap.partitions) };
  } catch (error) {
    await nats.connection.close();
    throw error;
  }
}

/** Connects to a cluster, and fails rather than bootstrap one. */
export function existingCluster(url: string): Promise<Cluster> {
  return connectToCluster(url, async ({ nats, log }) => {
    if ((await log.replicas()) > 0) await log.catchUp();
    const bootstrap = bootstrapIn(log);
    if (bootstrap) return bootstrap;
    throw new LogidxError('CLUSTER_FAILED', {
      message: `NATS at ${nats.address} has no logidx cluster.`,
      remedy: 'Start a node with "logidx serve --cluster URL --remote s3://bucket/prefix".',
    });
  });
}

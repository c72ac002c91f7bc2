/** Lets a command that is run on a node's store change the cluster's buckets, while the nodes go on. */

import { join } from 'node:path';
import type { BucketOwner } from '../../admin/owner.js';
import { withScratchStore } from '../../admin/share/portable-store.js';
import { LogidxError, refuseOption } from '../../base/errors.js';
import { formatDuration } from '../../base/text.js';
import { type CatalogView, CommitConflict } from '../../store/catalog/catalog.js';
import type { StoreFolder } from '../../store/store-folder.js';
import { BuildPool } from '../../store/write/build-pool.js';
import { mustHaveClusterMarker } from '../catalog/bootstrap.js';
import { ClusterCatalog } from '../catalog/cluster-catalog.js';
import { mustNotBeBehindS3 } from '../catalog/progress.js';
import { type Cluster, existingCluster } from '../cluster.js';
import { ReadBarrier } from '../queue/read-barrier.js';
import { readNodeFile } from '../replica/node-file.js';
import { clusterCompactor } from './s3-placement.js';

export interface ClusterOwner extends BucketOwner {
  readonly cluster: Cluster;
}

/** `work` starts once every event that the cluster has acknowledged is in a bucket. `url` overrides the node's NATS. */
export async function withClusterOwner<T>(
  store: StoreFolder,
  url: string | undefined,
  work: (owner: ClusterOwner) => Promise<T>,
): Promise<T> {
  const node = readNodeFile(store);
  const remedy = 'Name the store of a running node with --data DIR.';
  if (!node) refuseOption(`The store at ${store.path} is not that of a cluster's node.`, remedy);
  const cluster = await existingCluster(url ?? node.nats);
  const pool = new BuildPool(store.files, 0);
  try {
    if (cluster.bootstrap.id !== node.cluster)
      refuseOption(`The store at ${store.path} is not of the cluster on ${cluster.nats.address}.`, remedy);
    await mustHaveClusterMarker(cluster.log, cluster.bootstrap);
    await mustNotBeBehindS3(cluster);
    await mustCatchUp(cluster);
    return await withScratchStore((scratch) => work(ownerOf(cluster, store, pool, join(scratch.path, 'staging'))));
  } finally {
    await cluster.nats.connection.close();
  }
}

async function mustCatchUp(cluster: Cluster): Promise<void> {
  const lag = await new ReadBarrier(cluster).pass();
  if (lag === undefined) return cluster.log.catchUp();
  throw new LogidxError('CLUSTER_FAILED', {
    message: `Indexing is ${formatDuration(lag)} behind, so some events are in no bucket yet. Nothing was changed.`,
    remedy: 'Run the command again when "logidx cluster status" shows no problem.',
  });
}

function ownerOf(cluster: Cluster, store: StoreFolder, pool: BuildPool, staging: string): ClusterOwner {
  const { log } = cluster;
  const catalogs = (index?: string): CatalogView[] => {
    const names = log.indexes.sort();
    if (index !== undefined && !names.includes(index))
      refuseOption(`There is no index "${index}".`, `The cluster has ${names.join(', ') || 'none'}.`);
    return (index === undefined ? names : [index]).map((name) => new ClusterCatalog(store.index(name), log));
  };
  return {
    cluster,
    target: { store, catalogs },
    catalogs,
    async withCompactor(index, _progress, work) {
      const compactor = clusterCompactor(cluster, store.index(index), pool, staging);
      // A conflict means that a node has merged a bucket meanwhile, which can happen to each only a few times.
      for (;;) {
        await log.catchUp();
        try {
          return await work(compactor);
        } catch (error) {
          if (!(error instanceof CommitConflict)) throw error;
        }
      }
    },
  };
}

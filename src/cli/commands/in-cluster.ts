/** For the commands that change a cluster's buckets when they are run on the store of one of its nodes. */

import { type Command, Option } from 'commander';
import type { ClusterOwner } from '../../cluster/maintenance/cluster-owner.js';
import type { StoreFolder } from '../../store/store-folder.js';

export interface ClusterFlags {
  readonly cluster?: string;
}

export function addClusterOption(command: Command): Command {
  return command.addOption(
    new Option('--cluster <url>', "on a node's store, the cluster's NATS (default: the node's)"),
  );
}

/** `work` gets no owner if the store stands alone. */
export async function withAnyCluster<T>(
  store: StoreFolder,
  { cluster }: ClusterFlags,
  work: (owner?: ClusterOwner) => Promise<T>,
): Promise<T> {
  if (cluster === undefined && !store.isOfNode()) return work();
  return (await import('../../cluster/maintenance/cluster-owner.js')).withClusterOwner(store, cluster, work);
}

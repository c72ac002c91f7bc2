/** Decides how many NATS servers keep the cluster's streams. */

import { refuseOption } from '../../base/errors.js';
import { DEFAULT_REPLICAS } from '../limits.js';
import { type Connection, NatsFull } from '../nats/connection.js';
import { bootstrapIn } from './bootstrap.js';
import { CLUSTER, type CommitLog, type IndexChange } from './commit-log.js';

/** Set once a node has been given `--replicas 1`. A cluster with one replica and no such mark never chose that. */
const ONE_REPLICA_CHOSEN = 'oneReplicaChosen';

const RISK = 'A lone NATS syncs its disk every two minutes, so a power cut can lose events that were acknowledged.';
const CHOICE = `Run NATS as a cluster of ${DEFAULT_REPLICAS} servers, or accept the risk with --replicas 1.`;

/** The number of replicas for a node that was given no `--replicas`. */
export async function defaultReplicas(
  nats: Connection,
  log: CommitLog,
  warn: (message: string) => void,
): Promise<number> {
  const present = await log.replicas();
  if (present > 0) await log.catchUp();
  if (present > 1 || log.value(ONE_REPLICA_CHOSEN)) return present;
  // Clients are not always told of the other servers, so NATS is left to refuse if it has too few.
  if (nats.isInCluster) return DEFAULT_REPLICAS;
  const message = `NATS at ${nats.address} is a single server. ${RISK}`;
  if (!bootstrapIn(log)) refuseOption(message, CHOICE);
  // Only a warning, since refusing to join a cluster that is in use would make its events no safer.
  warn(`${message} ${CHOICE}`);
  return 1;
}

export async function recordOneReplica(log: CommitLog): Promise<void> {
  const mark: IndexChange = { index: CLUSTER, checkpoints: [[ONE_REPLICA_CHOSEN, {}]] };
  try {
    await log.write(() => (log.value(ONE_REPLICA_CHOSEN) ? undefined : mark));
  } catch (error) {
    // The node must start even if NATS is full, since only a running node frees space.
    if (!(error instanceof NatsFull)) throw error;
  }
}

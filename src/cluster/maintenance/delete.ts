/**
 * Deletes events from a cluster, and then the other copies of their text: replaced buckets, the queue's last batches,
 * and the nodes' caches and jobs.
 *
 * Invariant: a merge that read a bucket before its rewrite cannot commit afterwards, so no deleted event comes back.
 */

import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Selection } from '../../admin/selection.js';
import { isUnreadable } from '../../bucket/bucket.js';
import type { Compactor } from '../../store/maintenance/compactor.js';
import type { Erasure, EventsToDelete } from '../../store/maintenance/erase.js';
import { idsIn } from '../../store/maintenance/held-ids.js';
import { CLUSTER } from '../catalog/commit-log.js';
import type { Cluster } from '../cluster.js';
import { BARRIER_MILLISECONDS, HEARTBEAT_MILLISECONDS } from '../limits.js';
import { Membership, ROLL_CALL_MILLISECONDS } from '../membership/membership.js';
import { publishEmpty } from '../queue/free-space.js';
import { ReadBarrier } from '../queue/read-barrier.js';
import { DELETION, type Deletion } from '../replica/deletion-mark.js';
import type { ClusterOwner } from './cluster-owner.js';
import { collectRetired } from './collector.js';

/** Even with nothing selected, this removes what an earlier deletion had to leave behind. */
export async function deleteInCluster(owner: ClusterOwner, selection: Selection, erasure: Erasure): Promise<void> {
  const { cluster } = owner;
  erasure.failures.push(...selection.search.context.funnel.failures.keys());
  const onFailure = ({ message }: Error): void => void erasure.failures.push(message);
  try {
    for (const name of cluster.log.indexes) {
      const victims = await selection.within(name);
      await owner.withCompactor(name, { onFailure }, (compactor) => rewriteWithout(victims, compactor, erasure));
      if (!(await collectRetired(cluster, name, Number.POSITIVE_INFINITY)))
        erasure.leftovers.push(`S3 keeps earlier versions of the objects under ${cluster.bootstrap.remote}.`);
    }
    await emptyQueue(cluster, erasure);
  } finally {
    await emptyCaches(cluster, erasure);
  }
}

async function rewriteWithout(victims: EventsToDelete, compactor: Compactor, erasure: Erasure): Promise<void> {
  for (const stored of await compactor.buckets(victims.among)) {
    erasure.signal?.throwIfAborted();
    try {
      const ids = (await victims.mayBeIn(stored))
        ? await idsIn(compactor.index.files, stored, victims.test)
        : undefined;
      if (!ids?.size) continue;
      await compactor.rewrite([stored], { drop: victims.test });
      erasure.events += ids.size;
    } catch (error) {
      if (!isUnreadable(error)) throw error;
      erasure.failures.push(error.message);
    }
  }
}

/** A partition keeps its last batch even after that has been indexed. The barrier waits until it is trimmed. */
async function emptyQueue(cluster: Cluster, { leftovers }: Erasure): Promise<void> {
  const { queue, spill, nats } = cluster;
  for (let partition = 0; partition < queue.partitions; partition++) await publishEmpty(cluster, partition);
  const lag = await new ReadBarrier(cluster).pass();
  if (lag !== undefined)
    leftovers.push(
      `NATS at ${nats.address} has its last batches until indexing catches up. Run the command again then.`,
    );
  if (!(await spill.isEmpty())) leftovers.push(`${spill.url} has batches from when NATS was full, for up to a day.`);
}

async function emptyCaches({ log, nats }: Cluster, { leftovers }: Erasure): Promise<void> {
  const deletion: Deletion = { id: randomUUID() };
  const membership = new Membership(nats);
  membership.rollCall();
  await log.write(() => ({ index: CLUSTER, checkpoints: [[DELETION, deletion]] }));
  await sleep(ROLL_CALL_MILLISECONDS);
  const behind = (): string[] => membership.members.flatMap((node) => (node.deletion === deletion.id ? [] : node.name));
  for (const deadline = performance.now() + BARRIER_MILLISECONDS; behind().length > 0 && performance.now() < deadline; )
    await sleep(HEARTBEAT_MILLISECONDS / 10);
  for (const name of behind()) leftovers.push(`The node ${name} has not yet emptied its cache.`);
}

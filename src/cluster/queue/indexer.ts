/** Runs a consumer over the partitions that are assigned to this node, and restarts it when the assignment changes. */

import { pause } from '../../base/async/pacing.js';
import { errorText } from '../../server/http-error.js';
import { CommitConflict } from '../../store/catalog/catalog.js';
import { HEARTBEAT_MILLISECONDS, UNHEALTHY_MILLISECONDS } from '../limits.js';
import type { Heartbeat } from '../membership/heartbeat.js';
import { NatsFull } from '../nats/connection.js';
import type { Admission } from './admission.js';
import { Consumer, type ConsumerContext } from './consumer.js';
import { spillQueue } from './free-space.js';
import { FLUSH_SUBJECT } from './read-barrier.js';

const POLL_MILLISECONDS = 100;

/** Resolves once the signal has aborted and what was read has been committed. */
export async function keepIndexing(
  context: ConsumerContext,
  heartbeat: Heartbeat,
  admission: Admission,
  signal: AbortSignal,
): Promise<void> {
  const { cluster } = context;
  let recovery: NodeJS.Timeout | undefined;
  let consumer: Consumer | undefined;
  cluster.nats.connection.subscribe(FLUSH_SUBJECT, {
    callback: (error, request) => void (error ?? consumer?.hurry(request.json())),
  });

  /** Resolves to false if NATS has no room for the commits. */
  const index = async (partitions: readonly number[]): Promise<boolean> => {
    if (admission.isExhausted) return false;
    const changed = new AbortController();
    const poll = setInterval(() => {
      if (signal.aborted || admission.isExhausted || String(heartbeat.assignedPartitions()) !== String(partitions))
        changed.abort();
    }, POLL_MILLISECONDS);
    try {
      consumer = new Consumer(context, partitions);
      await consumer.run(changed.signal);
      return true;
    } catch (error) {
      if (error instanceof NatsFull) return false;
      throw error;
    } finally {
      consumer = undefined;
      clearInterval(poll);
    }
  };

  for (; !signal.aborted; await pause(POLL_MILLISECONDS, signal)) {
    const partitions = heartbeat.assignedPartitions();
    heartbeat.update({ partitions });
    if (partitions.length === 0 || !cluster.nats.isUp) continue;
    try {
      if (await index(partitions)) continue;
      context.warn(`NATS at ${cluster.nats.address} is full, so queued events are being moved to S3 to make room.`);
      await spillQueue(cluster, partitions);
    } catch (error) {
      if (error instanceof CommitConflict) continue;
      const reason = errorText(error);
      context.warn(`Events wait in the queue, because indexing failed: ${reason}`);
      heartbeat.update({ trouble: reason, partitions: [] });
      clearTimeout(recovery);
      recovery = setTimeout(() => heartbeat.update({ trouble: undefined }), UNHEALTHY_MILLISECONDS).unref();
    }
    await pause(HEARTBEAT_MILLISECONDS, signal);
  }
  heartbeat.update({ partitions: [] });
}

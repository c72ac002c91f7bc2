/**
 * Holds a search until every event that was acknowledged before it has been committed.
 *
 * A batch is acknowledged only once it is in the queue. So the barrier notes where each partition ends, asks the nodes
 * to cut their buckets early, and waits until the commits have come that far. Later batches do not prolong the wait.
 */

import { setTimeout as sleep } from 'node:timers/promises';
import { coalesced } from '../../base/async/pacing.js';
import type { Cluster } from '../cluster.js';
import { BARRIER_MILLISECONDS } from '../limits.js';
import { type Backlog, backlogOf } from './backlog.js';

/** Asks for an early cut. Each message is a JSON array of the sequence number awaited in each partition. */
export const FLUSH_SUBJECT = 'logidx.node.flush';

const MIN_POLL_MILLISECONDS = 15;
const MAX_POLL_MILLISECONDS = 200;

export class ReadBarrier {
  /** The partition ends that the last search timed out on. Until indexing reaches them, later searches do not wait. */
  private missed: readonly number[] = [];

  constructor(private readonly cluster: Cluster) {}

  /** Resolves to undefined once the events are committed. If it gives up, it resolves to the lag in milliseconds. */
  async pass(): Promise<number | undefined> {
    const startedAt = performance.now();
    let backlog = await this.read();
    const ends = backlog.partitions.map(({ last }) => last);
    while (!hasReached(backlog, ends)) {
      const waited = performance.now() - startedAt;
      if (waited >= BARRIER_MILLISECONDS && hasReached(backlog, this.missed)) this.missed = ends;
      if (!hasReached(backlog, this.missed)) return Math.max(backlog.milliseconds, waited);
      // The request is repeated, because a partition may be moving to another node.
      this.cluster.nats.connection.publish(FLUSH_SUBJECT, JSON.stringify(ends));
      await sleep(Math.min(MIN_POLL_MILLISECONDS + waited / 4, MAX_POLL_MILLISECONDS));
      backlog = await this.read();
    }
    return undefined;
  }

  private readonly read = coalesced(() => backlogOf(this.cluster));
}

/** A stream that has been recreated can end before the awaited sequence number, hence the `min`. */
function hasReached({ partitions }: Backlog, ends: readonly number[]): boolean {
  return ends.every((end, partition) => partitions[partition].indexed >= Math.min(end, partitions[partition].last));
}

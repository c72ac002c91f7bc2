/**
 * Holds a search until every event that was acknowledged before it has been committed.
 *
 * A batch is acknowledged only once it is in the queue. So the barrier notes where each partition ends, asks the nodes
 * to cut their buckets early, and waits until the commits have come that far. Later batches do not prolong the wait.
 */

import { setTimeout as sleep } from 'node:timers/promises';
import { shared } from '../../base/async/pacing.js';
import type { Cluster } from '../cluster.js';
import { BARRIER_MILLISECONDS } from '../limits.js';
import { type Backlog, backlogOf } from './backlog.js';

/** Its messages are JSON arrays, with the sequence number that a search waits for in each partition. */
export const FLUSH_SUBJECT = 'logidx.node.flush';

const MIN_POLL_MILLISECONDS = 15;
const MAX_POLL_MILLISECONDS = 200;

export class ReadBarrier {
  /** Where the partitions ended for the last search that gave up. Until indexing is that far, others do not wait. */
  private missed: readonly number[] = [];

  constructor(private readonly cluster: Cluster) {}

  /** Resolves to nothing once the events have been committed, or to how long the oldest has waited if they have not. */
  async pass(): Promise<number | undefined> {
    const startedAt = performance.now();
    let backlog = await this.read();
    const ends = backlog.partitions.map(({ last }) => last);
    while (!hasReached(backlog, ends)) {
      const waited = performance.now() - startedAt;
      if (waited >= BARRIER_MILLISECONDS && hasReached(backlog, this.missed)) this.missed = ends;
      if (!hasReached(backlog, this.missed)) return Math.max(backlog.milliseconds, waited);
      // It is repeated, since a partition may be changing hands.
      this.cluster.link.connection.publish(FLUSH_SUBJECT, JSON.stringify(ends));
      await sleep(Math.min(MIN_POLL_MILLISECONDS + waited / 4, MAX_POLL_MILLISECONDS));
      backlog = await this.read();
    }
    return undefined;
  }

  private readonly read = shared(() => backlogOf(this.cluster));
}

/** A stream that has been made afresh can end before the number that is waited for. */
function hasReached({ partitions }: Backlog, ends: readonly number[]): boolean {
  return ends.every((end, partition) => partitions[partition].indexed >= Math.min(end, partitions[partition].last));
}

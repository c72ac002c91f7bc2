/**
 * The right to do a job, held as a message in NATS that expires unless its holder renews it. A lease only avoids
 * duplicate work: if a stalled holder carries on after losing it, its commits are checked for conflicts as usual.
 */

import { nanos } from '@nats-io/transport-node';
import { LEASE_MILLISECONDS } from '../limits.js';
import type { Connection } from '../nats/connection.js';

export const LEASE_STREAM = 'LOGIDX_LEASES';

export const leaseSubject = (job: string): string => `logidx.lease.${job}`;

export class Lease {
  /** The sequence number of this node's last claim, or 0 if that claim failed. */
  private sequence = 0;

  constructor(
    private readonly nats: Connection,
    private readonly job: 'upkeep' | 'quota' | 'alerts', // Part of a NATS subject. `upkeep` is the maintenance lease.
    private readonly holder: string,
  ) {}

  static ensure(nats: Connection, replicas: number): Promise<void> {
    const limits = { max_msgs_per_subject: 1, max_age: nanos(LEASE_MILLISECONDS) };
    return nats.ensureStream({ name: LEASE_STREAM, subjects: [leaseSubject('*')], ...limits }, replicas);
  }

  /** Takes or renews the lease, and resolves to whether this node holds it. */
  async claim(): Promise<boolean> {
    const { nats, job, holder } = this;
    const options = { expect: { lastSubjectSequence: this.sequence } };
    this.sequence = 0;
    const stored = await nats.compareAndSet(() => nats.js.publish(leaseSubject(job), holder, options));
    this.sequence = stored?.seq ?? 0;
    return stored !== undefined;
  }
}

/**
 * The right to do a job, as a message in NATS that expires unless its holder replaces it. It only saves doing the
 * work twice: what a stalled holder does after it has lost the lease is checked by the commits, like any other change.
 */

import { nanos } from '@nats-io/transport-node';
import { LEASE_MILLISECONDS } from '../limits.js';
import type { Connection } from '../nats/connection.js';

export const LEASE_STREAM = 'LOGIDX_LEASES';

export const leaseSubject = (job: string): string => `logidx.lease.${job}`;

export class Lease {
  /** Of this node's last claim, or 0 if that failed. */
  private sequence = 0;

  constructor(
    private readonly link: Connection,
    private readonly job: 'upkeep' | 'quota',
    private readonly holder: string,
  ) {}

  static ensure(link: Connection, replicas: number): Promise<void> {
    const limits = { max_msgs_per_subject: 1, max_age: nanos(LEASE_MILLISECONDS) };
    return link.ensureStream({ name: LEASE_STREAM, subjects: [leaseSubject('*')], ...limits }, replicas);
  }

  /** Takes it or renews it, and resolves to whether this node now has it. */
  async claim(): Promise<boolean> {
    const { link, job, holder } = this;
    const options = { expect: { lastSubjectSequence: this.sequence } };
    this.sequence = 0;
    const stored = await link.compareAndSet(() => link.js.publish(leaseSubject(job), holder, options));
    this.sequence = stored?.seq ?? 0;
    return stored !== undefined;
  }
}

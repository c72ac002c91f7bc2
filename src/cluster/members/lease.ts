/**
 * The right to do the upkeep, as a message in NATS that expires unless its holder replaces it. It only saves doing the
 * work twice: what a stalled holder does after it has lost the lease is checked by the commits, like any other change.
 */

import { nanos } from '@nats-io/transport-node';
import { LEASE_MILLISECONDS } from '../limits.js';
import type { Link } from '../nats/link.js';

const STREAM = 'LOGIDX_LEASES';
const ANY_SUBJECT = 'logidx.lease.*';
const SUBJECT = 'logidx.lease.upkeep';

export class Lease {
  /** Of this node's last claim, or 0 if that failed. */
  private sequence = 0;

  private constructor(
    private readonly link: Link,
    private readonly holder: string,
  ) {}

  static async open(link: Link, holder: string, replicas: number | undefined): Promise<Lease> {
    const limits = { max_msgs_per_subject: 1, max_age: nanos(LEASE_MILLISECONDS) };
    await link.ensureStream({ name: STREAM, subjects: [ANY_SUBJECT], ...limits }, replicas);
    return new Lease(link, holder);
  }

  /** Takes it or renews it, and resolves to whether this node now has it. */
  async claim(): Promise<boolean> {
    const { link, holder } = this;
    const options = { expect: { lastSubjectSequence: this.sequence } };
    this.sequence = 0;
    const stored = await link.compareAndSet(() => link.js.publish(SUBJECT, holder, options));
    this.sequence = stored?.seq ?? 0;
    return stored !== undefined;
  }
}

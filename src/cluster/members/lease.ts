/**
 * The right to do the upkeep, as a key in NATS that expires unless its holder renews it. It only saves doing the work
 * twice: what a stalled holder does after it has lost the lease is checked by the commits, like any other change.
 */

import { type KV, Kvm } from '@nats-io/kv';
import { LEASE_MILLISECONDS } from '../limits.js';
import type { Link } from '../nats/link.js';

const BUCKET = 'LOGIDX_LEASES';
const KEY = 'upkeep';

export class Lease {
  private revision: number | undefined;

  private constructor(
    private readonly link: Link,
    private readonly keys: KV,
    private readonly holder: string,
  ) {}

  static async open(link: Link, holder: string, replicas: number | undefined): Promise<Lease> {
    const keys = await link.ask(() => new Kvm(link.js).create(BUCKET, { ttl: LEASE_MILLISECONDS, replicas }));
    await link.ensureStream({ name: `KV_${BUCKET}` }, replicas);
    return new Lease(link, keys, holder);
  }

  /** Takes it or renews it, and resolves to whether this node now has it. */
  async claim(): Promise<boolean> {
    const { link, keys, holder, revision = 0 } = this;
    this.revision = undefined;
    this.revision = await link.compareAndSet(() => keys.put(KEY, holder, { previousSeq: revision }));
    return this.revision !== undefined;
  }
}

/**
 * Admission control: lets batches into the queue only while NATS has space for them.
 *
 * A full NATS refuses even the commits that would empty the queue, and its replicas can diverge. So senders are held
 * back well before that. Nodes do not coordinate: between two readings of the usage, each uses only its own share.
 */

import { coalesced, serial } from '../../base/async/pacing.js';
import { formatBytes } from '../../base/text.js';
import { HttpError } from '../../server/http-error.js';
import type { Cluster } from '../cluster.js';
import type { Heartbeat } from '../membership/heartbeat.js';
import { Lease, leaseSubject } from '../membership/lease.js';
import { NatsFull } from '../nats/connection.js';
import { measureQuota, recordedQuota, type Usage, usageOf } from '../nats/quota.js';

/** How often the quota is measured. An account's limit, and other streams' reservations, can change at any time. */
const MEASURE_MILLISECONDS = 10 * 60_000;
/** NATS counts a message's subject and headers too. */
const OVERHEAD_BYTES = 256;
const MIN_FREE_BYTES = 16 * 1024;

export class Admission {
  usage: Usage = { bytes: 0, quota: 0, limit: 0, accountFreeBytes: 0 };
  /** Whether NATS has no room even for a commit. */
  isExhausted = false;
  private measureAt = 0;
  private bytesInFlight = 0;
  /** The total size of all batches published, and how much of that the last usage reading is sure to include. */
  private bytesSent = 0;
  private bytesSeen = 0;
  /** The size of the last batch that was refused. The queue counts as full until a batch of that size would fit. */
  private refusedBytes = 0;
  private readonly serially = serial();
  private onIdle: (() => void) | undefined;

  constructor(
    private readonly cluster: Cluster,
    private readonly heartbeat: Heartbeat,
  ) {
    // A server's limit changes only with a restart.
    cluster.nats.on('reconnect', () => (this.measureAt = 0));
  }

  get isFull(): boolean {
    const { bytes, limit } = this.usage;
    return this.isExhausted || this.refusedBytes > 0 || bytes >= limit;
  }

  /** Whether NATS is full enough to make it worth removing what is no longer needed. */
  get isTight(): boolean {
    return this.usage.bytes > this.usage.limit / 4;
  }

  get isMeasured(): boolean {
    return recordedQuota(this.cluster.log) !== undefined;
  }

  get fullError(): HttpError {
    const cause = this.isExhausted ? 'NATS has no room left' : `it may hold ${formatBytes(this.usage.limit)} in NATS`;
    return new HttpError(503, `The cluster's queue is full: ${cause}.`);
  }

  /** Refreshes the usage, once per heartbeat. `isDrained` means that no batch is waiting in the queue. */
  async check(isDrained: boolean): Promise<void> {
    const { nats } = this.cluster;
    let isRefused = false;
    try {
      // Other accounts can fill a server, and only a write shows that.
      await nats.ask(() => nats.js.publish(leaseSubject('write-check')));
      await this.measureIfDue();
    } catch (error) {
      if (!(error instanceof NatsFull)) throw error;
      isRefused = true;
    }
    if (isDrained) this.refusedBytes = 0;
    await this.readUsage();
    this.isExhausted = isRefused || this.usage.accountFreeBytes < MIN_FREE_BYTES;
  }

  /** Runs `publish` if there is room for this many bytes, and rejects if not. */
  async admit(size: number, publish: () => Promise<void>): Promise<void> {
    const bytes = size + OVERHEAD_BYTES;
    if (this.bytesUnseen + bytes > (this.usage.limit - this.usage.bytes) / (2 * this.nodeCount)) await this.readUsage();
    await this.serially(() => this.reserve(bytes));
    try {
      await publish();
    } catch (error) {
      if (error instanceof NatsFull) this.refusedBytes = bytes;
      throw error;
    } finally {
      this.bytesInFlight -= bytes;
      this.bytesSent += bytes;
      if (this.bytesInFlight === 0) this.onIdle?.();
    }
  }

  private async reserve(bytes: number): Promise<void> {
    // Bytes in flight may be counted twice. Wait and read again, so as not to refuse a batch that really fits.
    if (!this.isFull && !this.fits(bytes) && this.bytesUnseen > 0) {
      if (this.bytesInFlight > 0) await new Promise<void>((resolve) => (this.onIdle = resolve));
      await this.readUsage();
    }
    if (bytes > this.usage.limit && !this.isFull) {
      const limit = formatBytes(this.usage.limit);
      throw new HttpError(503, `A batch is larger than the ${limit} that the cluster's queue may hold in NATS.`);
    }
    if (!this.isFull && !this.fits(bytes)) this.refusedBytes = bytes;
    if (this.isFull) throw this.fullError;
    this.bytesInFlight += bytes;
  }

  private get nodeCount(): number {
    return Math.max(this.heartbeat.membership.members.length, 1);
  }

  private get bytesUnseen(): number {
    return this.bytesInFlight + this.bytesSent - this.bytesSeen;
  }

  /** Requires space for every node to send as much at once. A lone batch is exempt, or a large one would never fit. */
  private fits(bytes: number): boolean {
    const { usage, bytesUnseen } = this;
    if (usage.bytes + bytesUnseen + bytes > usage.limit) return false;
    return (bytesUnseen === 0 && !this.isTight) || usage.bytes + (bytesUnseen + bytes) * this.nodeCount <= usage.quota;
  }

  private readonly readUsage = coalesced(async () => {
    const { bytesSent } = this;
    const usage = await usageOf(this.cluster);
    this.usage = this.isMeasured ? usage : { ...usage, quota: 0, limit: 0 };
    this.bytesSeen = bytesSent;
    if (this.fits(this.refusedBytes)) this.refusedBytes = 0;
  });

  /** One node measures at a time, and the result reaches the others as a commit. */
  private async measureIfDue(): Promise<void> {
    if (this.isMeasured && performance.now() < this.measureAt) return;
    const lease = new Lease(this.cluster.nats, 'quota', this.heartbeat.self.runId);
    if (!(await lease.claim())) return;
    await measureQuota(this.cluster);
    this.measureAt = performance.now() + MEASURE_MILLISECONDS;
  }
}

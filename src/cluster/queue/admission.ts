/**
 * Lets batches into the queue only while NATS has room for them.
 *
 * A NATS at its limit refuses the very commits that would empty the queue, and its replicas can part ways. So senders
 * are held back well before that. Nodes do not agree on who takes the room: each takes only a share between readings.
 */

import { inSeries, shared } from '../../base/async/pacing.js';
import { formatBytes } from '../../base/text.js';
import { HttpError } from '../../server/http-error.js';
import type { Cluster } from '../cluster.js';
import type { Heartbeat } from '../membership/heartbeat.js';
import { Lease, leaseSubject } from '../membership/lease.js';
import { NatsFull } from '../nats/connection.js';
import { measureQuota, recordedQuota, type Usage, usageOf } from '../nats/quota.js';

/** An account's limit can change at any time, and so can what other streams have reserved. */
const MEASURE_MILLISECONDS = 10 * 60_000;
/** NATS counts a message's subject and headers too. */
const OVERHEAD_BYTES = 256;
const MIN_ROOM_BYTES = 16 * 1024;

export class Admission {
  usage: Usage = { bytes: 0, quota: 0, limit: 0, accountRoom: 0 };
  /** Whether NATS has no room even for a commit. */
  isExhausted = false;
  private measureAt = 0;
  /** Of the batches that are being published. */
  private bytesUnderWay = 0;
  /** Of the batches that were ever published, and how much of that the last reading is sure to include. */
  private bytesSent = 0;
  private bytesSeen = 0;
  /** The size of a batch that was refused, for as long as it still would be. */
  private refusedBytes = 0;
  private readonly inTurn = inSeries();
  private onIdle: (() => void) | undefined;

  constructor(
    private readonly cluster: Cluster,
    private readonly presence: Heartbeat,
  ) {
    // A server's limit changes only with a restart.
    cluster.link.on('reconnect', () => (this.measureAt = 0));
  }

  get isFull(): boolean {
    const { bytes, limit } = this.usage;
    return this.isExhausted || this.refusedBytes > 0 || bytes >= limit;
  }

  /** Whether it is worth removing from NATS what has no need to be there. */
  get isTight(): boolean {
    return this.usage.bytes > this.usage.limit / 4;
  }

  get isMeasured(): boolean {
    return recordedQuota(this.cluster.log) !== undefined;
  }

  get refusal(): HttpError {
    const cause = this.isExhausted ? 'NATS has no room left' : `it may hold ${formatBytes(this.usage.limit)} in NATS`;
    return new HttpError(503, `The cluster's queue is full: ${cause}.`);
  }

  /** Called at each beat. `isDrained` says that no batch waits in the queue. */
  async check(isDrained: boolean): Promise<void> {
    const { link } = this.cluster;
    let isRefused = false;
    try {
      // Other accounts can fill a server, and only a write shows that.
      await link.ask(() => link.js.publish(leaseSubject('write-check')));
      await this.measureIfDue();
    } catch (error) {
      if (!(error instanceof NatsFull)) throw error;
      isRefused = true;
    }
    if (isDrained) this.refusedBytes = 0;
    await this.read();
    this.isExhausted = isRefused || this.usage.accountRoom < MIN_ROOM_BYTES;
  }

  /** Runs `publish` if there is room for this many bytes, and rejects if not. */
  async admit(size: number, publish: () => Promise<void>): Promise<void> {
    const bytes = size + OVERHEAD_BYTES;
    if (this.bytesUnseen + bytes > (this.usage.limit - this.usage.bytes) / (2 * this.nodes)) await this.read();
    await this.inTurn(() => this.reserve(bytes));
    try {
      await publish();
    } catch (error) {
      if (error instanceof NatsFull) this.refusedBytes = bytes;
      throw error;
    } finally {
      this.bytesUnderWay -= bytes;
      this.bytesSent += bytes;
      if (this.bytesUnderWay === 0) this.onIdle?.();
    }
  }

  private async reserve(bytes: number): Promise<void> {
    // A reading may already include what is under way. To refuse by it would leave room, and health would soon be well.
    if (!this.isFull && !this.fits(bytes) && this.bytesUnseen > 0) {
      if (this.bytesUnderWay > 0) await new Promise<void>((resolve) => (this.onIdle = resolve));
      await this.read();
    }
    if (bytes > this.usage.limit && !this.isFull) {
      const limit = formatBytes(this.usage.limit);
      throw new HttpError(503, `A batch is larger than the ${limit} that the cluster's queue may hold in NATS.`);
    }
    if (!this.isFull && !this.fits(bytes)) this.refusedBytes = bytes;
    if (this.isFull) throw this.refusal;
    this.bytesUnderWay += bytes;
  }

  private get nodes(): number {
    return Math.max(this.presence.roster.members.length, 1);
  }

  private get bytesUnseen(): number {
    return this.bytesUnderWay + this.bytesSent - this.bytesSeen;
  }

  /** NATS must have room even if every node sends as much at once, unless one batch would then never be taken. */
  private fits(bytes: number): boolean {
    const { usage, bytesUnseen } = this;
    if (usage.bytes + bytesUnseen + bytes > usage.limit) return false;
    return (bytesUnseen === 0 && !this.isTight) || usage.bytes + (bytesUnseen + bytes) * this.nodes <= usage.quota;
  }

  private readonly read = shared(async () => {
    const { bytesSent } = this;
    const usage = await usageOf(this.cluster);
    this.usage = this.isMeasured ? usage : { ...usage, quota: 0, limit: 0 };
    this.bytesSeen = bytesSent;
    if (this.fits(this.refusedBytes)) this.refusedBytes = 0;
  });

  /** One node measures at a time, and the result reaches the others as a commit. */
  private async measureIfDue(): Promise<void> {
    if (this.isMeasured && performance.now() < this.measureAt) return;
    const lease = new Lease(this.cluster.link, 'quota', this.presence.self.runId);
    if (!(await lease.claim())) return;
    await measureQuota(this.cluster);
    this.measureAt = performance.now() + MEASURE_MILLISECONDS;
  }
}

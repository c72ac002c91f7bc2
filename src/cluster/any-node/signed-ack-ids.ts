/**
 * Ack ids that any node can check, even after the node that issued them has died. An id has the 53 bits that JSON's
 * readers keep: a serial number, and then 20 bits that sign it for its channel.
 *
 * Invariant: nodes take serial numbers in blocks, each by a commit. If two of them issued the same id, a sender would
 * take one request's acknowledgement for the other's, and wait for the second for ever.
 */

import { createHmac } from 'node:crypto';
import { coalesced } from '../../base/async/pacing.js';
import type { AckIds } from '../../server/protocols/hec/ack-ids.js';
import { CLUSTER, type CommitLog } from '../catalog/commit-log.js';

const LAST_BLOCK = 'lastAckBlock';
const SIGNATURES = 2 ** 20;
const BLOCK_SERIALS = 2 ** 16;
/** Numbers are reused after this many blocks. Block 0 is never used, so an id that is counted from 0 is never true. */
const BLOCKS = 2 ** 17 - 1;

export class SignedAckIds implements AckIds {
  private next = 0;
  private end = 0;

  constructor(
    private readonly log: CommitLog,
    private readonly secret: Buffer,
  ) {}

  async prepare(): Promise<void> {
    if (this.next === this.end) await this.refill();
  }

  async issue(channel: string): Promise<number> {
    while (this.next === this.end) await this.refill();
    return this.idOf(channel, this.next++);
  }

  wasIssued(channel: string, id: number): boolean {
    return id >= BLOCK_SERIALS * SIGNATURES && id === this.idOf(channel, Math.floor(id / SIGNATURES));
  }

  private idOf(channel: string, serial: number): number {
    const signature = createHmac('sha256', this.secret).update(`${serial} ${channel}`).digest().readUInt32BE();
    return serial * SIGNATURES + (signature % SIGNATURES);
  }

  private readonly refill = coalesced(async () => {
    if (this.next < this.end) return;
    let block = 0;
    await this.log.write(() => {
      block = ((this.log.value<{ block: number }>(LAST_BLOCK)?.block ?? 0) % BLOCKS) + 1;
      return { index: CLUSTER, checkpoints: [[LAST_BLOCK, { block }]] };
    });
    this.next = block * BLOCK_SERIALS;
    this.end = this.next + BLOCK_SERIALS;
  });
}

/** Decides when a consumer cuts the events that it has read into buckets: regularly, or sooner if a search waits. */

import { CUT_MILLISECONDS } from '../limits.js';

/** After an idle period, the first event waits only this long for others to join it. */
const LINGER_MILLISECONDS = CUT_MILLISECONDS / 10;
/** A token bucket limits the early cuts that searches cause, because each one makes small buckets. */
const EARLY_CUT_BURST = 10;
const EARLY_CUT_MILLISECONDS = CUT_MILLISECONDS / 2;

export class CutSchedule {
  /** For each partition: the last message that was read, the last in a cut, and the last that a search waits for. */
  private readonly read = new Map<number, number>();
  private readonly cut = new Map<number, number>();
  private readonly awaited = new Map<number, number>();
  private cutAt = Number.NEGATIVE_INFINITY;
  /** When the next regular cut is due. Undefined if everything that was read has been cut. */
  private regularAt: number | undefined;
  /** When the token bucket will be full again. */
  private refilledAt = Number.NEGATIVE_INFINITY;

  /** When the next cut is due, which may be in the past. Undefined if there is nothing to cut. */
  get dueAt(): number | undefined {
    const { regularAt, awaited, read } = this;
    const isAwaited = awaited.size > 0 && [...awaited].every(([partition, last]) => (read.get(partition) ?? 0) >= last);
    if (regularAt === undefined || !isAwaited) return regularAt;
    return Math.min(regularAt, this.refilledAt - (EARLY_CUT_BURST - 1) * EARLY_CUT_MILLISECONDS);
  }

  noteRead(partition: number, sequence: number, now: number): void {
    this.read.set(partition, sequence);
    this.regularAt ??= Math.max(this.cutAt + CUT_MILLISECONDS, now + LINGER_MILLISECONDS);
  }

  noteAwaited(partition: number, sequence: number): void {
    // Only the earliest request counts, so that a stream of later searches cannot keep postponing the cut.
    if (sequence > (this.cut.get(partition) ?? 0) && !this.awaited.has(partition))
      this.awaited.set(partition, sequence);
  }

  noteCut(now: number): void {
    if (this.awaited.size > 0 && now < (this.regularAt ?? 0))
      this.refilledAt = Math.max(this.refilledAt, now) + EARLY_CUT_MILLISECONDS;
    for (const [partition, sequence] of this.read) this.cut.set(partition, sequence);
    this.awaited.clear();
    this.cutAt = now;
    this.regularAt = undefined;
  }
}

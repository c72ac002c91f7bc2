/** Decides when a shift makes buckets of what it has read: at a steady pace, or sooner for a search that waits. */

import { CUT_MILLISECONDS } from '../limits.js';

/** After a quiet spell, events wait only this long for others. */
const GATHER_MILLISECONDS = CUT_MILLISECONDS / 10;
/** Searches can bring this many cuts forward at once, and then one in each interval. More would only make small buckets. */
const EARLY_CUT_BURST = 10;
const EARLY_CUT_MILLISECONDS = CUT_MILLISECONDS / 2;

export class CutSchedule {
  /** For each partition: the last message that was read, the last in a cut, and the last that a search waits for. */
  private readonly read = new Map<number, number>();
  private readonly cut = new Map<number, number>();
  private readonly awaited = new Map<number, number>();
  private cutAt = Number.NEGATIVE_INFINITY;
  /** Undefined while all that was read is in a cut. */
  private regularAt: number | undefined;
  /** When the whole burst of early cuts can be had again. */
  private refilledAt = Number.NEGATIVE_INFINITY;

  /** It may be in the past, and is undefined if there is nothing to cut. */
  get dueAt(): number | undefined {
    const { regularAt, awaited, read } = this;
    const isAwaited = awaited.size > 0 && [...awaited].every(([partition, last]) => (read.get(partition) ?? 0) >= last);
    if (regularAt === undefined || !isAwaited) return regularAt;
    return Math.min(regularAt, this.refilledAt - (EARLY_CUT_BURST - 1) * EARLY_CUT_MILLISECONDS);
  }

  noteRead(partition: number, sequence: number, now: number): void {
    this.read.set(partition, sequence);
    this.regularAt ??= Math.max(this.cutAt + CUT_MILLISECONDS, now + GATHER_MILLISECONDS);
  }

  noteAwaited(partition: number, sequence: number): void {
    // The search that has waited longest decides, so that a stream of later ones cannot put the cut off.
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

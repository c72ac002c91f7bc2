/**
 * Group commit for one index: the batches that come while a commit is under way share the next.
 *
 * A small group is appended to the hot journal. One that fills the bucket is built straight into a warm one, so under
 * load each event is deflated once, and searches have next to nothing to scan.
 *
 * Invariant: a batch resolves only after the commit that holds it is synced, and a repeat only after the first is.
 */

import type { IndexWriter } from '../../store/write/index-writer.js';
import type { Batch } from './batch.js';
import { BatchWriter } from './batch-writer.js';

/** A hot bucket of this size is scanned in a few milliseconds. Maintenance merges the small buckets that result. */
export const BUCKET_BYTES = 2 * 1024 * 1024;
/** Groups are measured in memory, which is about 1.5 times their text. */
const FULL_GROUP_BYTES = 3 * BUCKET_BYTES;
const MAX_GROUP_BYTES = 16 * 1024 * 1024;
/** After copying a batch of this size, the queue yields to the event loop. */
const LARGE_BATCH_BYTES = 256 * 1024;
/** With two, one bucket is built while the one before it is synced. */
const MAX_COMMITS_UNDER_WAY = 2;
const IDLE_ROLL_MILLISECONDS = 60_000;
const RETRY_MILLISECONDS = 1000;

interface Waiter {
  readonly batch: Batch;
  resolve(isNew: boolean): void;
  reject(error: unknown): void;
}

export class IndexQueue {
  /** Set from a failed write until the index has been opened again. */
  failure: unknown;
  private readonly waiting: Waiter[] = [];
  private waitingBytes = 0;
  private readonly commits = new Set<Promise<void>>();
  private target: BatchWriter | undefined;
  private working: Promise<void> | undefined;
  private resume: (() => void) | undefined;
  private isRollDue = false;
  private isClosed = false;
  private retryTimer: NodeJS.Timeout | undefined;
  private readonly idleTimer = setTimeout(() => this.rollSoon(), IDLE_ROLL_MILLISECONDS).unref();

  constructor(
    private readonly open: () => Promise<IndexWriter>,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  /** Resolves to false for a repeat. */
  push(batch: Batch): Promise<boolean> {
    if (this.failure) return Promise.reject(this.failure);
    return new Promise((resolve, reject) => {
      this.waiting.push({ batch, resolve, reject });
      this.waitingBytes += batch.bytes;
      this.idleTimer.refresh();
      this.wake();
    });
  }

  /** Opens the index if need be, which rolls what an earlier server left hot. */
  rollSoon(): void {
    this.isRollDue = true;
    this.wake();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.idleTimer);
    clearTimeout(this.retryTimer);
    if (this.target && !this.failure) this.rollSoon();
    while (this.working) await this.working;
    await this.target?.writer.release();
  }

  private wake(): void {
    this.resume?.();
    this.working ??= this.work();
  }

  private async work(): Promise<void> {
    try {
      // Requests that were read in the same turn of the event loop join the group.
      await new Promise(setImmediate);
      this.target ??= new BatchWriter(await this.open());
      this.failure = undefined;
      while (this.waiting.length > 0 || this.isRollDue || this.commits.size > 0) {
        if (this.isCommitDue()) await this.commit(this.target);
        else await new Promise<void>((resolve) => (this.resume = resolve));
        if (this.failure) throw this.failure;
      }
    } catch (error) {
      await this.fail(error);
    }
    this.working = undefined;
  }

  private isCommitDue(): boolean {
    const { size } = this.commits;
    return size === 0 || (size < MAX_COMMITS_UNDER_WAY && this.waitingBytes >= FULL_GROUP_BYTES);
  }

  private async commit(target: BatchWriter): Promise<void> {
    let [count, bytes] = [0, 0];
    while (count < this.waiting.length && bytes < MAX_GROUP_BYTES) bytes += this.waiting[count++].batch.bytes;
    const areNew: boolean[] = [];
    for (const { batch } of this.waiting.slice(0, count)) {
      areNew.push(target.add(batch));
      if (batch.bytes >= LARGE_BATCH_BYTES) await new Promise(setImmediate);
    }
    const mustRoll = this.isRollDue || target.isFull;
    this.isRollDue = false;
    if (mustRoll) await target.roll();

    const group = this.waiting.splice(0, count);
    this.waitingBytes -= bytes;
    const commit: Promise<void> = target.writer
      .flush()
      .then(
        () => {
          for (const [i, { resolve }] of group.entries()) resolve(areNew[i]);
        },
        (error: unknown) => {
          this.failure ??= error;
          for (const { reject } of group) reject(error);
        },
      )
      .finally(() => {
        this.commits.delete(commit);
        this.resume?.();
      });
    this.commits.add(commit);
  }

  /** A writer commits nothing after a failure. A new one takes over from the catalog, as it would after a crash. */
  private async fail(error: unknown): Promise<void> {
    this.failure = error;
    this.onFailure(error);
    for (const { reject } of this.waiting.splice(0)) reject(error);
    this.waitingBytes = 0;
    await Promise.all(this.commits);
    await this.target?.writer.release();
    this.target = undefined;
    clearTimeout(this.retryTimer);
    if (!this.isClosed) this.retryTimer = setTimeout(() => this.wake(), RETRY_MILLISECONDS).unref();
  }
}

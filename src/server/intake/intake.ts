/** Admits every protocol's batches, within the limits on memory and indexes, and passes them to the sink. */

import type { StoreFolder } from '../../store/store-folder.js';
import type { IdempotencyKey } from '../../wire/hec.js';
import { errorBodyOf, HttpError, shuttingDown } from '../http-error.js';
import { MAX_INDEXES, MAX_QUEUED_BYTES } from '../limits.js';
import type { Metrics } from '../metrics.js';
import type { Batch } from './batch.js';

const QUEUE_FULL = 'More events are waiting for the disk than the queue holds.';

/** Makes batches durable: in the local store, or in a cluster's queue. */
export interface Sink {
  /** Resolves once the batch is durable: to true, or to false if it is known to be a duplicate. */
  push(batch: Batch): Promise<boolean>;
  /** The error that makes the sink reject batches, or undefined while it works. */
  readonly failure: unknown;
  /** Waits for the batches that have been pushed. */
  close(): Promise<void>;
}

export class Intake {
  queuedBytes = 0;
  private readonly indexes = new Set<string>();
  /** Requests with an admitted batch. Their other batches must be admitted too, or a retry would duplicate events. */
  private readonly admitted = new WeakSet<object>();
  private isClosed = false;

  constructor(
    private readonly store: StoreFolder,
    private readonly sink: Sink,
    private readonly metrics: Metrics,
  ) {}

  get unhealthyReason(): string | undefined {
    const { failure } = this.sink;
    if (failure) return errorBodyOf(failure).message;
    return this.queuedBytes >= MAX_QUEUED_BYTES ? QUEUE_FULL : undefined;
  }

  /**
   * Accepts the batches of one request, and resolves to true once they are durable. It resolves to false if they would
   * create too many indexes. The batches for existing indexes are then stored anyway, unless the request has a key.
   */
  async acceptAll(batches: readonly Batch[], request: object, key?: IdempotencyKey): Promise<boolean> {
    const fits = this.reserveIndexes(batches.map(({ index }) => index));
    if (key && !fits) return false;
    const admitted = batches.filter(({ index }) => this.indexes.has(index));
    await Promise.all(admitted.map((batch) => this.accept({ ...batch, receipt: key }, request)));
    return fits;
  }

  /** Resolves once the batch is durable. If it rejects, the sender must be told to send it again. */
  async accept(batch: Batch, request: object = batch): Promise<void> {
    if (this.isClosed) throw shuttingDown();
    if (this.queuedBytes >= MAX_QUEUED_BYTES && !this.admitted.has(request))
      throw new HttpError(503, QUEUE_FULL, 'Send it again shortly.');
    this.admitted.add(request);
    this.queuedBytes += batch.bytes;
    try {
      if (await this.sink.push(batch)) this.metrics.countStored(batch);
      else this.metrics.duplicateBatches.inc();
    } catch (error) {
      throw new HttpError(503, errorBodyOf(error).message, 'Send it again later.');
    } finally {
      this.queuedBytes -= batch.bytes;
    }
  }

  close(): Promise<void> {
    this.isClosed = true;
    return this.sink.close();
  }

  /** Counts any new names as indexes. Returns false, and counts none, if that would exceed `MAX_INDEXES`. */
  private reserveIndexes(indexes: readonly string[]): boolean {
    const unknown = (): string[] => indexes.filter((name) => !this.indexes.has(name));
    if (unknown().length === 0) return true;
    // An ingest or another node may have created indexes since the last look.
    for (const { name } of this.store.indexes()) this.indexes.add(name);
    const added = unknown();
    if (added.length > 0 && this.indexes.size + added.length > MAX_INDEXES) return false;
    for (const name of added) this.indexes.add(name);
    return true;
  }
}

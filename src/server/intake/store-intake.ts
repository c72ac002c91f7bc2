/** The intake of a server that stands alone: batches go to its own store. */

import { BuildPool } from '../../store/build-pool.js';
import { Catalog } from '../../store/catalog.js';
import { IndexWriter } from '../../store/index-writer.js';
import type { StoreFolder } from '../../store/store-folder.js';
import { INTAKE_NICENESS, MAX_INDEXES, MAX_QUEUED_BYTES } from '../limits.js';
import type { Metrics } from '../metrics.js';
import { faultOf, Refusal, shuttingDown } from '../refusal.js';
import { BUCKET_BYTES, IndexQueue } from './index-queue.js';
import type { Batch, Intake } from './intake.js';

const ROLE = 'serve';
const BUILD_THREADS = 2;
/** Each small commit adds a slice, which every search must read until the bucket rolls. */
const MAX_HOT_SLICES = 500;
const QUEUE_FULL = 'More events are waiting for the disk than the queue holds.';

export class StoreIntake implements Intake {
  queuedBytes = 0;
  private readonly queues = new Map<string, IndexQueue>();
  private readonly indexes: Set<string>;
  private readonly pool: BuildPool;
  /** The batches of one request share a text. Were only some let in, the sender would send those twice. */
  private readonly admitted = new WeakSet<Uint8Array>();
  private isClosed = false;

  constructor(
    private readonly store: StoreFolder,
    private readonly metrics: Metrics,
    private readonly log: (message: string) => void,
  ) {
    const folders = store.indexes();
    const leftHot = folders.filter((folder) =>
      [...new Catalog(folder).refresh().buckets.values()].some(({ owner }) => owner === ROLE),
    );
    this.indexes = new Set(folders.map(({ name }) => name));
    this.pool = new BuildPool(store.files, BUILD_THREADS, { niceness: INTAKE_NICENESS });
    // However small a bucket is, it is not built on the event loop.
    this.pool.expect(Number.POSITIVE_INFINITY);
    for (const { name } of leftHot) this.queueOf(name).rollSoon();
  }

  get trouble(): string | undefined {
    const failure = [...this.queues.values()].find((queue) => queue.failure)?.failure;
    if (failure) return faultOf(failure).message;
    return this.queuedBytes >= MAX_QUEUED_BYTES ? QUEUE_FULL : undefined;
  }

  admits(indexes: readonly string[]): boolean {
    const unknown = (): string[] => indexes.filter((name) => !this.indexes.has(name));
    if (unknown().length === 0) return true;
    // An ingest may have made some since.
    for (const { name } of this.store.indexes()) this.indexes.add(name);
    const added = unknown();
    if (added.length > 0 && this.indexes.size + added.length > MAX_INDEXES) return false;
    for (const name of added) this.indexes.add(name);
    return true;
  }

  async accept(batch: Batch): Promise<void> {
    if (this.isClosed) throw shuttingDown();
    if (this.queuedBytes >= MAX_QUEUED_BYTES && !this.admitted.has(batch.text))
      throw new Refusal(503, QUEUE_FULL, 'Send it again shortly.');
    this.admitted.add(batch.text);
    this.queuedBytes += batch.bytes;
    try {
      if (await this.queueOf(batch.index).push(batch)) this.metrics.countStored(batch);
      else this.metrics.repeats.inc();
    } catch (error) {
      throw new Refusal(503, faultOf(error).message, 'Send it again later.');
    } finally {
      this.queuedBytes -= batch.bytes;
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([...this.queues.values()].map((queue) => queue.close()));
    await this.pool.stop();
  }

  private queueOf(index: string): IndexQueue {
    let queue = this.queues.get(index);
    if (!queue) {
      const settings = { role: ROLE, pool: this.pool, bucketBytes: BUCKET_BYTES, maxHotSlices: MAX_HOT_SLICES };
      queue = new IndexQueue(
        () => IndexWriter.open(this.store, index, settings),
        (error) => this.log(`${faultOf(error).message} Events for index ${index} are refused until that is mended.`),
      );
      this.queues.set(index, queue);
    }
    return queue;
  }
}

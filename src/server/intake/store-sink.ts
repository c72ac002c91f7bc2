/** The sink of a server that is not in a cluster: it writes batches to the server's own store. */

import { CatalogReader } from '../../store/catalog/catalog-reader.js';
import { isBucket } from '../../store/catalog/entry.js';
import type { StoreFolder } from '../../store/store-folder.js';
import { BuildPool } from '../../store/write/build-pool.js';
import { IndexWriter } from '../../store/write/index-writer.js';
import { errorBodyOf } from '../http-error.js';
import { INTAKE_NICENESS } from '../limits.js';
import type { Batch } from './batch.js';
import { BUCKET_BYTES, IndexQueue } from './index-queue.js';
import type { Sink } from './intake.js';

const ROLE = 'serve';
const BUILD_THREADS = 2;
/** Each small commit adds a slice, which every search must read until the bucket rolls. */
const MAX_HOT_SLICES = 500;

export function serverBuildPool({ files }: StoreFolder): BuildPool {
  const pool = new BuildPool(files, BUILD_THREADS, { niceness: INTAKE_NICENESS });
  // Starts the threads now, so that even a small bucket is not built on the event loop.
  pool.expect(Number.POSITIVE_INFINITY);
  return pool;
}

export class StoreSink implements Sink {
  private readonly queues = new Map<string, IndexQueue>();
  private readonly pool: BuildPool;

  constructor(
    private readonly store: StoreFolder,
    private readonly log: (message: string) => void,
  ) {
    const leftHot = store
      .indexes()
      .filter((folder) =>
        new CatalogReader(folder).refresh().entries.some((entry) => isBucket(entry) && entry.owner === ROLE),
      );
    this.pool = serverBuildPool(store);
    for (const { name } of leftHot) this.queueOf(name).rollSoon();
  }

  get failure(): unknown {
    return [...this.queues.values()].find((queue) => queue.failure)?.failure;
  }

  push(batch: Batch): Promise<boolean> {
    return this.queueOf(batch.index).push(batch);
  }

  async close(): Promise<void> {
    await Promise.all([...this.queues.values()].map((queue) => queue.close()));
    await this.pool.stop();
  }

  private queueOf(index: string): IndexQueue {
    let queue = this.queues.get(index);
    if (!queue) {
      const settings = { role: ROLE, pool: this.pool, bucketBytes: BUCKET_BYTES, maxHotSlices: MAX_HOT_SLICES };
      const report = (error: unknown): void =>
        this.log(`${errorBodyOf(error).message} Events for index ${index} are refused until that is mended.`);
      queue = new IndexQueue(() => IndexWriter.open(this.store, index, settings), report);
      this.queues.set(index, queue);
    }
    return queue;
  }
}

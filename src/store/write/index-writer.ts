/**
 * Adds events to one index.
 *
 * The events of the present bucket are kept in memory. `flush` makes them durable in a hot journal, and `roll` hands
 * them all to a thread that writes them afresh as a warm bucket. A bucket that fills before any flush, as in a bulk
 * ingest, is thus written only once.
 *
 * Invariant: commits are made in the order in which their events were added, each with the checkpoints set by then,
 * and none after one has failed. So the catalog's checkpoints always describe exactly the events that it holds.
 * Callers must flush and roll only where their checkpoints cover every event added, and must let a roll resolve before
 * they call anything else. A flush need not be waited for.
 */

import { join } from 'node:path';
import { storeError } from '../../base/store-error.js';
import type { Bucket } from '../../bucket/bucket.js';
import { syncBuilt } from '../../bucket/contents.js';
import { FolderReader } from '../../bucket/files.js';
import { encodeAppend, writeAppend } from '../../bucket/hot-bucket.js';
import { openBucket } from '../../bucket/layouts.js';
import { boundsOf, mayHold } from '../../event/bounds.js';
import { EventBatch, type EventId, type Events, type Stream } from '../../event/events.js';
import type { Catalog, Commit } from '../catalog/catalog.js';
import { CatalogWriter } from '../catalog/catalog-writer.js';
import { isBucket } from '../catalog/entry.js';
import { lockRole } from '../locks/role-lock.js';
import type { IndexFolder, StoreFolder } from '../store-folder.js';
import { bucketBytesFor, MAX_BUCKET_EVENTS } from './bucket-size.js';
import type { BuildPool } from './build-pool.js';

/** A hot bucket rolls at this many slices, since each flush adds one and every search scans them all. */
const MAX_HOT_SLICES = 2000;

export interface WriterSettings {
  /** The kind of writer. An index has one of each kind at a time. */
  readonly role: string;
  readonly pool: BuildPool;
  readonly writerId?: number;
  /** Fixes the size of buckets, which otherwise grows with the index. */
  readonly bucketBytes?: number;
  /** The memory to reserve for a new bucket. By default it is enough for a full one. */
  readonly reservedBytes?: number;
  readonly sliceBytes?: number;
  readonly maxHotSlices?: number;
  readonly falsePositiveRate?: number;
}

/** Later runs get larger ids, which keeps events of equal time in the order they were read. */
export function writerIdAfter(last: number): number {
  return Math.max(Date.now() * 2048 + Math.floor(Math.random() * 2048), last + 1);
}

export class IndexWriter {
  readonly index: IndexFolder;
  readonly writerId: number;
  nextSequence = 0;
  bucketsWritten = 0;

  private batch: EventBatch;
  private hot: Bucket | undefined = undefined;
  private checkpoints = new Map<string, object | null>();
  private tombstones: EventId[] = [];
  private commits: Promise<void> = Promise.resolve();
  private failure: unknown;
  private heldBytes = 0;
  private expectedBytes = 0;
  private readonly staging: string;

  /** Use this directly only with a catalog that keeps other writers out by itself. Otherwise, use `open`. */
  constructor(
    readonly catalog: Catalog,
    private readonly settings: WriterSettings,
    private readonly unlock?: () => void,
  ) {
    this.index = catalog.index;
    this.batch = settings.pool.newBatch(this);
    this.staging = join(this.index.path, 'staging', settings.role);
    let lastWriter = 0;
    for (const entry of catalog.entries) {
      this.heldBytes += entry.rawBytes;
      lastWriter = Math.max(lastWriter, entry.maxWriter);
    }
    this.writerId = settings.writerId ?? writerIdAfter(lastWriter);
    this.expectedBytes = this.heldBytes;
  }

  /** Makes the store and the index if need be, and takes over from a writer of this role that died. */
  static async open(store: StoreFolder, name: string, settings: WriterSettings): Promise<IndexWriter> {
    let unlock: (() => void) | undefined;
    store.mustStandAlone();
    try {
      const index = await store.createIndex(name);
      unlock = await lockRole(index, settings.role);
      const catalog = new CatalogWriter(index);
      await catalog.recover();
      const writer = new IndexWriter(catalog, settings, unlock);
      await writer.takeOver();
      return writer;
    } catch (error) {
      unlock?.();
      throw storeError(error, 'write', store.path);
    }
  }

  /** Says how much input is about to come, from which buckets are sized. */
  expect(bytes: number): void {
    this.expectedBytes = this.heldBytes + this.batch.textBytes + bytes;
    this.settings.pool.expect(bytes);
  }

  /** How many more bytes the present bucket should take. It is full at zero or less. */
  get capacity(): number {
    const { batch, hot } = this;
    if (batch.count >= MAX_BUCKET_EVENTS || (hot?.slices ?? 0) >= (this.settings.maxHotSlices ?? MAX_HOT_SLICES))
      return 0;
    const bucketBytes = this.settings.bucketBytes ?? bucketBytesFor(Math.max(this.expectedBytes, this.heldBytes));
    return bucketBytes - batch.textBytes;
  }

  get hasUnflushed(): boolean {
    return this.batch.count > (this.hot?.events ?? 0) || this.checkpoints.size > 0 || this.tombstones.length > 0;
  }

  begin(): void {
    this.batch.indexTime = Math.floor(Date.now() / 1000);
    if (this.batch.count > 0) return;
    const bytes = this.settings.reservedBytes ?? this.capacity;
    // A quarter more, since the bucket is closed only between two pieces of input.
    this.batch.reserve(Math.ceil(bytes * 1.25), Math.min(bytes >> 5, MAX_BUCKET_EVENTS * 1.25));
  }

  add(bytes: Uint8Array, start: number, end: number, time: number, zone: number, line: number, stream: Stream): void {
    this.batch.addRead(bytes, start, end, time, zone, line, stream, this.writerId, this.nextSequence++);
  }

  end(): void {
    this.batch.copyPendingText();
  }

  setCheckpoint(key: string, value: object | null): void {
    this.checkpoints.set(key, value);
  }

  tombstone(id: EventId): void {
    this.tombstones.push(id);
  }

  /** Resolves when all that was added is durable and searchable. */
  async flush(): Promise<void> {
    if (this.batch.count > (this.hot?.events ?? 0)) {
      const append = encodeAppend(this.hot, this.batch.seal(), this.settings.role, this.settings.sliceBytes);
      this.hot = append.bucket;
      this.enqueue(async () => {
        // A new bucket starts in staging, from where its commit moves it.
        const stagedIn = append.position === 0 ? this.staging : undefined;
        await writeAppend(this.index.files, join(stagedIn ?? this.index.buckets, append.bucket.id), append);
        return { put: [append.bucket], stagedIn };
      });
    } else if (this.hasUnflushed) {
      this.enqueue(async () => ({}));
    }
    await this.commits;
    if (this.failure) throw this.failure;
  }

  /** Starts turning the present events into a warm bucket. It waits only for a thread to be free. */
  async roll(): Promise<void> {
    if (this.failure) throw this.failure;
    if (this.batch.count === 0) return;
    const { pool, falsePositiveRate, sliceBytes } = this.settings;
    const { events, settle } = withoutTombstoned(this.batch.seal(), [...this.catalog.tombstones, ...this.tombstones]);
    const retire = this.hot && ([[this.hot.id, Date.now()]] as const);
    this.heldBytes += this.batch.textBytes;

    const { built } = await pool.start({ events, folder: this.staging, falsePositiveRate, sliceBytes }, this);
    // Avoids an unhandled rejection. The commit queue awaits this build later, and reports its error then.
    const finished = built.catch(() => undefined);
    this.batch = pool.newBatch(this);
    this.hot = undefined;
    this.enqueue(async () => {
      const put = await built;
      await Promise.all(put.map((bucket) => syncBuilt(this.index.files, join(this.staging, bucket.id), bucket)));
      this.bucketsWritten += put.length;
      return { put, retire, settle, stagedIn: this.staging };
    });
    this.commits = this.commits.then(() => finished).then(() => undefined);
  }

  /** Rolls what is left, and waits for every commit. */
  async finish(): Promise<void> {
    await this.roll();
    await this.flush();
  }

  /** Unlocks the index once the commits under way have ended. Events added since the last flush are dropped. */
  async release(): Promise<void> {
    await this.commits;
    this.unlock?.();
  }

  private enqueue(prepare: () => Promise<Commit>): void {
    const { checkpoints, tombstones } = this;
    const supersede = tombstones.length > 0 ? tombstones : undefined;
    this.checkpoints = new Map();
    this.tombstones = [];
    this.commits = this.commits.then(async () => {
      if (this.failure) return;
      try {
        await this.catalog.commit({ ...(await prepare()), checkpoints, supersede });
      } catch (error) {
        this.failure = storeError(error, 'write', this.index.path);
      }
    });
  }

  private async takeOver(): Promise<void> {
    const { files } = this.index;
    files.remove(this.staging);
    files.makeFolder(this.staging);
    for (const bucket of this.catalog.entries.filter(isBucket)) {
      if (bucket.owner !== this.settings.role) continue;
      const reader = new FolderReader(files, this.index.bucketPath(bucket.id));
      try {
        for await (const { slice } of openBucket(reader, bucket).allSlices()) {
          for (let i = 0; i < slice.count; i++) this.batch.addCopy(slice, i);
        }
      } finally {
        reader.close();
      }
      this.hot = bucket;
      this.heldBytes -= bucket.rawBytes;
      await this.roll();
    }
    await this.flush();
  }
}

/** Leaves out the tombstoned events. `settle` has their ids, since those tombstones can then be dropped. */
function withoutTombstoned(events: Events, tombstones: readonly EventId[]): { events: Events; settle?: EventId[] } {
  const bounds = tombstones.length > 0 && boundsOf(events, 0, events.count);
  const suspects = new Set(bounds ? tombstones.filter((id) => mayHold(bounds, id)).map(String) : []);
  if (suspects.size === 0) return { events };
  const kept = new EventBatch();
  const settle: EventId[] = [];
  for (let i = 0; i < events.count; i++) {
    const id: EventId = [events.writers[i], events.sequences[i]];
    if (suspects.has(String(id))) settle.push(id);
    else kept.addCopy(events, i);
  }
  return { events: kept.seal(), settle };
}

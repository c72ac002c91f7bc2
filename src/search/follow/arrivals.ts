/**
 * Finds the events that have been committed since a *cursor*, for a follower or an alert.
 *
 * Invariant: no event is given twice, although a roll or a merge moves events to a new bucket. A writer commits its
 * events in order, so the last sequence number of each writer says which have been seen. A bucket that was only
 * rewritten or moved keeps its `arrived` commit number, which shows that it has nothing new.
 */

import { type Bucket, ignoreUnreadable, isHot, isMergeable, madeAt } from '../../bucket/bucket.js';
import { CatalogReader } from '../../store/catalog/catalog-reader.js';
import { bucketsOf, type StoredBucket, withBucket } from '../../store/catalog/snapshot.js';
import { MAX_BUCKET_BYTES } from '../../store/write/bucket-size.js';
import type { ArrivalCursor, IndexCursor } from '../api.js';
import type { StoreView } from '../store-view.js';

/** Past this many writers, those that have been idle for a day are forgotten. No commit takes that long. */
const MAX_WRITERS = 200;
const IDLE_SECONDS = 86_400;

type Writers = Map<number, { sequence: number; activeAt: number }>;

export class Arrivals {
  private readonly catalogs = new Map<string, { readonly reader: CatalogReader; commit: number }>();

  constructor(
    private readonly store: StoreView,
    public cursor: ArrivalCursor = { since: 0 },
  ) {}

  /** The buckets that have new events. Each carries the events already seen, which the scan skips. */
  async take(): Promise<StoredBucket[]> {
    const indexes = new Map(Object.entries(this.cursor.indexes ?? {}));
    const changes: StoredBucket[][] = [];
    for (const folder of this.store.indexes()) {
      const catalog = this.catalogs.get(folder.name) ?? { reader: new CatalogReader(folder), commit: -1 };
      this.catalogs.set(folder.name, catalog);
      const now = Date.now();
      if (catalog.reader.refresh().lastCommit === catalog.commit) continue;
      catalog.commit = catalog.reader.lastCommit;
      const { since } = this.cursor;
      const before = indexes.get(folder.name) ?? {
        arrived: -1,
        at: 0,
        indexedFrom: Math.floor(since / 1000),
        writers: [],
      };
      const { buckets, next } = await this.ofIndex(catalog.reader, before, now);
      if (next) indexes.set(folder.name, next);
      changes.push(buckets.filter(({ bucket }) => isHot(bucket) || madeAt(bucket.id) >= since));
    }
    this.cursor = { ...this.cursor, indexes: Object.fromEntries(indexes) };
    return changes.flat();
  }

  private async ofIndex(
    catalog: CatalogReader,
    before: IndexCursor,
    now: number,
  ): Promise<{ buckets: StoredBucket[]; next?: IndexCursor }> {
    const all = bucketsOf(catalog);
    // A catalog that has been rebuilt numbers its commits afresh. A cluster's numbers are not those of a node's copy.
    const isRebuilt = catalog.lastCommit < before.arrived && !all.some(({ bucket }) => bucket.inCluster);
    const last = isRebuilt ? -1 : before.arrived;
    const isChanged = ({ bucket }: StoredBucket): boolean => (bucket.arrived ?? 0) > last;
    const touched = all.filter((stored) => isChanged(stored) || madeAt(stored.bucket.id) >= before.at);
    if (touched.length === 0) return { buckets: [] };

    const writers: Writers = new Map(before.writers.map(([id, sequence, activeAt]) => [id, { sequence, activeAt }]));
    const seen = {
      sequences: new Map(before.writers.map(([id, sequence]) => [id, sequence])),
      indexedFrom: before.indexedFrom,
    };
    for (const stored of touched) await this.markSeen(stored, writers, now);
    const next = {
      arrived: all.reduce((most, { bucket }) => Math.max(most, bucket.arrived ?? 0), last),
      at: now,
      ...withoutIdle(writers, before.indexedFrom, now),
    };
    return { buckets: all.filter(isChanged).map((stored) => ({ ...stored, seen })), next };
  }

  /** Only its journal lists a merged bucket's writers. It is read if new events could later be merged into it. */
  private async markSeen(stored: StoredBucket, writers: Writers, now: number): Promise<void> {
    const mark = (writer: number, sequence: number, activeAt: number): void => {
      if (sequence > (writers.get(writer)?.sequence ?? -1)) writers.set(writer, { sequence, activeAt });
    };
    const { bucket } = stored;
    if (bucket.minWriter === bucket.maxWriter)
      return mark(bucket.maxWriter, bucket.maxSequence, Math.ceil((isHot(bucket) ? now : madeAt(bucket.id)) / 1000));
    if (!mayBeMerged(bucket)) return;
    await withBucket(this.store.files, stored, async (reader) => {
      for await (const { slice } of reader.allSlices())
        for (let i = 0; i < slice.count; i++) mark(slice.writers[i], slice.sequences[i], slice.indexTimes[i]);
    }).catch(ignoreUnreadable);
  }
}

const mayBeMerged = (bucket: Bucket): boolean => isMergeable(bucket) && bucket.rawBytes < MAX_BUCKET_BYTES / 2;

/** The events of a forgotten writer stay hidden, because they were indexed before `indexedFrom`. */
function withoutIdle(writers: Writers, indexedFrom: number, now: number): Pick<IndexCursor, 'writers' | 'indexedFrom'> {
  const from = writers.size > MAX_WRITERS ? Math.max(indexedFrom, Math.floor(now / 1000) - IDLE_SECONDS) : indexedFrom;
  const kept = [...writers].filter(([, { activeAt }]) => activeAt >= from);
  return { indexedFrom: from, writers: kept.map(([id, { sequence, activeAt }]) => [id, sequence, activeAt]) };
}

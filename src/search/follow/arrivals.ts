/**
 * Finds the events that have been committed since a *cursor*, for a follower or an alert.
 *
 * Invariant: no event is given twice, although a roll or a merge moves events to a new bucket. A writer commits its
 * events in order, so the last sequence number of each writer says which have been seen. A bucket that was only
 * rewritten or moved keeps its `arrived` commit number, which shows that it has nothing new.
 */

import { type Bucket, ignoreUnreadable, isHot, isMergeable, madeAt } from '../../bucket/bucket.js';
import { CatalogReader } from '../../store/catalog/catalog-reader.js';
import { type Entry, lastIdOf, sampleOf } from '../../store/catalog/entry.js';
import {
  entriesOf,
  entryOf,
  isStoredBucket,
  type StoredBucket,
  type StoredEntry,
  withBucket,
} from '../../store/catalog/snapshot.js';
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

  /** The entries that have new events. Each bucket carries the events already seen, which the scan skips. */
  async take(): Promise<StoredEntry[]> {
    const indexes = new Map(Object.entries(this.cursor.indexes ?? {}));
    const changes: StoredEntry[][] = [];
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
      const { entries, next } = await this.ofIndex(catalog.reader, before, now);
      if (next) indexes.set(folder.name, next);
      changes.push(
        entries.filter((stored) => isHot(sampleOf(entryOf(stored))) || lastMadeAt(entryOf(stored)) >= since),
      );
    }
    this.cursor = { ...this.cursor, indexes: Object.fromEntries(indexes) };
    return changes.flat();
  }

  private async ofIndex(
    catalog: CatalogReader,
    before: IndexCursor,
    now: number,
  ): Promise<{ entries: StoredEntry[]; next?: IndexCursor }> {
    const head = catalog.entries;
    // A catalog that has been rebuilt numbers its commits afresh. A cluster's numbers are not those of a node's copy.
    const isRebuilt = catalog.lastCommit < before.arrived && !head.some((entry) => sampleOf(entry).inCluster);
    const last = isRebuilt ? -1 : before.arrived;
    const isChanged = ({ arrived = 0 }: Entry): boolean => arrived > last;
    const isTouched = (entry: Entry): boolean => isChanged(entry) || lastMadeAt(entry) >= before.at;
    // At first nothing has been seen, so manifests are passed on unread. Routine merges never add events to them.
    const unreadBefore = before.at === 0 ? this.cursor.since || now : 0;
    const all = await catalog.manifests.expand(head, (entry) => isTouched(entry) && lastMadeAt(entry) >= unreadBefore);
    const touched = entriesOf(catalog, false, all.filter(isTouched));
    if (touched.length === 0) return { entries: [] };

    const writers: Writers = new Map(before.writers.map(([id, sequence, activeAt]) => [id, { sequence, activeAt }]));
    const seen = {
      sequences: new Map(before.writers.map(([id, sequence]) => [id, sequence])),
      indexedFrom: before.indexedFrom,
      arrived: last,
    };
    for (const stored of touched.filter(isStoredBucket)) await this.markSeen(stored, writers, now);
    const next = {
      arrived: head.reduce((most, { arrived = 0 }) => Math.max(most, arrived), last),
      at: now,
      ...withoutIdle(writers, before.indexedFrom, now),
    };
    const changed = touched.filter((stored) => isChanged(entryOf(stored)));
    return { entries: changed.map((stored) => (isStoredBucket(stored) ? { ...stored, seen } : stored)), next };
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

const lastMadeAt = (entry: Entry): number => madeAt(lastIdOf(entry));

const mayBeMerged = (bucket: Bucket): boolean => isMergeable(bucket) && bucket.rawBytes < MAX_BUCKET_BYTES / 2;

/** The events of a forgotten writer stay hidden, because they were indexed before `indexedFrom`. */
function withoutIdle(writers: Writers, indexedFrom: number, now: number): Pick<IndexCursor, 'writers' | 'indexedFrom'> {
  const from = writers.size > MAX_WRITERS ? Math.max(indexedFrom, Math.floor(now / 1000) - IDLE_SECONDS) : indexedFrom;
  const kept = [...writers].filter(([, { activeAt }]) => activeAt >= from);
  return { indexedFrom: from, writers: kept.map(([id, { sequence, activeAt }]) => [id, sequence, activeAt]) };
}

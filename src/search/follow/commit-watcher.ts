/**
 * Gives the buckets that each commit has changed.
 *
 * Invariant: no event is given twice, although a roll moves events to a new bucket. A writer commits its events in
 * order, so the last sequence number of each writer says which have been seen. A bucket that was only rewritten or
 * moved keeps its `arrived` commit number, which shows that it has nothing new.
 */

import { ignoreUnreadable, isMergeable } from '../../bucket/bucket.js';
import { CatalogReader } from '../../store/catalog/catalog-reader.js';
import { bucketsOf, type StoredBucket, withBucket } from '../../store/catalog/snapshot.js';
import { MAX_BUCKET_BYTES } from '../../store/write/bucket-size.js';
import type { StoreView } from '../store-view.js';

export class CommitWatcher {
  private readonly indexes = new Map<string, IndexWatcher>();

  constructor(private readonly store: StoreView) {}

  /** The buckets that have changed since the last call. Each carries the events already seen, which the scan skips. */
  async changes(): Promise<StoredBucket[]> {
    const changes: StoredBucket[][] = [];
    for (const folder of this.store.indexes()) {
      const watcher = this.indexes.get(folder.name) ?? new IndexWatcher(new CatalogReader(folder));
      this.indexes.set(folder.name, watcher);
      changes.push(await watcher.changes());
    }
    return changes.flat();
  }
}

class IndexWatcher {
  private commit = -1;
  private lastArrival = -1;
  private ids = new Set<string>();
  private readonly lastSequences = new Map<number, number>();

  constructor(private readonly catalog: CatalogReader) {}

  async changes(): Promise<StoredBucket[]> {
    const { commit, ids, lastArrival } = this;
    if (this.catalog.refresh().lastCommit === commit) return [];
    this.commit = this.catalog.lastCommit;
    const all = bucketsOf(this.catalog);
    this.ids = new Set(all.map(({ bucket }) => bucket.id));
    this.lastArrival = all.reduce((last, { bucket }) => Math.max(last, bucket.arrived ?? 0), lastArrival);
    const isChanged = ({ bucket }: StoredBucket): boolean => (bucket.arrived ?? 0) > lastArrival;
    const seen = new Map(this.lastSequences);
    for (const stored of all) if (isChanged(stored) || !ids.has(stored.bucket.id)) await this.markSeen(stored);
    return all.filter(isChanged).map((stored) => ({ ...stored, seen }));
  }

  /** Only its journal lists a merged bucket's writers. It is read if new events could later be merged into it. */
  private async markSeen(stored: StoredBucket): Promise<void> {
    const { minWriter, maxWriter, maxSequence, rawBytes } = stored.bucket;
    if (minWriter === maxWriter) return this.mark(maxWriter, maxSequence);
    if (!isMergeable(stored.bucket) || rawBytes >= MAX_BUCKET_BYTES / 2) return;
    await withBucket(this.catalog.index.files, stored, async (reader) => {
      for await (const { slice } of reader.allSlices())
        for (let i = 0; i < slice.count; i++) this.mark(slice.writers[i], slice.sequences[i]);
    }).catch(ignoreUnreadable);
  }

  private mark(writer: number, sequence: number): void {
    if (sequence > (this.lastSequences.get(writer) ?? -1)) this.lastSequences.set(writer, sequence);
  }
}

/** Copies the cluster's catalogs into the node's own store, which a search then reads as it would any other. */

import type { Bucket } from '../../bucket/bucket.js';
import { CatalogWriter } from '../../store/catalog-writer.js';
import { storeError } from '../../store/store-error.js';
import type { StoreFolder } from '../../store/store-folder.js';
import { CLUSTER, type CommitLog, type Entry } from '../catalog/commit-log.js';

export class Mirror {
  private readonly writers = new Map<string, CatalogWriter>();
  /** The ids that commits have touched, by index. Undefined while every bucket must be compared. */
  private touched: Map<string, Set<string>> | undefined;

  constructor(
    private readonly store: StoreFolder,
    private readonly log: CommitLog,
  ) {
    log.onChange = (entry) => this.note(entry);
  }

  /** Calls must take turns. */
  async update(): Promise<void> {
    const { log, store } = this;
    // A store that was deleted under a running node is only an empty cache.
    const touched = store.exists() ? this.touched : undefined;
    this.touched = new Map();
    try {
      if (!touched) this.writers.clear();
      const indexes = touched?.keys() ?? new Set([...log.indexes, ...store.indexes().map(({ name }) => name)]);
      for (const index of indexes) await this.copy(index, touched?.get(index));
    } catch (error) {
      this.touched = undefined;
      throw storeError(error, 'write', store.path);
    }
  }

  private note(entry: Entry | undefined): void {
    if (!entry) this.touched = undefined;
    if (!entry || !this.touched || entry.index === CLUSTER) return;
    const { index, change: { put = [], retire = [] } = {} } = entry;
    const ids = this.touched.get(index) ?? new Set();
    for (const { id } of put) ids.add(id);
    for (const [id] of retire) ids.add(id);
    this.touched.set(index, ids);
  }

  private async copy(index: string, touched: Set<string> | undefined): Promise<void> {
    const own = await this.writerOf(index);
    const { buckets } = this.log.catalog(index);
    const ids = [...(touched ?? new Set([...buckets.keys(), ...own.buckets.keys()]))];
    const put = ids
      .filter((id) => buckets.has(id) && !own.buckets.has(id))
      .map((id): Bucket => ({ ...(buckets.get(id) as Bucket), isAttached: true }));
    const retire = ids.filter((id) => !buckets.has(id) && own.buckets.has(id)).map((id) => [id, 0] as const);
    if (put.length + retire.length > 0) await own.write({ put, retire });
  }

  private async writerOf(name: string): Promise<CatalogWriter> {
    const known = this.writers.get(name);
    if (known) return known;
    const index = await this.store.createIndex(name);
    const writer = new CatalogWriter(index);
    await writer.recover();
    this.writers.set(name, writer);
    return writer;
  }
}

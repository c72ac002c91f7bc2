/**
 * Copies the cluster's catalogs into the node's own store, which a search then reads as it would any other.
 *
 * Invariant: each write brings an index to how it was at one commit, although commits go on arriving meanwhile. Part
 * of a merge would hide events, or show them twice.
 */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { storeError } from '../../base/store-error.js';
import { CATALOG, CatalogCorruption } from '../../store/catalog/catalog-reader.js';
import { CatalogWriter } from '../../store/catalog/catalog-writer.js';
import type { IndexFolder, StoreFolder } from '../../store/store-folder.js';
import type { CommitLog, Entry } from '../catalog/commit-log.js';

export class Mirror {
  private readonly writers = new Map<string, CatalogWriter>();
  /** By index, the bucket ids that commits have touched since the last copy. Other indexes are compared whole. */
  private readonly touched = new Map<string, Set<string>>();

  constructor(
    private readonly store: StoreFolder,
    private readonly log: CommitLog,
  ) {
    log.onChange = (entry) => this.markTouched(entry);
  }

  /** Calls must not overlap. */
  async update(): Promise<void> {
    const { log, store } = this;
    try {
      for (const name of new Set([...log.indexes, ...store.indexes().map(({ name }) => name)])) await this.copy(name);
    } catch (error) {
      this.writers.clear();
      throw storeError(error, 'write', store.path);
    }
  }

  private markTouched(entry: Entry | undefined): void {
    if (!entry) this.touched.clear();
    const ids = entry && this.touched.get(entry.index);
    for (const { id } of entry?.change?.put ?? []) ids?.add(id);
    for (const [id] of entry?.change?.retire ?? []) ids?.add(id);
  }

  private async copy(index: string): Promise<void> {
    const own = await this.writerOf(index);
    const shared = this.log.catalog(index);
    const ids = [...(this.touched.get(index) ?? new Set([...shared.buckets(), ...own.buckets()].map(({ id }) => id)))];
    this.touched.set(index, new Set());
    const added = ids.flatMap((id) => (own.bucket(id) ? [] : (shared.bucket(id) ?? [])));
    const put = added.map((bucket) => ({ ...bucket, isAttached: true }));
    const retire = ids.filter((id) => !shared.bucket(id) && own.bucket(id)).map((id) => [id, 0] as const);
    if (put.length + retire.length > 0) await own.commit({ put, retire });
  }

  private async writerOf(name: string): Promise<CatalogWriter> {
    const known = this.writers.get(name);
    // A deleted catalog must be written again: with no bucket folders here, a search would take it for an empty one.
    if (known && existsSync(join(known.index.path, CATALOG))) return known;
    const writer = await openCopy(await this.store.createIndex(name));
    this.writers.set(name, writer);
    this.touched.delete(name);
    return writer;
  }
}

/** Opens the node's copy of a catalog. A damaged copy is removed and started again. */
async function openCopy(index: IndexFolder): Promise<CatalogWriter> {
  const writer = new CatalogWriter(index);
  try {
    await writer.recover();
    return writer;
  } catch (error) {
    if (!(error instanceof CatalogCorruption) || !existsSync(join(index.path, CATALOG))) throw error;
    index.files.remove(join(index.path, CATALOG));
    return openCopy(index);
  }
}

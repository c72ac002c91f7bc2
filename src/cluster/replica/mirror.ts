/**
 * Copies the heads of the cluster's catalogs into the node's own store, which a search then reads as it would any other.
 *
 * Invariant: each write brings an index to how it was at one commit, although commits go on arriving meanwhile. Part
 * of a merge would hide events, or show them twice.
 */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { storeError } from '../../base/store-error.js';
import { CATALOG, CatalogCorruption } from '../../store/catalog/catalog-reader.js';
import { CatalogWriter } from '../../store/catalog/catalog-writer.js';
import { isBucket, isManifest } from '../../store/catalog/entry.js';
import type { IndexFolder, StoreFolder } from '../../store/store-folder.js';
import type { CommitLog } from '../catalog/commit-log.js';

export class Mirror {
  private readonly writers = new Map<string, CatalogWriter>();

  constructor(
    private readonly store: StoreFolder,
    private readonly log: CommitLog,
  ) {}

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

  /** An id always has the same record in a cluster, so comparing ids is enough. */
  private async copy(index: string): Promise<void> {
    const own = await this.writerOf(index);
    const shared = this.log.catalog(index);
    const added = shared.entries.filter(({ id }) => !own.isInHead(id));
    const retire = own.entries.filter(({ id }) => !shared.isInHead(id)).map(({ id }) => [id, 0] as const);
    if (added.length + retire.length === 0) return;
    await own.copy({ put: added.filter(isBucket), manifests: added.filter(isManifest), retire });
  }

  private async writerOf(name: string): Promise<CatalogWriter> {
    const known = this.writers.get(name);
    // A deleted catalog must be written again: with no bucket folders here, a search would take it for an empty one.
    if (known && existsSync(join(known.index.path, CATALOG))) return known;
    const writer = await openCopy(await this.store.createIndex(name));
    this.writers.set(name, writer);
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

/** The seam between the commands that change buckets, and whoever owns those: a store, or a cluster. */

import type { SearchTarget } from '../search/store-view.js';
import type { CatalogView } from '../store/catalog/catalog.js';
import { CatalogReader } from '../store/catalog/catalog-reader.js';
import { rollAbandoned } from '../store/maintenance/abandoned.js';
import type { Compactor } from '../store/maintenance/compactor.js';
import { type CompactorOf, withMaintenanceLock } from '../store/maintenance/lock.js';
import { attempt, type Progress } from '../store/maintenance/maintain.js';
import type { StoreCompactor } from '../store/maintenance/store-placement.js';
import type { StoreFolder } from '../store/store-folder.js';

export interface OwnerProgress extends Progress {
  /** Reports old copies that could not be removed, and settings that have no effect. */
  onWarning?(message: string): void;
}

export interface BucketOwner<C extends Compactor = Compactor> {
  /** What to search, to learn which buckets a query means. */
  readonly target: SearchTarget;
  /** The catalog of the index of that name, which must exist; or all of them. */
  catalogs(index: string | undefined): CatalogView[];
  /** `work` must plan from the compactor's catalog, since it is run again if another node changes that meanwhile. */
  withCompactor(index: string, progress: OwnerProgress, work: (compactor: C) => Promise<void>): Promise<void>;
}

export function storeAsOwner(store: StoreFolder): BucketOwner<StoreCompactor> {
  return {
    target: { store },
    catalogs: (index) => store.chosenIndexes(index).map((folder) => new CatalogReader(folder)),
    withCompactor(index, progress, work) {
      const run = async (compactorOf: CompactorOf): Promise<void> => {
        const compactor = await compactorOf(index);
        const { placement } = compactor;
        await attempt(compactor, progress, undefined, () => rollAbandoned(compactor));
        await work(compactor);
        const warnings = [...placement.describeRedirects(), ...placement.garbage.describeLeftovers()];
        for (const message of warnings) progress.onWarning?.(message);
      };
      return withMaintenanceLock(store, run, progress.signal);
    },
  };
}

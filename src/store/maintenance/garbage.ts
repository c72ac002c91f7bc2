/** Removes the copies of buckets that a store's catalog records as garbage, and reports those that it cannot. */

import { join } from 'node:path';
import { LogidxError, reasonOf, systemCode } from '../../base/errors.js';
import { DESCRIPTOR } from '../../bucket/descriptor.js';
import type { CatalogWriter } from '../catalog/catalog-writer.js';
import type { Ownership } from '../ownership/ownership.js';
import { resolveLocation } from '../tiers/bucket-files.js';
import { bucketIdIn, removeLocation, writeDescriptor } from '../tiers/locations.js';

export const IF_ORIGINAL_IS_GONE = 'If the original is gone for good, run "logidx adopt".';
const BELONGS_TO_ORIGINAL = `This store is a copy, and leaves the original's files as they are. ${IF_ORIGINAL_IS_GONE}`;

export class GarbageCollector {
  /** The locations that still hold an old copy, each with the reason. `collect` does not try them again. */
  readonly leftovers = new Map<string, string>();

  constructor(
    private readonly catalog: CatalogWriter,
    private readonly ownership: Ownership,
  ) {}

  /** Garbage that is out of reach stays in the catalog, for a later run. */
  async collect(): Promise<void> {
    const { catalog, leftovers, ownership } = this;
    const { index } = catalog;
    const adopted = ownership.isCopy ? [] : catalog.leftBehind;
    const garbage = [...catalog.garbage, ...adopted].filter((location) => !leftovers.has(location));
    if (garbage.length === 0) return;
    await catalog.sync();
    for (const id of new Set(garbage.map(bucketIdIn))) {
      const bucket = id && !catalog.retired.has(id) ? await catalog.bucket(id) : undefined;
      if (bucket) await writeDescriptor(index.files, index.bucketPath(bucket.id), bucket);
      // A retired bucket's descriptor is removed, or a repair would think that the bucket's disk is unmounted.
      else if (id && catalog.retired.has(id)) index.files.remove(join(index.bucketPath(id), DESCRIPTOR));
    }
    const clear: string[] = [];
    const leftBehind: string[] = [];
    for (const location of garbage) {
      try {
        if (!ownership.owns(location)) {
          leftBehind.push(location);
          leftovers.set(location, BELONGS_TO_ORIGINAL);
        } else if (bucketIdIn(location) && !(await removeLocation(index, location)))
          leftovers.set(location, 'S3 keeps earlier versions of it.');
        clear.push(location);
      } catch (error) {
        if (!systemCode(error) && !(error instanceof LogidxError)) throw error;
        leftovers.set(location, systemCode(error) ? `It cannot be removed: ${reasonOf(error)}.` : reasonOf(error));
      }
    }
    if (clear.length > 0) await catalog.commit({ clear, leftBehind: leftBehind.length > 0 ? leftBehind : undefined });
  }

  /** Adds to the leftovers the garbage that earlier commands have left to the store's original. */
  includeLeftBehind(): void {
    if (!this.ownership.isCopy) return;
    for (const location of this.catalog.leftBehind) this.leftovers.set(location, BELONGS_TO_ORIGINAL);
  }

  /** A sentence for each reason why old copies remain. */
  describeLeftovers(): string[] {
    return [...new Set(this.leftovers.values())].map((reason) => {
      const [first, ...others] = [...this.leftovers].filter(([, why]) => why === reason).map(([location]) => location);
      const more = others.length > 0 ? ` and ${others.length} more like it` : '';
      return `An old copy may remain at ${resolveLocation(this.catalog.index.storePath, first)}${more}. ${reason}`;
    });
  }
}

/** Verifies a store, and repairs it if asked. A check alone takes no lock and writes nothing. */

import { join } from 'node:path';
import { LogidxError, reasonAndRemedy } from '../../base/errors.js';
import { readWholeFile, unlessMissing } from '../../base/file-system.js';
import { storeError } from '../../base/store-error.js';
import { plural } from '../../base/text.js';
import { hasCurrentTerms } from '../../bucket/bucket.js';
import { Catalog } from '../catalog/catalog.js';
import { bucketsOf, type StoredBucket } from '../catalog/snapshot.js';
import { lockRole } from '../locks/role-lock.js';
import type { Compactor } from '../maintenance/compactor.js';
import { type Keepers, withMaintenanceLock } from '../maintenance/lock.js';
import { type IndexFolder, STORE_MARKER, type StoreFolder } from '../store-folder.js';
import { emptyCache } from '../tiers/s3/store-cache.js';
import { type BucketFaults, checkBucket } from './check-bucket.js';
import { checkCatalog, rebuildCatalog } from './rebuild-catalog.js';
import { relocate } from './relocate.js';
import { salvage } from './salvage.js';

export interface Finding {
  readonly fault: string;
  readonly isRepaired: boolean;
  /** Whether it is only that buckets could not be reached. */
  readonly isUnchecked?: boolean;
  /** What a repair did, or why it could not. */
  readonly outcome?: string;
}

export interface FsckOptions {
  readonly index?: string;
  readonly repair?: boolean;
  /** Lets a repair give up buckets whose journal is nowhere to be found. */
  readonly dropMissing?: boolean;
  onFinding(finding: Finding): void;
}

/** Resolves to how many buckets it checked. */
export async function fsck(store: StoreFolder, options: FsckOptions): Promise<number> {
  const checkAll = async (keeperOf?: Keepers): Promise<number> => {
    let buckets = 0;
    for (const index of store.chosenIndexes(options.index)) buckets += await checkIndex(index, options, keeperOf);
    // It may hold blocks of files that were damaged.
    if (keeperOf) await emptyCache(store);
    return buckets;
  };
  try {
    if (!(await checkMarker(store, options))) return 0;
    return await (options.repair ? withMaintenanceLock(store, checkAll) : checkAll());
  } catch (error) {
    throw storeError(error, 'read', store.path);
  }
}

/** Resolves to whether the store can be opened. One of another format is refused, never "repaired". */
async function checkMarker(store: StoreFolder, options: FsckOptions): Promise<boolean> {
  const path = join(store.path, STORE_MARKER);
  const marker = store.indexes().length > 0 && (unlessMissing(() => readWholeFile(store.files, path)) ?? '');
  if (marker === false || /^\{"format":\d+\}/.test(marker.toString())) return true;
  return report(`${path} is missing or damaged.`, options, async () => {
    await store.writeMarker();
    return 'Wrote it again.';
  });
}

async function checkIndex(index: IndexFolder, options: FsckOptions, keeperOf?: Keepers): Promise<number> {
  const fault = checkCatalog(index);
  if (fault && !(await report(fault.message, options, () => rebuildCatalog(index))) && !fault.isUsable) return 0;
  const keeper = await keeperOf?.(index.name);
  const catalog = new Catalog(index).refresh();
  const checked = new Set<string>();
  const unreachable = new Map<string, number>();
  // A bucket that is replaced or moved while it is being checked is checked again.
  for (let left = bucketsOf(catalog, true); left.length > 0; ) {
    let hasChanged = false;
    for (const stored of left) {
      const { id, lexicon, isAttached } = stored.bucket;
      const faults = await checkBucket(index.files, stored, catalog.litter.size === 0);
      if (faults && JSON.stringify(catalog.refresh().buckets.get(id)) !== JSON.stringify(stored.bucket)) {
        hasChanged = true;
        continue;
      }
      checked.add(id);
      if (faults?.kind === 'unreachable') {
        const why = `${faults.messages.at(-1)} ${faults.remedy}`;
        unreachable.set(why, (unreachable.get(why) ?? 0) + 1);
      } else if (faults) {
        await report(faults.messages.join(' '), options, () =>
          repairBucket(keeper as Compactor, stored, faults, options),
        );
      } else if (keeper && lexicon && !hasCurrentTerms(stored.bucket) && !isAttached) {
        await report(`Bucket ${id} was indexed by other rules.`, options, () => rebuildIndex(keeper, stored));
      }
    }
    left = hasChanged ? bucketsOf(catalog, true).filter(({ bucket }) => !checked.has(bucket.id)) : [];
  }
  let count = checked.size;
  for (const [why, missed] of unreachable) {
    const fault = `${plural(missed, 'bucket')} could not be checked: ${why}`;
    options.onFinding({ fault, isRepaired: false, isUnchecked: true });
    count -= missed;
  }
  return count;
}

/** Resolves to whether it was repaired. */
async function report(
  fault: string,
  { repair, onFinding }: FsckOptions,
  mend: () => Promise<string>,
): Promise<boolean> {
  let finding: Finding = { fault, isRepaired: false };
  try {
    if (repair) finding = { fault, isRepaired: true, outcome: await mend() };
  } catch (cause) {
    const error = storeError(cause, 'write', (cause as NodeJS.ErrnoException).path ?? 'its folder');
    if (!(error instanceof LogidxError)) throw error;
    finding = { ...finding, outcome: error.message === fault ? error.remedy : reasonAndRemedy(error) };
  }
  onFinding(finding);
  return finding.isRepaired;
}

async function repairBucket(
  keeper: Compactor,
  stored: StoredBucket,
  { kind, messages }: BucketFaults,
  options: FsckOptions,
): Promise<string> {
  const { bucket, folder } = stored;
  const refuse = (remedy: string): never => {
    throw new LogidxError('BUCKET_DAMAGED', { message: messages.join(' '), remedy });
  };
  const isOwnFault = messages.every((message) => message.startsWith(folder)) && hasCurrentTerms(bucket);
  if (bucket.isAttached && !isOwnFault) refuse('It belongs to another store. Repair that one, and attach it again.');
  if (kind === 'rebuildable') return rebuildIndex(keeper, stored);
  if (kind === 'journal-missing') {
    const home = await relocate(keeper, stored);
    if (home) return `Found it at ${home}.`;
    const ifMoved =
      bucket.state === 'cold' || bucket.state === 'frozen' ? ` set ${bucket.state}_path to where it is,` : '';
    if (!options.dropMissing)
      refuse(`Put it back,${ifMoved} or add --drop-missing to give up its ${plural(bucket.events, 'event')}.`);
  }
  const release = bucket.owner ? await lockRole(keeper.index, bucket.owner) : undefined;
  try {
    if (kind === 'journal-damaged') return await salvage(keeper, stored);
    // Its home is not recorded as litter: if that comes back, it must not be removed.
    await keeper.catalog.write({ retire: [[bucket.id, 0]] });
    return `Gave up its ${plural(bucket.events, 'event')}.`;
  } finally {
    release?.();
  }
}

async function rebuildIndex(keeper: Compactor, stored: StoredBucket): Promise<string> {
  await keeper.move(stored);
  return 'Rebuilt from the journal.';
}

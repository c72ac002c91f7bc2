/** Verifies a store, and repairs it if asked. A check alone takes no lock and writes nothing. */

import { join } from 'node:path';
import { LogidxError, reasonAndRemedy } from '../../base/errors.js';
import { readWholeFile, unlessMissing } from '../../base/file-system.js';
import { storeError } from '../../base/store-error.js';
import { plural } from '../../base/text.js';
import { type Bucket, hasCurrentTerms, isRemote } from '../../bucket/bucket.js';
import { CatalogReader } from '../catalog/catalog-reader.js';
import { CatalogWriter } from '../catalog/catalog-writer.js';
import { bucketsOf, type StoredBucket } from '../catalog/snapshot.js';
import { lockRole } from '../locks/role-lock.js';
import { type CompactorOf, withMaintenanceLock } from '../maintenance/lock.js';
import { moveBucket } from '../maintenance/move.js';
import type { StoreCompactor } from '../maintenance/store-placement.js';
import { type IndexFolder, STORE_MARKER, type StoreFolder } from '../store-folder.js';
import { writeDescriptor } from '../tiers/locations.js';
import { emptyCache } from '../tiers/s3/store-cache.js';
import { type BucketProblems, checkBucket } from './check-bucket.js';
import { manifestProblems } from './check-manifests.js';
import { checkCatalog, rebuildCatalog } from './rebuild-catalog.js';
import { refetchFilter } from './refetch-filter.js';
import { relocate } from './relocate.js';
import { salvage } from './salvage.js';

export interface Finding {
  readonly problem: string;
  readonly isRepaired: boolean;
  /** Set if the only problem is that buckets could not be reached. */
  readonly isUnchecked?: boolean;
  /** Set if nothing is damaged, and buckets were only indexed by an earlier release. */
  readonly isOutdated?: boolean;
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
  const checkAll = async (compactorOf?: CompactorOf): Promise<number> => {
    let buckets = 0;
    for (const index of store.chosenIndexes(options.index)) buckets += await checkIndex(index, options, compactorOf);
    // The cache may hold blocks of files that were damaged.
    if (compactorOf) await emptyCache(store);
    return buckets;
  };
  try {
    if (!(await checkMarker(store, options))) return 0;
    return await (options.repair ? withMaintenanceLock(store, checkAll) : checkAll());
  } catch (error) {
    throw storeError(error, 'read', store.path);
  }
}

/** Resolves to whether the store can be opened. A store of another format is refused, never "repaired". */
async function checkMarker(store: StoreFolder, options: FsckOptions): Promise<boolean> {
  const path = join(store.path, STORE_MARKER);
  const marker = store.indexes().length > 0 && (unlessMissing(() => readWholeFile(store.files, path)) ?? '');
  if (marker === false || /^\{"format":\d+\}/.test(marker.toString())) return true;
  return report(`${path} is missing or damaged.`, options, async () => {
    await store.writeMarker();
    return 'Wrote it again.';
  });
}

async function checkIndex(index: IndexFolder, options: FsckOptions, compactorOf?: CompactorOf): Promise<number> {
  const problem = checkCatalog(index);
  if (problem && !(await report(problem.message, options, () => rebuildCatalog(index))) && !problem.isUsable) return 0;
  if (!(await checkManifests(index, options))) return 0;
  const compactor = await compactorOf?.(index.name);
  const catalog = new CatalogReader(index).refresh();
  const checked = new Set<string>();
  const unreachable = new Map<string, number>();
  const outdated: Bucket[] = [];
  const all = async (): Promise<StoredBucket[]> => bucketsOf(catalog, true, await catalog.buckets());
  // A bucket that is replaced or moved while it is being checked is checked again.
  for (let left = await all(); left.length > 0; ) {
    let hasChanged = false;
    for (const stored of left) {
      const { id } = stored.bucket;
      const problems = await checkBucket(index.files, stored, catalog.garbage.size === 0);
      if (problems && JSON.stringify(await catalog.refresh().bucket(id)) !== JSON.stringify(stored.bucket)) {
        hasChanged = true;
        continue;
      }
      checked.add(id);
      if (problems?.kind === 'unreachable') {
        const why = `${problems.messages.at(-1)} ${problems.remedy}`;
        unreachable.set(why, (unreachable.get(why) ?? 0) + 1);
      } else if (problems) {
        await report(problems.messages.join(' '), options, () =>
          repairBucket(compactor as StoreCompactor, stored, problems, options),
        );
      } else if (isOutdated(stored.bucket) && !isRemote(stored.bucket)) {
        // Remote buckets are left, since a rewrite would take them from the stores that have attached them.
        outdated.push(stored.bucket);
      }
    }
    left = hasChanged ? (await all()).filter(({ bucket }) => !checked.has(bucket.id)) : [];
  }
  if (outdated.length > 0) await upgrade(index, outdated, options, compactor);
  let count = checked.size;
  for (const [why, missed] of unreachable) {
    const problem = `${plural(missed, 'bucket')} could not be checked: ${why}`;
    options.onFinding({ problem, isRepaired: false, isUnchecked: true });
    count -= missed;
  }
  return count;
}

/** Resolves to whether every bucket can be listed. A repair unseals a damaged manifest, and its buckets are sealed anew. */
async function checkManifests(index: IndexFolder, options: FsckOptions): Promise<boolean> {
  const problems = await manifestProblems(new CatalogReader(index).refresh());
  const lost = problems.find(({ isLost }) => isLost);
  if (lost) return report(lost.message, options, () => rebuildCatalog(index));
  for (const { manifest, message } of problems) {
    await report(message, options, async () => {
      await new CatalogWriter(index).unseal(manifest.id);
      return 'Its buckets are listed afresh.';
    });
  }
  return true;
}

function isOutdated(bucket: Bucket): boolean {
  return bucket.lexicon !== undefined && !hasCurrentTerms(bucket) && !bucket.isAttached;
}

async function upgrade(
  index: IndexFolder,
  buckets: readonly Bucket[],
  options: FsckOptions,
  compactor: StoreCompactor | undefined,
): Promise<void> {
  const problem = `An earlier release indexed ${plural(buckets.length, 'bucket')} of ${index.name}, so searches are slower.`;
  const onFinding = (finding: Finding): void =>
    options.onFinding({ outcome: 'Run "logidx fsck --repair".', ...finding, isOutdated: true });
  await report(problem, { ...options, onFinding }, async () => {
    for (const bucket of buckets) await compactor?.rewrite(compactor.stored([bucket]));
    return 'Indexed them again.';
  });
}

/** Reports a problem, after repairing it if that was asked for. Resolves to whether it was repaired. */
async function report(
  problem: string,
  { repair, onFinding }: FsckOptions,
  mend: () => Promise<string>,
): Promise<boolean> {
  let finding: Finding = { problem, isRepaired: false };
  try {
    if (repair) finding = { problem, isRepaired: true, outcome: await mend() };
  } catch (cause) {
    const error = storeError(cause, 'write', (cause as NodeJS.ErrnoException).path ?? 'its folder');
    if (!(error instanceof LogidxError)) throw error;
    finding = { ...finding, outcome: error.message === problem ? error.remedy : reasonAndRemedy(error) };
  }
  onFinding(finding);
  return finding.isRepaired;
}

async function repairBucket(
  compactor: StoreCompactor,
  stored: StoredBucket,
  { kind, messages }: BucketProblems,
  options: FsckOptions,
): Promise<string> {
  const { bucket, folder } = stored;
  const refuse = (remedy: string): never => {
    throw new LogidxError('BUCKET_DAMAGED', { message: messages.join(' '), remedy });
  };
  if (bucket.isAttached) {
    const { files } = compactor.index;
    if (!messages.every((message) => message.startsWith(folder)) || !(await refetchFilter(files, stored)))
      refuse('It belongs to another store. Repair that one, and attach it again.');
    await writeDescriptor(files, folder, bucket);
    return 'Fetched it again.';
  }
  if (kind === 'rebuildable') return rebuildIndex(compactor, stored);
  if (kind === 'journal-missing') {
    const home = await relocate(compactor, stored);
    if (home) return `Found it at ${home}.`;
    const ifMoved =
      bucket.state === 'cold' || bucket.state === 'frozen' ? ` set ${bucket.state}_path to where it is,` : '';
    if (!options.dropMissing)
      refuse(`Put it back,${ifMoved} or add --drop-missing to give up its ${plural(bucket.events, 'event')}.`);
  }
  const release = bucket.owner ? await lockRole(compactor.index, bucket.owner) : undefined;
  try {
    if (kind === 'journal-damaged') return await salvage(compactor, stored);
    // The bucket's location is not recorded as garbage: if its disk comes back, the files must not be removed.
    await compactor.catalog.commit({ retire: [[bucket.id, 0]] });
    return `Gave up its ${plural(bucket.events, 'event')}.`;
  } finally {
    release?.();
  }
}

async function rebuildIndex(compactor: StoreCompactor, stored: StoredBucket): Promise<string> {
  const { bucket } = stored;
  if (isRemote(bucket)) await refetchFilter(compactor.index.files, stored);
  await (isOutdated(bucket) && !isRemote(bucket) ? compactor.rewrite([stored]) : moveBucket(compactor, stored));
  return 'Rebuilt from the journal.';
}

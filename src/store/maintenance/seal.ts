/**
 * Moves older entries from a catalog's head into manifests, in a store or in a cluster.
 *
 * Invariant: a manifest is durable before its commit, which takes its entries from the head only if all are still there.
 */

import { hasCurrentTerms, isUnreadable } from '../../bucket/bucket.js';
import { newBucketId } from '../../bucket/builder.js';
import type { Contents } from '../../bucket/files.js';
import type { Catalog } from '../catalog/catalog.js';
import {
  type Entry,
  entryDiskBytes,
  firstEndOf,
  firstIdOf,
  isBucket,
  isManifest,
  lastIdOf,
  MANIFEST_SUFFIX,
  type Manifest,
  sampleOf,
  sumOf,
  totalsOf,
} from '../catalog/entry.js';
import { bucketsOf, type StoredBucket, withBucket } from '../catalog/snapshot.js';
import { type BlockReader, encodeFile, fileCountOf, layoutFor } from '../manifests/filter-stripes.js';
import { encodeEntries } from '../manifests/manifest-files.js';
import { ArchivedObject } from '../tiers/s3/archived-object.js';
import type { Compactor } from './compactor.js';
import { planSeals } from './seal-plan.js';

const READS_AT_ONCE = 16;

type Sealer = Pick<Compactor, 'catalog' | 'placement'>;

export interface SealOptions {
  /** The buckets that arrived with or after this commit are still to be merged. */
  readonly keptFrom?: number;
  /** Stops the work after the present manifest. */
  readonly signal?: AbortSignal;
}

export async function sealOlder(compactor: Sealer, { keptFrom, signal }: SealOptions = {}): Promise<void> {
  for (;;) {
    const groups = planSeals(compactor.catalog.refresh().entries, keptFrom);
    if (groups.length === 0) return;
    for (const group of groups) {
      if (signal?.aborted) return;
      await seal(compactor, group);
    }
  }
}

/** The entries must be alike, and in the order of time. */
export async function seal({ catalog, placement }: Sealer, entries: readonly Entry[]): Promise<void> {
  const id = newBucketId() + MANIFEST_SUFFIX;
  const { contents, entriesBytes } = encodeEntries(id, entries);
  const filtered = bucketsOf(catalog, true, entries.filter(isBucket)).filter(({ bucket }) => hasCurrentTerms(bucket));
  const blockCounts = filtered.map(({ bucket }) => bucket.lexicon?.filterBlocks ?? 0);
  const filters = filtered.length === entries.length ? layoutFor(blockCounts) : undefined;
  async function* files(): AsyncGenerator<Contents[number]> {
    yield* contents;
    for (let number = 0; filters && number < fileCountOf(filters); number++)
      yield await encodeFile(id, filters, number, blockCounts, blockReader(catalog, filtered));
  }
  const { home, stagedIn } = await placement.placeManifest(id, files());
  const manifest: Manifest = { id, ...summaryOf(entries), entriesBytes, filters, home };
  await catalog.commit({ manifests: [manifest], seal: entries.map(({ id }) => id), stagedIn });
}

export function summaryOf(entries: readonly Entry[]): Omit<Manifest, 'id' | 'entriesBytes'> {
  const [first] = entries;
  const ids = entries.flatMap((entry) => [entry.id, firstIdOf(entry), lastIdOf(entry)]).sort();
  return {
    level: isManifest(first) ? first.level + 1 : 1,
    ...totalsOf(entries),
    manifests: sumOf(entries, (entry) => (isManifest(entry) ? entry.manifests + 1 : 0)),
    sample: sampleOf(first),
    firstId: ids[0],
    lastId: ids[ids.length - 1],
    arrived: Math.max(...entries.map(({ arrived = 0 }) => arrived)),
    firstEnd: Math.min(...entries.map(firstEndOf)),
    hasFields: entries.some((entry) => (isManifest(entry) ? entry : entry.lexicon)?.hasFields !== false),
    diskBytes: sumOf(entries, entryDiskBytes),
  };
}

function blockReader({ index }: Catalog, buckets: readonly StoredBucket[]): BlockReader {
  const read: BlockReader = async (i, first, count) => {
    try {
      return await withBucket(index.files, buckets[i], (reader) => reader.filterBlocks(first, count));
    } catch (error) {
      // A filter that is only out of reach would be left out for good.
      if (!isUnreadable(error) || (error.code === 'REMOTE_FAILED' && !(error instanceof ArchivedObject))) throw error;
      return undefined;
    }
  };
  const lanes: Promise<Buffer | undefined>[] = Array(READS_AT_ONCE).fill(Promise.resolve(undefined));
  return (i, first, count) => {
    lanes[i % READS_AT_ONCE] = lanes[i % READS_AT_ONCE].then(() => read(i, first, count));
    return lanes[i % READS_AT_ONCE];
  };
}

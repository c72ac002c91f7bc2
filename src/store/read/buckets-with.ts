/** Lists the buckets that may have a key, leaving out those that a manifest's filters rule out. */

import type { FileSystem } from '../../base/file-system.js';
import { hasCurrentTerms, ignoreUnreadable } from '../../bucket/bucket.js';
import type { RangeReader } from '../../bucket/files.js';
import { hashKey } from '../../terms/kernel.js';
import {
  bucketsIn,
  entriesBelow,
  type StoredBucket,
  type StoredEntry,
  type StoredManifest,
} from '../catalog/snapshot.js';
import { FilterStripes } from '../manifests/filter-stripes.js';

export function bucketsWith(files: FileSystem, entries: readonly StoredEntry[], key: Buffer): Promise<StoredBucket[]> {
  return bucketsIn(files, entries, undefined, (stored, source) => entriesWith(stored, source, key));
}

async function entriesWith(stored: StoredManifest, source: RangeReader, key: Buffer): Promise<StoredEntry[]> {
  const { id, filters, buckets, sample } = stored.manifest;
  const stripes = filters && hasCurrentTerms(sample) ? new FilterStripes(source, id, filters, buckets) : undefined;
  const kept = await stripes?.mayContain(hashKey(key)).catch(ignoreUnreadable);
  if (kept && !kept.includes(true)) return [];
  return (await entriesBelow(stored, source)).filter((_, i) => kept?.[i] ?? true);
}

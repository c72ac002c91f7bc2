/**
 * Chooses the buckets of an older layout that maintenance rewrites, from the catalog alone.
 *
 * Invariant: only a bucket whose files outlive its rewrite is chosen, so no running search fails. That leaves out a
 * store's cold and remote buckets, whose old copies are removed at once.
 */

import type { Bucket } from '../../bucket/bucket.js';
import { hasOlderLayout } from '../../bucket/layouts.js';
import { alike } from '../catalog/entry.js';
import { MAX_BUCKET_BYTES } from '../write/bucket-size.js';

/** A round in the background rewrites about this much of an index's text, which costs no more than one large merge. */
export const UPGRADE_BYTES_PER_ROUND = MAX_BUCKET_BYTES;
/** However small a bucket is, its commit takes about as long as rewriting this much text. */
const COMMIT_BYTES = 512 * 1024;

export const needsUpgrade = alike(
  (bucket) => bucket.state === (bucket.inCluster ? 'remote' : 'warm') && hasOlderLayout(bucket),
);

/** Newest first, since those are searched most and will stay longest. */
export function planUpgrades(buckets: readonly Bucket[]): Bucket[] {
  return buckets.filter(needsUpgrade).sort((a, b) => b.latest - a.latest);
}

/** Only the buckets for which `rewrite` gives true count towards `maxBytes`, so a damaged one holds up no others. */
export async function upgradeUpTo(
  maxBytes: number,
  buckets: readonly Bucket[],
  rewrite: (bucket: Bucket) => Promise<boolean>,
): Promise<void> {
  let bytes = 0;
  for (const bucket of planUpgrades(buckets)) {
    const cost = Math.max(bucket.rawBytes, COMMIT_BYTES);
    if (bytes > 0 && bytes + cost > maxBytes) return;
    if (await rewrite(bucket)) bytes += cost;
  }
}

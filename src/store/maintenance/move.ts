/** Takes a bucket to another tier. Its files are copied where that is enough, and otherwise it is rewritten there. */

import type { StoredBucket } from '../catalog/snapshot.js';
import type { Destination } from '../tiers/locations.js';
import type { Compactor } from './compactor.js';
import { holdsTombstoned } from './tombstones.js';

/** With no destination, the bucket stays in its tier, and its files there are written again. */
export async function moveBucket(compactor: Compactor, stored: StoredBucket, to?: Destination): Promise<void> {
  // An archive has no index to copy. And a store that attaches or unpacks a bucket does not get its tombstones.
  const mustRewrite = to !== undefined && (to.state === 'warm' || (await holdsTombstoned(compactor, stored)));
  if (mustRewrite || !(await compactor.placement.move?.(stored, to))) await compactor.rewrite([stored], { to });
}

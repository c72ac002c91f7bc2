/** Says which events of a bucket a search must skip: those with a tombstone, and those that a follower has seen. */

import type { EventId } from '../../event/events.js';
import { IdSet } from '../../event/id-set.js';
import type { StoredBucket } from './snapshot.js';

const tombstoneSets = new WeakMap<readonly EventId[], IdSet>();

export function isHidden({ tombstones, seen }: StoredBucket, writer: number, sequence: number): boolean {
  if (sequence <= (seen?.sequences.get(writer) ?? -1)) return true;
  if (tombstones.length === 0) return false;
  if (!tombstoneSets.has(tombstones)) tombstoneSets.set(tombstones, new IdSet(tombstones));
  return (tombstoneSets.get(tombstones) as IdSet).has(writer, sequence);
}

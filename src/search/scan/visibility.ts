/** Which events a search may see: those that are within its time range, and are not hidden. */

import type { Bounds } from '../../event/bounds.js';
import type { Events } from '../../event/events.js';
import type { TimeRange } from '../../spl/context.js';
import { isHidden } from '../../store/catalog/hidden-events.js';
import type { StoredBucket } from '../../store/catalog/snapshot.js';

export type VisibilityTest = (events: Events, i: number) => boolean;

/** Undefined if the search may see all the events of a slice with these bounds. */
export function visibilityTest(
  stored: StoredBucket,
  { earliest, latest }: TimeRange,
  slice: Bounds,
): VisibilityTest | undefined {
  const hidesSome = stored.tombstones.length > 0 || stored.seen !== undefined;
  if (!hidesSome && slice.earliest >= earliest && slice.latest < latest) return undefined;
  return (events, i) => {
    const time = events.times[i];
    if (stored.seen && events.indexTimes[i] < stored.seen.indexedFrom) return false;
    return (
      time >= earliest && time < latest && !(hidesSome && isHidden(stored, events.writers[i], events.sequences[i]))
    );
  };
}

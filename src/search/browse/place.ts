/** The order of the places that pages start from. */

import type { Paging, Place } from './backend.js';

export function compareRowPlaces(a: Place, b: Place): number {
  const differing = a.findIndex((part, i) => part !== b[i]);
  return differing < 0 ? 0 : a[differing] - b[differing];
}

export function isBeyond(place: Place, { after, direction }: Omit<Paging, 'limit'>): boolean {
  return !after || compareRowPlaces(place, after) * direction > 0;
}

/** A page that goes on from here starts with the row at the place. */
export function justBefore(place: Place): Place {
  return place.with(-1, place[place.length - 1] - 1);
}

/** Before every event of that time, or of that line. */
export function startOf(first: number): Place {
  return [first, -1, 0, 0];
}

/** Compares and makes the sort keys of rows, by which the UI pages through results. */

import type { Paging, RowPosition } from './requests.js';

export function comparePositions(a: RowPosition, b: RowPosition): number {
  const differing = a.findIndex((part, i) => part !== b[i]);
  return differing < 0 ? 0 : a[differing] - b[differing];
}

export function isBeyond(place: RowPosition, { after, direction }: Omit<Paging, 'limit'>): boolean {
  return !after || comparePositions(place, after) * direction > 0;
}

/** The key just before a row's, so that a page after it starts with that row. */
export function justBefore(place: RowPosition): RowPosition {
  return place.with(-1, place[place.length - 1] - 1);
}

/** A key that sorts before every event with this time, or this line number. */
export function startOf(first: number): RowPosition {
  return [first, -1, 0, 0];
}

/** The order of results: by time, then by id, so that equal times keep the order in which they were read. */

import type { Bounds } from '../../event/bounds.js';
import type { Events } from '../../event/events.js';

/** 1 for oldest first, -1 for newest first. */
export type Direction = 1 | -1;

/** A place in the order, each part multiplied by the direction, so that the smaller always comes first. */
export interface Place {
  time: number;
  writer: number;
  sequence: number;
}

export function comparePlaces(a: Place, b: Place): number {
  return a.time - b.time || a.writer - b.writer || a.sequence - b.sequence;
}

export function moveToEvent(place: Place, events: Events, i: number, direction: Direction): void {
  place.time = events.times[i] * direction;
  place.writer = events.writers[i] * direction;
  place.sequence = events.sequences[i] * direction;
}

/** No event within the span comes before this place. */
export function firstPlaceOf(span: Bounds, direction: Direction): Place {
  return direction === 1
    ? { time: span.earliest, writer: span.minWriter, sequence: span.minSequence }
    : { time: -span.latest, writer: -span.maxWriter, sequence: -span.maxSequence };
}

/** The numbers of the events, in order. Rows made from one event keep theirs. */
export function sortedNumbers({ count, times, writers, sequences }: Events, direction: Direction): Uint32Array {
  const compare = (a: number, b: number): number =>
    (times[a] - times[b] || writers[a] - writers[b] || sequences[a] - sequences[b]) * direction || a - b;
  const numbers = new Uint32Array(count);
  let isSorted = true;
  for (let i = 0; i < count; i++) {
    numbers[i] = direction === 1 ? i : count - 1 - i;
    isSorted &&= i === 0 || compare(numbers[i - 1], numbers[i]) < 0;
  }
  // An array's sort takes runs that are already in order in one pass. A typed array's does not.
  return isSorted ? numbers : Uint32Array.from(Array.from(numbers).sort(compare));
}

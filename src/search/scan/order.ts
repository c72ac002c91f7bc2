/** The order of results: by time, then by id, so that equal times keep the order in which they were read. */

import type { Bounds } from '../../event/bounds.js';
import type { Events } from '../../event/events.js';

/** 1 for oldest first, -1 for newest first. */
export type Direction = 1 | -1;

/** Each part is multiplied by the direction, so that the smaller key always comes first. */
export interface SortKey {
  time: number;
  writer: number;
  sequence: number;
}

export function compareKeys(a: SortKey, b: SortKey): number {
  return a.time - b.time || a.writer - b.writer || a.sequence - b.sequence;
}

export function moveToEvent(key: SortKey, events: Events, i: number, direction: Direction): void {
  key.time = events.times[i] * direction;
  key.writer = events.writers[i] * direction;
  key.sequence = events.sequences[i] * direction;
}

/** A lower bound on the keys of the events within these bounds. */
export function firstKeyOf(bounds: Bounds, direction: Direction): SortKey {
  return direction === 1
    ? { time: bounds.earliest, writer: bounds.minWriter, sequence: bounds.minSequence }
    : { time: -bounds.latest, writer: -bounds.maxWriter, sequence: -bounds.maxSequence };
}

/** Sorts the events' numbers, or those of `rising`. Several rows made from one event stay in their own order. */
export function sortedNumbers(events: Events, direction: Direction, rising?: Uint32Array): Uint32Array {
  const { times, writers, sequences } = events;
  const compare = (a: number, b: number): number =>
    (times[a] - times[b] || writers[a] - writers[b] || sequences[a] - sequences[b]) * direction || a - b;
  const count = rising?.length ?? events.count;
  const numbers = new Uint32Array(count);
  let isSorted = true;
  for (let i = 0; i < count; i++) {
    const position = direction === 1 ? i : count - 1 - i;
    numbers[i] = rising ? rising[position] : position;
    isSorted &&= i === 0 || compare(numbers[i - 1], numbers[i]) < 0;
  }
  // A plain array is used because its sort is linear on sorted runs, and a typed array's is not.
  return isSorted ? numbers : Uint32Array.from(Array.from(numbers).sort(compare));
}

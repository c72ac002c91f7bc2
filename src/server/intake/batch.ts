/** Events as the listeners hand them on. */

import type { Stream } from '../../event/events.js';
import type { IdempotencyKey } from '../../wire/hec.js';

/** Events for one index, as plain data. All of it is kept, or none. */
export interface Batch {
  readonly index: string;
  readonly text: Uint8Array;
  /** A row of `ARRIVAL` for each. */
  readonly events: Float64Array;
  readonly textBytes: number;
  readonly streams: readonly Stream[];
  /** About how much memory it takes. */
  readonly bytes: number;
  /** A batch is dropped as a repeat unless its number is above the last of its sender. */
  readonly receipt?: IdempotencyKey;
}

/** Where each of an event's numbers is in its row. */
export const ARRIVAL = {
  /** Within the batch's text. */
  start: 0,
  end: 1,
  /** Microseconds. */
  time: 2,
  zone: 3,
  /** Used only if its stream has a source id. If that is empty, the intake gives both. */
  line: 4,
  /** Its place in the batch's streams. */
  stream: 5,
} as const;
export const ARRIVAL_WIDTH = 6;

export function eventCount({ events }: Batch): number {
  return events.length / ARRIVAL_WIDTH;
}

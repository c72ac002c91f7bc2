/** The form in which every protocol hands its events to the intake. */

import type { Stream } from '../../event/events.js';
import type { IdempotencyKey } from '../../wire/hec.js';

/** Events for one index, as plain data. A batch is stored whole or not at all. */
export interface Batch {
  readonly index: string;
  readonly text: Uint8Array;
  /** One row of numbers for each event, laid out as `EVENT_ROW` says. */
  readonly events: Float64Array;
  readonly textBytes: number;
  readonly streams: readonly Stream[];
  /** The batch's approximate size in memory. */
  readonly bytes: number;
  /** The idempotency key, under its name in NATS. A batch is a duplicate unless its number is its sender's highest. */
  readonly receipt?: IdempotencyKey;
}

/** The position of each number in an event's row. */
export const EVENT_ROW = {
  /** The event's byte range in the batch's text. */
  start: 0,
  end: 1,
  /** Microseconds since 1970. */
  time: 2,
  zone: 3,
  /** The event's line number. The intake assigns one instead if the stream has no source id. */
  line: 4,
  /** The position of the event's stream in `streams`. */
  stream: 5,
} as const;
export const EVENT_ROW_WIDTH = 6;

export function eventCount({ events }: Batch): number {
  return events.length / EVENT_ROW_WIDTH;
}

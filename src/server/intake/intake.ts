/** All that the listeners ask of whatever keeps their events. */

import type { Stream } from '../../events/events.js';

export interface Intake {
  /** Resolves once the batch is durable. If it rejects, the sender must be told to send it again. */
  accept(batch: Batch): Promise<void>;
  /** Whether events for an index of this valid name can be taken. */
  hasRoomFor(index: string): boolean;
  /** Why batches are being refused, if they are. */
  readonly trouble: string | undefined;
  readonly queuedBytes: number;
  /** Waits for what has been accepted. */
  close(): Promise<void>;
}

/** Events for one index, as plain data. All of it is kept, or none. */
export interface Batch {
  readonly index: string;
  readonly text: Uint8Array;
  readonly events: readonly Arrival[];
  readonly streams: readonly Stream[];
  /** About how much memory it takes. */
  readonly bytes: number;
  /** A batch is dropped as a repeat unless its number is above the last of its sender. */
  readonly receipt?: Receipt;
}

export interface Arrival {
  /** Within the batch's text. */
  readonly start: number;
  readonly end: number;
  /** Microseconds. */
  readonly time: number;
  readonly zone: number;
  /** Used only if its stream has a source id. If that is empty, the intake gives both. */
  readonly line: number;
  /** Its place in the batch's streams. */
  readonly stream: number;
}

export interface Receipt {
  readonly sender: string;
  readonly number: number;
}

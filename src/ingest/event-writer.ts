/** Where the readers put events and their checkpoints: an index's `IndexWriter`, or a forwarder's `Outbox`. */

import type { EventId, Stream } from '../event/events.js';
import type { CatalogView } from '../store/catalog/catalog.js';

export interface EventWriter {
  readonly catalog: Pick<CatalogView, 'index' | 'checkpoints'>;
  /** With a sequence number, this makes an event's id. */
  readonly writerId: number;
  readonly nextSequence: number;
  /** How many more bytes the writer takes before it must be rolled. */
  readonly capacity: number;
  readonly bucketsWritten?: number;
  /** Says how many bytes of input are about to come. */
  expect?(bytes: number): void;
  /** `begin` and `end` enclose a run of `add`, during which the bytes must not change. */
  begin?(): void;
  add(bytes: Uint8Array, start: number, end: number, time: number, zone: number, line: number, stream: Stream): void;
  end?(): void;
  /** Tombstones an event. Absent if an event cannot be taken back once it has been added. */
  tombstone?(id: EventId): void;
  setCheckpoint(key: string, value: object | null): void;
  /** `flush` makes what was added durable, `roll` starts a new bucket or batch, and `finish` waits for every commit. */
  flush(): Promise<void>;
  roll(): Promise<void>;
  finish(): Promise<void>;
  release(): Promise<void>;
}

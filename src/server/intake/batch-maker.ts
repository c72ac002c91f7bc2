/** Collects the events of one request, or of one read from a socket, into a batch for each index. */

import { ByteWriter, LINE_FEED } from '../../base/bytes.js';
import { formatBytes, formatCount } from '../../base/text.js';
import type { Stream } from '../../event/events.js';
import { HttpError } from '../http-error.js';
import {
  MAX_BODY_BYTES,
  MAX_EVENT_FIELDS,
  MAX_POSTED_EVENT_BYTES,
  MAX_REQUEST_EVENTS,
  MAX_REQUEST_FIELDS,
  MAX_REQUEST_STREAMS,
} from '../limits.js';
import type { Batch } from './batch.js';
import { mapKey } from './map-key.js';
import { splitLongEvent } from './sanitize.js';

/** The approximate memory that an event, an indexed field and a stream take, not counting their text. */
const EVENT_BYTES = 100;
const FIELD_BYTES = 50;
export const STREAM_BYTES = 1000;
/** A name that a request gives once is repeated in each of its streams, so the body's limit does not bound names. */
export const MAX_NAME_BYTES = 2 * MAX_BODY_BYTES;
const MAX_SPLIT_EVENTS = 16;

interface PendingBatch {
  readonly events: number[];
  readonly streams: Stream[];
  textBytes: number;
  bytes: number;
}

/** Where events are added: one stream in the batch of one index. */
export interface Destination {
  readonly batch: PendingBatch;
  readonly stream: number;
}

export class BatchMaker {
  /** The text of all the batches. Append an event's bytes to it, and then call `add`. */
  readonly text: ByteWriter;
  count = 0;
  private readonly pending = new Map<string, PendingBatch>();
  private readonly destinations = new Map<string, Destination>();
  private nameBytes = 0;
  private fields = 0;

  constructor(expectedBytes?: number) {
    this.text = new ByteWriter(expectedBytes);
  }

  /** Whether adding one more event, which may be split if it is long, might exceed a limit. */
  get isFull(): boolean {
    return (
      this.count >= MAX_REQUEST_EVENTS - MAX_SPLIT_EVENTS ||
      this.destinations.size >= MAX_REQUEST_STREAMS ||
      this.fields >= MAX_REQUEST_FIELDS - MAX_EVENT_FIELDS
    );
  }

  destination(index: string, stream: Stream): Destination {
    const names = index + JSON.stringify(stream);
    const key = mapKey(names);
    const known = this.destinations.get(key);
    if (known) return known;
    const batch = this.pending.get(index) ?? { events: [], streams: [], textBytes: 0, bytes: 0 };
    const destination = { batch, stream: batch.streams.push(stream) - 1 };
    this.pending.set(index, batch);
    this.destinations.set(key, destination);
    const fields = stream.fields?.length ?? 0;
    batch.bytes += names.length + STREAM_BYTES + fields * FIELD_BYTES;
    this.fields += fields;
    if (this.fields > MAX_REQUEST_FIELDS) throwTooLarge(`more than ${formatCount(MAX_REQUEST_FIELDS)} indexed fields`);
    this.nameBytes += names.length;
    if (this.nameBytes > MAX_NAME_BYTES)
      throwTooLarge(`names and fields that come to over ${formatBytes(MAX_NAME_BYTES)}`);
    if (this.destinations.size > MAX_REQUEST_STREAMS)
      throwTooLarge(`more than ${formatCount(MAX_REQUEST_STREAMS)} different mixes of host, source and indexed fields`);
    return destination;
  }

  /** Adds the event whose bytes run from `start` to the end of `text`. */
  add({ batch, stream }: Destination, start: number, time: number, zone: number, line: number): void {
    if (++this.count > MAX_REQUEST_EVENTS) throwTooLarge(`more than ${formatCount(MAX_REQUEST_EVENTS)} events`);
    const end = this.text.length;
    // With line feeds between the events, the writer can copy a run of them in one call.
    this.text.u8(LINE_FEED);
    batch.events.push(start, end, time, zone, line, stream);
    batch.textBytes += end - start;
    batch.bytes += end - start + EVENT_BYTES;
  }

  /** Like `add`, but splits an event that is too long. Returns whether it did. */
  addSplitting(destination: Destination, start: number, time: number, zone: number, line: number): boolean {
    if (this.text.length - start <= MAX_POSTED_EVENT_BYTES) {
      this.add(destination, start, time, zone, line);
      return false;
    }
    const text = Buffer.from(this.text.view().subarray(start));
    this.text.length = start;
    for (const part of splitLongEvent(text)) this.addCopy(destination, part, time, zone, line);
    return true;
  }

  addCopy(destination: Destination, bytes: Uint8Array, time: number, zone: number, line = 0): void {
    const start = this.text.length;
    this.text.append(bytes);
    this.add(destination, start, time, zone, line);
  }

  batches(): Batch[] {
    const text = this.text.view();
    return [...this.pending]
      .filter(([, { events }]) => events.length > 0)
      .map(([index, batch]) => ({ index, text, ...batch, events: new Float64Array(batch.events) }));
  }
}

export function throwTooLarge(what: string): never {
  throw new HttpError(413, `The request has ${what}.`, 'Send smaller batches.');
}

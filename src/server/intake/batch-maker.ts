/** Gathers the events of one request, or of one read from a socket, into a batch for each index. */

import { ByteWriter, LINE_FEED } from '../../base/bytes.js';
import { formatBytes, formatCount } from '../../base/text.js';
import type { Stream } from '../../event/events.js';
import { HttpError } from '../http-error.js';
import { MAX_BODY_BYTES, MAX_REQUEST_EVENTS, MAX_REQUEST_STREAMS } from '../limits.js';
import type { Batch } from './batch.js';

/** Roughly what each takes in memory, besides its text. */
const EVENT_BYTES = 100;
export const STREAM_BYTES = 1000;
/** Names that are given once for a request are repeated in each of its streams. */
const MAX_NAME_BYTES = 2 * MAX_BODY_BYTES;
/** How many events the longest can be split into. */
const MAX_PIECES = 16;

interface Part {
  readonly events: number[];
  readonly streams: Stream[];
  textBytes: number;
  bytes: number;
}

/** A stream of one index. */
export interface Destination {
  readonly part: Part;
  readonly stream: number;
}

export class BatchMaker {
  /** An event's bytes are put here, and then `add` is called. */
  readonly text: ByteWriter;
  count = 0;
  private readonly parts = new Map<string, Part>();
  private readonly destinations = new Map<string, Destination>();
  private nameBytes = 0;

  constructor(expectedBytes?: number) {
    this.text = new ByteWriter(expectedBytes);
  }

  /** Whether one more event might pass a limit. */
  get isFull(): boolean {
    return this.count >= MAX_REQUEST_EVENTS - MAX_PIECES || this.destinations.size >= MAX_REQUEST_STREAMS;
  }

  destination(index: string, stream: Stream): Destination {
    const key = index + JSON.stringify(stream);
    const known = this.destinations.get(key);
    if (known) return known;
    const part = this.parts.get(index) ?? { events: [], streams: [], textBytes: 0, bytes: 0 };
    const destination = { part, stream: part.streams.push(stream) - 1 };
    this.parts.set(index, part);
    this.destinations.set(key, destination);
    part.bytes += key.length + STREAM_BYTES;
    this.nameBytes += key.length;
    if (this.nameBytes > MAX_NAME_BYTES) tooMuch(`names and fields that come to over ${formatBytes(MAX_NAME_BYTES)}`);
    if (this.destinations.size > MAX_REQUEST_STREAMS)
      tooMuch(`more than ${formatCount(MAX_REQUEST_STREAMS)} different mixes of host, source and indexed fields`);
    return destination;
  }

  /** The event is the text from `start` on. */
  add({ part, stream }: Destination, start: number, time: number, zone: number, line: number): void {
    if (++this.count > MAX_REQUEST_EVENTS) tooMuch(`more than ${formatCount(MAX_REQUEST_EVENTS)} events`);
    const end = this.text.length;
    // With line feeds between them, a run of events is copied in one call.
    this.text.u8(LINE_FEED);
    part.events.push(start, end, time, zone, line, stream);
    part.textBytes += end - start;
    part.bytes += end - start + EVENT_BYTES;
  }

  addCopy(destination: Destination, bytes: Uint8Array, time: number, zone: number, line = 0): void {
    const start = this.text.length;
    this.text.append(bytes);
    this.add(destination, start, time, zone, line);
  }

  batches(): Batch[] {
    const text = this.text.view();
    return [...this.parts]
      .filter(([, { events }]) => events.length > 0)
      .map(([index, part]) => ({ index, text, ...part, events: new Float64Array(part.events) }));
  }
}

export function tooMuch(what: string): never {
  throw new HttpError(413, `The request has ${what}.`, 'Send smaller batches.');
}

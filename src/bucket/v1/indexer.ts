/** Drives the kernel, which indexes a bucket's events with no JavaScript string or object per token. */

import { copyShared } from '../../base/bytes.js';
import { type Events, eventText, type Stream } from '../../event/events.js';
import { STREAM_FIELDS, visibleName } from '../../fields/event-fields.js';
import { decodingsOf } from '../../terms/decodings.js';
import { fieldKey, SOURCE_ID_FIELD } from '../../terms/keys.js';
import { MAX_BUILD_BYTES } from '../bucket.js';
import { noEvents } from '../event-set.js';
import { kernel } from './builder-kernel.js';
import { BLOCKS, DIRECTORY_ROW_BYTES, DIRECTORY_ROWS, FIRST_KEYS, HASHES, POSTINGS } from './layout.js';
import { eventBitsOf } from './reader-kernel.js';

/** Views of the kernel's memory, valid until it is next called. */
export interface EncodedTerms {
  readonly count: number;
  readonly blockCount: number;
  readonly directory: readonly Buffer[];
  readonly blocks: Buffer;
  readonly postings: Buffer;
  /** The low and high half of each key's hash. */
  readonly hashes: Uint32Array;
  readonly buildBytes: number;
}

/** Roughly the memory that a stream's term, and each run of its events, takes until the bucket is finished. */
const STREAM_TERM_BYTES = 300;
const RUN_BYTES = 20;
const TERMS_PER_CALL = 4096;

interface StreamTerm {
  readonly key: Buffer;
  /** Each run's first event, and the event after its last. */
  readonly runs: number[];
}

/** Collects the terms of one bucket. A thread has one kernel, so it must finish with one indexer before the next. */
export class Indexer {
  private readonly streamTerms = new Map<string, StreamTerm>();
  private readonly termsOfStream: StreamTerm[][] = [];
  private streamTermBytes = 0;
  /** The first event that has not been added. */
  private next: number;

  /** The bucket starts with event `first`. */
  constructor(
    private readonly events: Events,
    private readonly first: number,
  ) {
    this.next = first;
    kernel.exports.reset(Math.min((events.offsets[events.count] - events.offsets[first]) * 2, MAX_BUILD_BYTES));
  }

  get isFull(): boolean {
    return this.usedBytes >= MAX_BUILD_BYTES;
  }

  private get usedBytes(): number {
    return kernel.exports.usedBytes() + this.streamTermBytes;
  }

  /** Adds the events up to `to`. Adding one slice at a time keeps the text in the processor's cache. */
  addUpTo(to: number): void {
    const { events } = this;
    const { exports } = kernel;
    this.addStreams(this.next, to);
    const offsets = events.offsets.subarray(this.next, to + 1);
    const textAt = exports.textBuffer(events.offsets[to] - offsets[0]);
    const offsetsAt = exports.offsetBuffer(offsets.length);
    copyShared(events.text.subarray(offsets[0], events.offsets[to]), kernel.memory, textAt);
    new Uint32Array(kernel.memory.buffer, offsetsAt).set(offsets);
    while (this.next < to) {
      const added = exports.addEvents(to - this.next);
      this.next += Math.abs(added);
      for (const stage of added < 0 ? decodingsOf(eventText(events, this.next - 1)) : []) {
        const at = exports.scratchBuffer(stage.length * 3);
        exports.addDecoding(kernel.memory.write(stage, at));
      }
    }
  }

  finish(): EncodedTerms {
    const { exports } = kernel;
    const buildBytes = this.usedBytes;
    for (const term of this.streamTerms.values()) addStreamTerm(term);
    exports.sortTerms(eventBitsOf(noEvents(this.next - this.first)));
    while (exports.writeTerms(TERMS_PER_CALL));
    const [rows, firstKeys, blocks, postings, hashes] = [DIRECTORY_ROWS, FIRST_KEYS, BLOCKS, POSTINGS, HASHES].map(
      (section) => Buffer.from(kernel.memory.buffer, exports.sectionAt(section), exports.sectionBytes(section)),
    );
    return {
      count: hashes.length / 8,
      blockCount: rows.length / DIRECTORY_ROW_BYTES - 1,
      directory: [rows, firstKeys],
      blocks,
      postings,
      hashes: new Uint32Array(hashes.buffer, hashes.byteOffset, hashes.length / 4),
      buildBytes,
    };
  }

  private addStreams(from: number, to: number): void {
    const { streamNumbers, streams } = this.events;
    for (let start = from, end = from + 1; start < to; start = end++) {
      const number = streamNumbers[start];
      while (end < to && streamNumbers[end] === number) end++;
      this.termsOfStream[number] ??= [...new Set(streamKeys(streams[number]).map((key) => this.streamTerm(key)))];
      for (const { runs } of this.termsOfStream[number]) {
        if (runs.length > 0 && runs[runs.length - 1] === start - this.first) {
          runs[runs.length - 1] = end - this.first;
        } else {
          runs.push(start - this.first, end - this.first);
          this.streamTermBytes += RUN_BYTES;
        }
        this.streamTermBytes += (end - start) * 4;
      }
    }
  }

  private streamTerm(key: Buffer): StreamTerm {
    const name = key.toString('latin1');
    let term = this.streamTerms.get(name);
    if (!term) {
      term = { key, runs: [] };
      this.streamTerms.set(name, term);
      this.streamTermBytes += STREAM_TERM_BYTES + key.length * 3;
    }
    return term;
  }
}

function addStreamTerm({ key, runs }: StreamTerm): void {
  const { exports } = kernel;
  const keyAt = exports.scratchBuffer(key.length);
  kernel.memory.set(key, keyAt);
  const count = runs.reduce((sum, edge, i) => sum + (i % 2 === 0 ? -edge : edge), 0);
  const eventsAt = exports.addKey(key.length, count);
  const events = new Uint32Array(kernel.memory.buffer, eventsAt, count);
  for (let i = 0, at = 0; i < runs.length; i += 2) {
    at = countUp(events, at, runs[i], runs[i + 1]);
  }
}

function countUp(events: Uint32Array, at: number, from: number, to: number): number {
  for (let i = 0; i < to - from; i++) events[at + i] = from + i;
  return at + to - from;
}

function streamKeys(stream: Stream): Buffer[] {
  return [
    fieldKey(SOURCE_ID_FIELD, stream.sourceId),
    ...STREAM_FIELDS.map((name) => fieldKey(name, stream[name])),
    // `visibleName` keeps an indexed field called "host" from being taken for the default field.
    ...(stream.fields ?? []).map(([name, value]) => fieldKey(visibleName(name), value)),
  ];
}

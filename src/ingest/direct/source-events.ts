/** Reads the events of one source that a request may want. */

import { ByteWriter } from '../../base/bytes.js';
import type { Events } from '../../event/events.js';
import { mayMakeWords } from '../../formats/detect.js';
import { sourcetypeOf } from '../../formats/readers.js';
import { zoneNamed } from '../../time/zone.js';
import { binaryReason } from '../decode/binary.js';
import { CHUNK_BYTES, type OpenFile, readAt, readRange, type SourceBytes } from '../decode/source-bytes.js';
import { NOT_UTF8, Utf8Check } from '../decode/utf8-check.js';
import { SAMPLE_BYTES } from '../read/source-reader.js';
import { detectSource, type OpenSource, whyBinary } from '../read/sources-in-file.js';
import { streamOf } from '../read/stream.js';
import type { Settings } from '../settings.js';
import { EventCollector } from './event-collector.js';
import type { Sieve } from './sieve.js';
import type { FileVerdicts } from './sieve-job.js';
import { SkippingParser, type Stretch } from './skipping-parser.js';
import { HIT } from './verdicts.js';

export interface SourceRequest {
  readonly source: OpenSource;
  readonly id: string;
  /** The number that orders the source's events among others of the same time. */
  writer(): number;
  readonly settings: Settings;
  readonly sieve: Sieve | undefined;
  /** Present if the source is this file byte for byte, and the file has been sieved. */
  readonly sieved?: FileVerdicts & { readonly file: OpenFile };
  /** The lines that are wanted, where the sieve only counts lines. */
  readonly lines?: readonly number[];
  readonly margin: number;
  readonly counts: { sources: number; bytes: number; parsedBytes: number };
  notify(message: string): void;
}

const TOP_BYTES = 32 * 1024;
/** A stream is sieved this much at a time. */
const WINDOW_BYTES = 4 * CHUNK_BYTES;

export async function* eventsOf(request: SourceRequest): AsyncGenerator<Events | undefined> {
  const { source, id, settings, sieved, counts, notify } = request;
  const { name, modified, bytes } = source;
  const markLines = lineMarker(request.lines);
  const verdicts = sieved && markLines(sieved.verdicts);
  const hasNoHit = sieved !== undefined && !sieved.hasHit && !request.lines;
  // Most files are passed over, and the top of one is nearly always enough to know that it may be.
  const top = hasNoHit ? await bytes.read(TOP_BYTES) : undefined;
  const head =
    top && !binaryReason(top) && !mayMakeWords(name, top, false) ? top : await readRange(bytes, 0, SAMPLE_BYTES);
  if (head.length === 0) return;
  const reason = head === top ? undefined : await whyBinary(bytes, head);
  if (reason) return notify(reason);
  if (settings.encoding === undefined && !new Utf8Check().accepts(head)) notify(NOT_UTF8.preview);
  counts.sources++;
  counts.bytes += sieved?.file.size ?? 0;
  if (hasNoHit && (head === top || !mayMakeWords(name, head, true))) return;

  const { state, guesses } = await detectSource(source, head, settings);
  guesses.forEach(notify);
  const sourcetype = settings.sourcetype ?? sourcetypeOf(state);
  const events = new EventCollector(request.writer(), (labels) => streamOf(id, name, settings, sourcetype, labels));
  const parser = new SkippingParser(state, { zone: zoneNamed(settings.tz), modified, notify }, events, request.margin);
  const { parsedBytes } = counts;
  function* parsed(stretch: Stretch): Generator<Events | undefined> {
    for (const _ of parser.read(stretch)) {
      counts.parsedBytes = parsedBytes + parser.parsedBytes;
      yield events.take();
    }
  }
  if (sieved) {
    const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, sieved.file.size));
    const read = (from: number, to: number): Buffer => readAt(sieved.file, from, buffer.subarray(0, to - from));
    return yield* parsed({ size: sieved.file.size, verdicts, isLast: true, read });
  }
  for await (const { window, isLast } of windowsOf(bytes)) {
    counts.bytes += window.length;
    const verdicts = request.sieve && markLines(request.sieve.ofBytes(window));
    yield* parsed({ size: window.length, verdicts, isLast, read: (from, to) => window.subarray(from, to) });
  }
}

async function* windowsOf(bytes: SourceBytes): AsyncGenerator<{ window: Buffer; isLast: boolean }> {
  const window = new ByteWriter();
  await bytes.seek(0);
  bytes.goForward();
  for (let chunk = await bytes.read(CHUNK_BYTES); chunk.length > 0; chunk = await bytes.read(CHUNK_BYTES)) {
    window.append(chunk);
    if (window.length < WINDOW_BYTES) continue;
    yield { window: window.view(), isLast: false };
    window.length = 0;
  }
  yield { window: window.view(), isLast: true };
}

/** Makes a function that is given a source's verdicts in turn, and makes a hit of each block that has a wanted line. */
function lineMarker(lines: readonly number[] | undefined): (verdicts: Uint16Array) => Uint16Array {
  if (!lines) return (verdicts) => verdicts;
  let line = 1;
  let next = 0;
  return (verdicts) =>
    verdicts.map((lineFeeds) => {
      while (lines[next] < line) next++;
      line += lineFeeds;
      return lines[next] <= line ? lineFeeds | HIT : lineFeeds;
    });
}

/** Encodes one block, and posts its terms. The kernel does all that is done for each event or value. */

import { type ByteWriter, copyShared } from '../../base/bytes.js';
import type { Bounds } from '../../event/bounds.js';
import { type Events, eventText, type Stream } from '../../event/events.js';
import { STREAM_FIELDS, visibleName } from '../../fields/event-fields.js';
import { decodingsOf } from '../../terms/decodings.js';
import { fieldKey, SOURCE_ID_FIELD } from '../../terms/keys.js';
import { markersOfTime } from '../../terms/time-terms.js';
import { MICROS_PER_SECOND, SHORT_MONTH_NAMES, wallClock } from '../../time/calendar.js';
import { encodeStreams, renumberStreams } from '../common/stream-table.js';
import { NUMBERS } from './block-head.js';
import { lastWithin } from './block-plan.js';
import { addKey, kernel, section } from './builder-kernel.js';
import { MAX_COLUMNS, MAX_ROWS, MICRO_DIGITS, PAGE_BYTES, TEXT_COLUMN, TIME_COLUMN } from './codes.js';
import { HeadWriter } from './head-writer.js';
import { fractionDigits, maskedTime, PATTERN_BYTES } from './time-pattern.js';

const ROWS_PER_CALL = 2048;
const NOTHING = new Uint8Array();
/** The delimiters that `splitTable` can take. Any other might be part of a word, an address or a quoted cell. */
const DELIMITER = /^[\t ,;:|^~]$/;
const DAY_SECONDS = 86_400;

const head = new HeadWriter();
const streamNumbers = new Float64Array(MAX_ROWS);

/** Appends `events[from..to)` to a journal as one block, and returns its number of units. */
export function writeBlock(journal: ByteWriter, events: Events, from: number, to: number, bounds: Bounds): number {
  const { exports } = kernel;
  const streams = renumberStreams(events, from, to, streamNumbers);
  const columnCount = split(events, from, to, streams);
  exports.indexSkeletons();
  postStreams(streams, to - from);

  head.number(to - from);
  head.number(events.offsets[to] - events.offsets[from]);
  head.number(exports.skeletonCount.value);
  head.inside(section('skeletons'));
  head.text(encodeStreams(streams));
  for (const name of NUMBERS) {
    if (name === 'skeletons') writeSkeletonIds();
    else
      writeNumbers(name === 'streamNumbers' ? streamNumbers.subarray(0, to - from) : events[name].subarray(from, to));
  }
  head.number(columnCount);
  let units = 2;
  for (let column = 0; column < columnCount; column++)
    units += exports.timePattern(column) === 0 ? writeValues(column) : writeTimes(column, bounds);
  head.finish(journal);

  exports.countSharedTerms();
  postDecodings(events, from);
  exports.endBlock();
  return units;
}

function copyIn({ buffer, byteOffset, byteLength }: ArrayBufferView, at: number): void {
  copyShared(new Uint8Array(buffer, byteOffset, byteLength), kernel.memory, at);
}

/** Returns the number of columns. */
function split(events: Events, from: number, to: number, streams: readonly Stream[]): number {
  const { exports } = kernel;
  const text = events.text.subarray(events.offsets[from], events.offsets[to]);
  copyIn(text, exports.textBuffer(text.length));
  copyIn(events.offsets.subarray(from, to + 1), exports.OFFSETS.value);
  copyIn(events.times.subarray(from, to), exports.TIMES.value);
  copyIn(events.zones.subarray(from, to), exports.ZONES.value);
  const delimiters = streams.map(({ table }) =>
    table && DELIMITER.test(table.delimiter) ? table.delimiter.charCodeAt(0) : 0,
  );
  const byRow = kernel.memory.subarray(exports.DELIMITERS.value, exports.DELIMITERS.value + to - from).fill(0);
  if (delimiters.some(Boolean))
    for (let row = 0; row < byRow.length; row++) byRow[row] = delimiters[streamNumbers[row]];
  for (let row = 0; row < to - from; row += ROWS_PER_CALL) exports.splitRows(Math.min(row + ROWS_PER_CALL, to - from));
  return exports.gatherCells();
}

function postStreams(streams: readonly Stream[], rows: number): void {
  const counts = new Uint32Array(streams.length);
  if (streams.length === 1) counts[0] = rows;
  else for (let row = 0; row < rows; row++) counts[streamNumbers[row]]++;
  for (const [i, stream] of streams.entries()) for (const key of streamKeys(stream)) addKey(key, counts[i]);
}

/** Each key comes once, so that a repeated value is not counted twice. */
function streamKeys(stream: Stream): Iterable<Buffer> {
  const keys = [
    fieldKey(SOURCE_ID_FIELD, stream.sourceId),
    ...STREAM_FIELDS.map((name) => fieldKey(name, stream[name])),
    // `visibleName` keeps an indexed field called "host" from being taken for the default field.
    ...(stream.fields ?? []).map(([name, value]) => fieldKey(visibleName(name), value)),
  ];
  return stream.fields ? new Map(keys.map((key) => [key.toString('latin1'), key])).values() : keys;
}

function writeSkeletonIds(): void {
  const hasSeveral = kernel.exports.skeletonCount.value > 1;
  if (hasSeveral) kernel.exports.writeSkeletonIds();
  head.coded(hasSeveral ? section('stream') : NOTHING);
}

function writeNumbers(values: Float64Array): void {
  copyIn(values, kernel.exports.scratchBuffer(values.byteLength));
  kernel.exports.writeScratch();
  head.coded(section('stream'));
}

/** Returns the number of pages. */
function writeValues(column: number): number {
  const { exports } = kernel;
  const cells = exports.cellCount(column);
  const values = exports.findValues(column);
  const type = exports.writeTyped(values);
  const typed = type === TEXT_COLUMN ? undefined : Buffer.from(section('stream'));
  for (const number of [type, cells, values]) head.number(number);
  const hasIds = values > 1 && values < cells;
  if (hasIds) exports.writeColumnIds(column);
  head.coded(hasIds ? section('stream') : NOTHING);
  head.coded(!typed && exports.writeLineCounts(values) ? section('stream') : NOTHING);

  const ends = typed ? [values] : pageEnds(values);
  head.number(ends.length);
  for (const [i, to] of ends.entries()) {
    const from = i === 0 ? 0 : ends[i - 1];
    head.number(to - from);
    if (typed) head.coded(typed);
    else head.text(section('valueText').subarray(valueOffsets()[from], valueOffsets()[to]));
    exports.indexValues(column, from, to);
  }
  return ends.length;
}

function valueOffsets(): Uint32Array {
  return new Uint32Array(kernel.memory.buffer, kernel.exports.VALUE_OFFSETS.value);
}

function pageEnds(values: number): number[] {
  const offsets = valueOffsets();
  const ends: number[] = [];
  for (let from = 0; from < values; ends.push(from))
    from = Math.max(lastWithin(offsets, from, values, PAGE_BYTES), from + 1);
  return ends;
}

/** A column of timestamps has one page, which holds only the digits that the events' times lack. */
function writeTimes(column: number, bounds: Bounds): number {
  const { exports } = kernel;
  const cells = exports.cellCount(column);
  const at = exports.timePattern(column);
  const pattern = Buffer.from(kernel.memory.subarray(at, at + PATTERN_BYTES));
  for (const number of [TIME_COLUMN, cells, cells]) head.number(number);
  head.inside(NOTHING);
  head.inside(pattern);
  for (const number of [1, cells]) head.number(number);
  const hasFineDigits = fractionDigits(pattern) > MICRO_DIGITS;
  if (hasFineDigits) exports.writeFineDigits(column);
  head.coded(hasFineDigits ? section('stream') : NOTHING);

  exports.indexValues(column, 0, 0);
  const texts = monthsAround(bounds).map(([year, month]) => maskedTime(pattern, year, month));
  for (const text of new Set(texts)) for (const key of markersOfTime(text)) addKey(key, 1);
  return 1;
}

/** Every year and month that a timestamp within the bounds could show, in any zone. */
function monthsAround({ earliest, latest }: Bounds): [year: number, month: string][] {
  const monthOf = (micros: number, margin: number): number => {
    const { year, month } = wallClock(Math.min(Math.max(micros / MICROS_PER_SECOND + margin, 0), 2 ** 32));
    return year * 12 + month - 1;
  };
  const first = monthOf(earliest, -DAY_SECONDS);
  return Array.from({ length: monthOf(latest, DAY_SECONDS) - first + 1 }, (_, i) => [
    Math.floor((first + i) / 12),
    SHORT_MONTH_NAMES[(first + i) % 12],
  ]);
}

function postDecodings(events: Events, from: number): void {
  const { exports } = kernel;
  exports.startUnit(MAX_COLUMNS);
  for (const row of new Uint32Array(
    kernel.memory.buffer,
    exports.HIDING_ROWS.value,
    exports.hidingCount.value,
  ).slice()) {
    exports.startDecodings(row);
    for (const decoding of decodingsOf(eventText(events, from + row))) {
      const at = exports.scratchBuffer(decoding.length * 3);
      exports.addDecoding(kernel.memory.write(decoding, at));
    }
  }
}

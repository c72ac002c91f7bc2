/** Writes the slices that `slice.ts` describes. It is a file apart, so that a search does not load the deflater. */

import { crc32 } from 'node:zlib';
import { asBuffer, ByteWriter, LINE_FEED } from '../../base/bytes.js';
import { boundsOf } from '../../event/bounds.js';
import type { Events } from '../../event/events.js';
import { deflate } from '../common/deflate.js';
import { writeColumn } from '../common/packed-column.js';
import { encodeStreams, renumberStreams } from '../common/stream-table.js';
import type { SliceInfo } from '../reader.js';
import { FINAL_BLOCK, MEMBER_START, SUBFIELD_AT, SUBFIELD_ID, TAGS, VERSION } from './slice.js';

/** A slice holds up to this much text, or one larger event. A search inflates whole slices. */
export const SLICE_BYTES = 64 * 1024;
const MAX_SUBFIELD_BYTES = 65_000;
const NO_TEXT = Buffer.alloc(0);

const table = new ByteWriter();
const column = new ByteWriter();

/** The number of the first event after the slice that starts with event `from`. */
function sliceEnd({ offsets, count }: Events, from: number, sliceBytes: number): number {
  let to = from + 1;
  while (to < count && offsets[to + 1] - offsets[from] <= sliceBytes) to++;
  return to;
}

/** Appends one slice, which starts with `events[from]`. `firstEvent` is that event's number in the bucket. */
export function appendSlice(
  journal: ByteWriter,
  events: Events,
  from: number,
  firstEvent: number,
  sliceBytes = SLICE_BYTES,
): SliceInfo {
  const to = sliceEnd(events, from, sliceBytes);
  const offset = journal.length;
  writeSlice(journal, events, from, to);
  return { offset, bytes: journal.length - offset, firstEvent, events: to - from, ...boundsOf(events, from, to) };
}

export function writeSlice(journal: ByteWriter, events: Events, from: number, to: number): void {
  const start = journal.length;
  const text = events.text.subarray(events.offsets[from], events.offsets[to]);
  const data = deflate(text);
  encodeTable(events, from, to, hasLongerEvents(text, to - from));
  for (let at = 0; at < table.length; at += MAX_SUBFIELD_BYTES) {
    const end = Math.min(at + MAX_SUBFIELD_BYTES, table.length);
    if (end === table.length) writeMember(journal, table.bytes.subarray(at, end), data, crc32(text), text.length);
    else writeMember(journal, table.bytes.subarray(at, end), NO_TEXT, 0, 0);
  }
  journal.bytes.writeUInt32LE(journal.length - start, start + 20);
  journal.bytes.writeUInt32LE(crc32(journal.bytes.subarray(start + 20, journal.length)), start + SUBFIELD_AT);
}

/** Whether any of the text's `count` events has several lines. */
function hasLongerEvents(text: Uint8Array, count: number): boolean {
  const bytes = asBuffer(text);
  let end = 0;
  for (let line = 0; line < count; line++) end = bytes.indexOf(LINE_FEED, end) + 1;
  return end < bytes.length;
}

function writeMember(out: ByteWriter, subfield: Uint8Array, data: Uint8Array, crc: number, textBytes: number): void {
  out.append(MEMBER_START);
  out.u16(subfield.length + 4);
  out.append(SUBFIELD_ID);
  out.u16(subfield.length);
  out.append(subfield);
  out.append(data);
  out.append(FINAL_BLOCK);
  out.u32(crc);
  out.u32(textBytes);
}

/** Holds the columns that must be converted before they are stored. */
let scratch = new Float64Array(1024);

function encodeTable(events: Events, from: number, to: number, hasLengths: boolean): void {
  const count = to - from;
  // The checksum and size are filled in once they are known.
  table.length = 8;
  table.u8(VERSION);
  table.varint(count);

  if (scratch.length <= count) scratch = new Float64Array(count * 2);
  if (hasLengths) {
    scratch.set(events.offsets.subarray(from, to + 1));
    addNumbers(TAGS.lengths, scratch, 0, count + 1, true);
  }
  addNumbers(TAGS.times, events.times, from, to, true);
  addNumbers(TAGS.lines, events.lines, from, to, true);
  addNumbers(TAGS.sequences, events.sequences, from, to, true);
  addNumbers(TAGS.zones, events.zones, from, to, false);
  addNumbers(TAGS.indexTimes, events.indexTimes, from, to, false);
  addNumbers(TAGS.writers, events.writers, from, to, false);

  const used = renumberStreams(events, from, to, scratch);
  addNumbers(TAGS.streamNumbers, scratch, 0, count, false);
  addColumn(TAGS.streams, encodeStreams(used));
}

function addNumbers(tag: number, values: Float64Array, from: number, to: number, steps: boolean): void {
  column.length = 0;
  writeColumn(column, values, from, to, steps);
  addColumn(tag, column.view());
}

function addColumn(tag: number, data: Uint8Array): void {
  table.u8(tag);
  table.varint(data.length);
  table.append(data);
}

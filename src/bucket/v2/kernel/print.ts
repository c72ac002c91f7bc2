/** Prints the values of columns, and rebuilds events from them. `write-values.ts` describes the types. */

import { equalTo } from '../../../terms/kernel/ascii';
import { ADDRESS_COLUMN, HEX_COLUMN, MICRO_DIGITS, NUMBER_COLUMN, PIECE_BYTES, TEXT_COLUMN } from '../codes';
import { allocate } from './arena';
import { clock, dateLength, dateOf, fraction, printDigits, setMoment } from './clock';
import { Column, columnAt, columnCount, firstPiece, isLast, rowCount, rowSkeletons } from './columns';
import { nextPiece } from './pieces';
import { hasRow } from './row-sets';

/** No value of a typed column but hex is longer than this. */
const MAX_PRINTED_BYTES: usize = 40;
const DIGITS: usize = memory.data(64, 16);

/** Gives a typed column its `text` and `offsets`. */
export function printColumn(number: u32, count: u32): void {
  const column = columnAt(number);
  const width = column.type === HEX_COLUMN ? (load<u8>(column.pattern) as usize) : MAX_PRINTED_BYTES;
  column.offsets = allocate((count + 1) << 2);
  column.text = allocate(count * (width + 1));
  store<u32>(column.offsets, 0);
  for (let value: u32 = 0, out = column.text; value < count; value++) {
    out = printValue(out, column, value);
    store<u8>(out++, 0x0a);
    store<u32>(column.offsets + (value << 2), out - column.text, 4);
  }
}

export function textOf(number: u32): usize {
  return columnAt(number).text;
}

export function offsetsOf(number: u32): usize {
  return columnAt(number).offsets;
}

/** Makes `markValues` note which of a column's values are used, and returns the address of the marks. */
export function watchColumn(number: u32, count: u32): usize {
  const column = columnAt(number);
  column.marks = allocate(count);
  memory.fill(column.marks, 0, count);
  return column.marks;
}

export function markValues(set: usize): void {
  rewind();
  for (let row = skipRows(set, 0); row < rowCount; row = skipRows(set, row + 1)) {
    for (let piece = firstPiece(load<u32>(rowSkeletons + (row << 2))); !isLast(piece); piece = nextPiece(piece)) {
      const column = columnAt(load<u16>(piece));
      const cell = column.next++;
      if (column.marks !== 0) store<u8>(column.marks + load<u32>(column.ids + (cell << 2)), 1);
    }
  }
}

/** Prints the set's rows at `text`, and each row's u32 offset at `offsets`. Any other row is left with no bytes. */
export function rebuild(set: usize, text: usize, offsets: usize): void {
  rewind();
  for (let row: u32 = 0, out = text; ; row++) {
    const wanted = skipRows(set, row);
    fillOffsets(offsets, row, wanted + 1, out - text);
    row = wanted;
    if (row === rowCount) break;
    for (let piece = firstPiece(load<u32>(rowSkeletons + (row << 2))); ; piece = nextPiece(piece)) {
      out = copy(out, piece + PIECE_BYTES, load<u16>(piece, 4));
      if (isLast(piece)) break;
      const column = columnAt(load<u16>(piece));
      out = printValue(out, column, load<u32>(column.ids + (column.next++ << 2)));
    }
    store<u8>(out++, 0x0a);
  }
}

function fillOffsets(offsets: usize, from: u32, to: u32, offset: u32): void {
  for (let row = from; row < to; row += 16) {
    for (let at: usize = 0; at < 64; at += 16) v128.store(offsets + (row << 2) + at, i32x4.splat(offset));
  }
}

/** Passes over the cells of the rows before the set's next one, and returns that row, or `rowCount`. */
function skipRows(set: usize, from: u32): u32 {
  let wanted = from;
  while (wanted < rowCount && !hasRow(set, wanted))
    wanted += load<u8>(set + (wanted >> 3)) === 0 ? 8 - (wanted & 7) : 1;
  if (wanted >= rowCount) return rowCount;
  for (let row = from; row < wanted; ) {
    const first = row;
    const skeleton = load<u32>(rowSkeletons + (row << 2));
    while (row < wanted && load<u32>(rowSkeletons + (row << 2)) === skeleton) row++;
    for (let piece = firstPiece(skeleton); !isLast(piece); piece = nextPiece(piece))
      columnAt(load<u16>(piece)).next += row - first;
  }
  return wanted;
}

function rewind(): void {
  for (let number: u32 = 0; number < columnCount; number++) columnAt(number).next = 0;
}

function copy(out: usize, from: usize, length: usize): usize {
  let at: usize = 0;
  do {
    v128.store(out + at, v128.load(from + at));
    v128.store(out + at, v128.load(from + at, 16), 16);
    at += 32;
  } while (at < length);
  return out + length;
}

function printValue(out: usize, column: Column, value: u32): usize {
  if (column.type !== TEXT_COLUMN) return printTyped(out, column, value);
  const start = load<u32>(column.offsets + (value << 2));
  return copy(out, column.text + start, load<u32>(column.offsets + (value << 2), 4) - start - 1);
}

function printTyped(out: usize, column: Column, value: u32): usize {
  if (column.type === HEX_COLUMN) return printHex(out, column, value);
  const number = load<i64>(column.numbers + (value << 3));
  if (column.type === NUMBER_COLUMN) return printDecimal(out, number, load<u8>(column.pattern));
  if (column.type === ADDRESS_COLUMN) return printAddress(out, number as u32);
  return printTime(out, column.pattern, number, column.fineDigits + (value << 3));
}

function printDecimal(start: usize, number: i64, scale: u32): usize {
  let at = DIGITS + 24;
  let rest = abs(number) as u64;
  for (let digits: u32 = 0; rest > 0 || digits <= scale; digits++) {
    if (digits === scale && scale > 0) store<u8>(--at, 0x2e);
    const tens = rest >> 32 === 0 ? (((rest as u32) / 10) as u64) : rest / 10;
    store<u8>(--at, 0x30 + ((rest - tens * 10) as u32));
    rest = tens;
  }
  if (number < 0) store<u8>(--at, 0x2d);
  return copy(start, at, DIGITS + 24 - at);
}

/** For each octet, a u32 of its digits and a dot. */
const OCTETS: usize = memory.data(256 << 2, 16);
for (let octet: u32 = 0; octet < 256; octet++) {
  store<u8>(printDigits(OCTETS + (octet << 2), octet, digitsOf(octet)), 0x2e);
}

function digitsOf(octet: u32): u32 {
  return 1 + ((octet > 9) as u32) + ((octet > 99) as u32);
}

function printAddress(start: usize, address: u32): usize {
  let out = start;
  for (let shift = 24; shift >= 0; shift -= 8) {
    const octet = (address >> shift) & 0xff;
    store<u32>(out, load<u32>(octet << 2, OCTETS));
    out += digitsOf(octet) + 1;
  }
  return out - 1;
}

/** `fineDigits` is the size of one value's digits. */
function printHex(out: usize, column: Column, value: u32): usize {
  const length = load<u8>(column.pattern) as usize;
  const afterNine = (load<u8>(column.pattern, 1) as u32) - 10;
  const digits = column.numbers + value * column.fineDigits;
  let at: usize = 0;
  for (; at + 16 <= length && i8x16.all_true(equalTo(v128.load(column.pattern + at, 2), 0xff)); at += 16) {
    const pairs = v128.load8x8_u(digits + (at >> 1));
    const nibbles = v128.and(v128.or(pairs, i16x8.shl(pairs, 4)), i8x16.splat(15));
    const first = v128.bitselect(i8x16.splat(afterNine as i8), i8x16.splat(0x30), i8x16.gt_s(nibbles, i8x16.splat(9)));
    v128.store(out + at, i8x16.add(nibbles, first));
  }
  for (let next = at as u32; at < length; at++) {
    const byte = load<u8>(column.pattern + at, 2) as u32;
    const nibble = ((load<u8>(digits + (next >> 1)) as u32) >> ((next & 1) << 2)) & 15;
    store<u8>(out + at, select<u32>(nibble + select<u32>(0x30, afterNine, nibble < 10), byte, byte === 0xff));
    next += (byte === 0xff) as u32;
  }
  return out + length;
}

/** `find-time.ts` describes the pattern. */
function printTime(start: usize, pattern: usize, wall: i64, fineDigits: usize): usize {
  setMoment(wall);
  v128.store(start, v128.load(dateOf(load<u8>(pattern))));
  let out = start + dateLength(load<u8>(pattern));
  store<u64>(out, clock);
  out += 8;
  const digits = load<u8>(pattern, 2) as u32;
  if (digits > 0) {
    const first = min<u32>(digits, MICRO_DIGITS);
    store<u8>(out, load<u8>(pattern, 1));
    out = printDigits(out + 1, fraction(first), first);
    if (digits > first) out = printDigits(out, load<u32>(fineDigits), digits - first);
  }
  store<u64>(out, load<u64>(pattern, 8));
  return out + load<u8>(pattern, 3);
}

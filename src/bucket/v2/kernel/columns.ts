/** The decoder's view of a block: its skeletons, and the columns that have been opened. */

import { equalTo } from '../../../terms/kernel/ascii';
import { END } from '../codes';
import { allocate } from './arena';
import { wallTime } from './clock';
import { nextPiece } from './pieces';

@unmanaged
export class Column {
  type!: u32;
  /** For each cell, the u32 number of its value. 0 until it is known. */
  ids!: usize;
  /** The values' text, and the u32 offset in it of each value and of the end. */
  text!: usize;
  offsets!: usize;
  /** Each value's i64, or its hex digits. */
  numbers!: usize;
  /** The start of a typed column's stream, or a timestamp's pattern. */
  pattern!: usize;
  /** Each timestamp's i64 digits after its microseconds. */
  fineDigits!: usize;
  /** For each value, a u8 that `markValues` sets. */
  marks!: usize;
  next!: u32;
}

export let rowCount: u32 = 0;
export let columnCount: u32 = 0;
/** For each row, the u32 number of its skeleton. */
export let rowSkeletons: usize = 0;
let skeletonCount: u32 = 0;
let skeletonStarts: usize = 0;
let columns: usize = 0;

export function openBlock(rows: u32, skeletons: usize, count: u32, columnsInBlock: u32): void {
  rowCount = rows;
  skeletonCount = count;
  columnCount = columnsInBlock;
  columns = allocate(columnCount << 6);
  memory.fill(columns, 0, columnCount << 6);
  skeletonStarts = allocate(count << 2);
  for (let number: u32 = 0, piece = skeletons + 1; number < count; number++) {
    store<usize>(skeletonStarts + (number << 2), piece);
    while (!isLast(piece)) piece = nextPiece(piece);
    piece = nextPiece(piece) + 1;
  }
}

export function setSkeletonIds(ids: usize): void {
  rowSkeletons = ids;
}

export function columnAt(number: u32): Column {
  return changetype<Column>(columns + (number << 6));
}

export function firstPiece(skeleton: u32): usize {
  return load<usize>(skeletonStarts + (skeleton << 2));
}

export function isLast(piece: usize): bool {
  return load<u8>(piece, 2) === END;
}

export function setIds(number: u32, ids: usize): void {
  columnAt(number).ids = ids;
}

export function setText(number: u32, text: usize, offsets: usize): void {
  columnAt(number).text = text;
  columnAt(number).offsets = offsets;
}

export function setTyped(number: u32, type: u32, pattern: usize, numbers: usize, fineDigits: usize): void {
  const column = columnAt(number);
  column.type = type;
  column.pattern = pattern;
  column.numbers = numbers;
  column.fineDigits = fineDigits;
}

/** For each row, the i32 number of its value in a column, or -1 if it has none there. */
export function rowIds(number: u32): usize {
  const has = allocate(skeletonCount);
  for (let skeleton: u32 = 0; skeleton < skeletonCount; skeleton++) {
    let piece = firstPiece(skeleton);
    while (!isLast(piece) && load<u16>(piece) !== number) piece = nextPiece(piece);
    store<u8>(has + skeleton, !isLast(piece));
  }
  const out = allocate(rowCount << 2);
  for (let at: usize = 0, id = columnAt(number).ids; at < rowCount << 2; at += 4) {
    const isThere = load<u8>(has + load<u32>(rowSkeletons + at)) as usize;
    store<i32>(out + at, select<i32>(load<i32>(id), -1, isThere));
    id += isThere << 2;
  }
  return out;
}

/** The i64 wall-clock time of each row that has an id, given every row's f64 time and zone. */
export function wallTimes(ids: usize, times: usize, zones: usize): usize {
  const start = allocate(rowCount << 3);
  for (let row: u32 = 0, out = start; row < rowCount; row++) {
    store<i64>(out, wallTime(load<f64>(times + (row << 3)), load<f64>(zones + (row << 3))));
    out += ((load<i32>(ids + (row << 2)) >= 0) as usize) << 3;
  }
  return start;
}

/**
 * Finds the values `from..to` of a page at `offset` in a column's text. `lines` has each value's inner line feeds, or
 * is 0. Returns false only if the page is all ASCII.
 */
export function findOffsets(number: u32, offset: u32, from: u32, to: u32, lines: usize): bool {
  const text = columnAt(number).text;
  const offsets = columnAt(number).offsets;
  store<u32>(offsets + (from << 2), offset);
  let value = from;
  let seen: u32 = 0;
  let bits = i8x16.splat(0);
  for (let at = offset; value < to; at += 32) {
    bits = v128.or(bits, v128.or(v128.load(text + at), v128.load(text + at, 16)));
    const low = i8x16.bitmask(equalTo(v128.load(text + at), 0x0a));
    const high = i8x16.bitmask(equalTo(v128.load(text + at, 16), 0x0a));
    for (let found = low | (high << 16); found !== 0 && value < to; found &= found - 1) {
      if (lines !== 0 && seen++ < load<u32>(lines + (value << 3))) continue;
      seen = 0;
      store<u32>(offsets + (++value << 2), at + ctz(found) + 1);
    }
  }
  return i8x16.bitmask(bits) !== 0;
}

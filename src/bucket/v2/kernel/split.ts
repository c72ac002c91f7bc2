/** Splits a block's events into skeletons and *cells*, and gathers the cells of each column. */

import { Region } from '../../../base/kernel/region';
import { ACCESS, JSON_OBJECT, PAIRS, TABLE } from '../../../event/skeleton-codes';
import { HAS_CONTROLS, HAS_ESCAPES, HAS_HIDDEN_WORDS, HAS_LINES, signsOf } from '../../../terms/kernel/escapes';
import { ESCAPED, MAX_ROWS } from '../codes';
import { wallTime } from './clock';
import { clearPatterns, findTime } from './find-time';
import { clearHoles, HOLE_BYTES, HOLES, holesEnd } from './holes';
import {
  clearSkeletons,
  columnAt,
  columnCount,
  columnLists,
  skeletonAt,
  skeletonCount,
  skeletonOf,
  wholeSkeleton,
} from './skeletons';
import { splitAccess } from './split-access';
import { splitJson } from './split-json';
import { splitPairs } from './split-pairs';
import { splitTable } from './split-table';
import { splitText } from './split-text';

/** The caller fills these for each row: a u32 offset from any origin, an f64 time and zone, and a table's delimiter or 0. */
export const OFFSETS: usize = memory.data((MAX_ROWS + 1) << 2, 16);
export const TIMES: usize = memory.data(MAX_ROWS << 3, 16);
export const ZONES: usize = memory.data(MAX_ROWS << 3, 16);
export const DELIMITERS: usize = memory.data(MAX_ROWS, 16);

/** Each row's skeleton, as u32. */
export const ROW_SKELETONS: usize = memory.data(MAX_ROWS << 2, 16);
/** The rows whose decodings may have other terms, as u32. */
export const HIDING_ROWS: usize = memory.data(MAX_ROWS << 2, 16);
export let hidingCount: u32 = 0;
export let rowCount: u32 = 0;

/** A cell is two u32: its start and its end. */
export const cells = new Region();
const cellsByRow = new Region();
const text = new Region();

/** Returns the address for the block's events, each with its line feed. */
export function textBuffer(bytes: usize): usize {
  rowCount = hidingCount = 0;
  cellsByRow.clear();
  clearSkeletons();
  clearPatterns();
  return text.clear(bytes);
}

export function rowStart(row: u32): usize {
  return text.start + load<u32>(row << 2, OFFSETS) - load<u32>(OFFSETS);
}

/** Splits the next rows, up to `end`. Short calls let V8 swap in optimised code. */
export function splitRows(end: u32): void {
  for (; rowCount < end; rowCount++) {
    const skeleton = splitRow(rowCount);
    store<u32>(rowCount << 2, skeleton, ROW_SKELETONS);
    skeletonAt(skeleton).rows++;
    let out = cellsByRow.reserve(holesEnd - HOLES);
    for (let hole = HOLES; hole < holesEnd; hole += HOLE_BYTES, out += 8) store<u64>(out, load<u64>(hole));
    cellsByRow.size = out - cellsByRow.start;
  }
}

function splitRow(row: u32): u32 {
  const start = rowStart(row);
  const end = rowStart(row + 1) - 1;
  const signs = signsOf(start, end);
  const escaped = signs & HAS_ESCAPES ? ESCAPED : 0;
  if (signs & HAS_HIDDEN_WORDS) store<u32>(hidingCount++ << 2, row, HIDING_ROWS);
  // Fields are read once the colour codes are gone, which could move any of their edges.
  if (signs & HAS_CONTROLS) return wholeSkeleton(start, end, escaped);
  findTime(start, end, wallTime(load<f64>(row << 3, TIMES), load<f64>(row << 3, ZONES)));
  return skeletonOf(start, end, findHoles(start, end, load<u8>(row, DELIMITERS), !(signs & HAS_LINES)) | escaped);
}

/** Returns the first grammar that fits. */
function findHoles(start: usize, end: usize, delimiter: u32, isOneLine: bool): u32 {
  clearHoles();
  if (delimiter !== 0 && splitTable(start, end, delimiter)) return TABLE;
  clearHoles();
  if (splitJson(start, end)) return JSON_OBJECT;
  clearHoles();
  if (isOneLine && splitPairs(start, end)) return PAIRS;
  clearHoles();
  if (isOneLine && splitAccess(start, end)) return ACCESS;
  clearHoles();
  return splitText(start, end);
}

/** Sorts the cells by column, and returns the number of columns. */
export function gatherCells(): u32 {
  for (let number: u32 = 0; number < skeletonCount; number++) {
    const skeleton = skeletonAt(number);
    for (let hole: u32 = 0; hole < skeleton.holes; hole++) {
      columnAt(load<u16>(columnLists.start + skeleton.columns + (hole << 1))).cells += skeleton.rows;
    }
  }
  for (let number: u32 = 0, first: u32 = 0; number < columnCount; first += columnAt(number++).cells) {
    columnAt(number).first = columnAt(number).next = first;
  }
  const start = cells.clear(cellsByRow.size);
  cells.size = cellsByRow.size;
  for (let row: u32 = 0, cell = cellsByRow.start; row < rowCount; row++) {
    const skeleton = skeletonAt(load<u32>(row << 2, ROW_SKELETONS));
    const list = columnLists.start + skeleton.columns;
    for (let at = list; at < list + (skeleton.holes << 1); at += 2, cell += 8) {
      store<u64>(start + (columnAt(load<u16>(at)).next++ << 3), load<u64>(cell));
    }
  }
  return columnCount;
}

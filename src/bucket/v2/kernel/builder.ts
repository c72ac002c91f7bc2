/** The exports of the module that builds buckets. This folder is AssemblyScript; `../builder-kernel.ts` loads it. */

import { Region } from '../../../base/kernel/region';
import { addKey as addKeyAt, startMuted, unmute } from '../../../terms/kernel/postings';
import { scanText } from '../../../terms/kernel/scan';
import { ids, VALUE_OFFSETS, valueText } from './dictionary';
import { blocks, directoryRows, firstKeys, hashes, postings } from './entries';
import { patternAt } from './find-time';
import { columnAt, skeletonCount, stored } from './skeletons';
import { groupOffsets, groups, riceBits, slotCount } from './slot-groups';
import {
  DELIMITERS,
  HIDING_ROWS,
  hidingCount,
  OFFSETS,
  ROW_SKELETONS,
  rowCount,
  rowStart,
  TIMES,
  ZONES,
} from './split';
import { stream, writeFloats, writeIds } from './write-numbers';

export { clearPostings, endBlock, startUnit, usedBytes } from '../../../terms/kernel/postings';
export { findValues } from './dictionary';
export { writeSlots } from './id-slots';
export { countSharedTerms, indexSkeletons, indexValues } from './index-block';
export { sortTerms, writeTerms } from './lexicon';
export { gatherCells, splitRows, textBuffer } from './split';
export { writeFineDigits, writeLineCounts, writeTyped } from './write-values';
export {
  DELIMITERS,
  HIDING_ROWS,
  hidingCount,
  OFFSETS,
  riceBits,
  skeletonCount,
  slotCount,
  TIMES,
  VALUE_OFFSETS,
  ZONES,
};

const scratch = new Region();

/** The outputs, in the order of `SECTIONS` in `../builder-kernel.ts`. */
// biome-ignore format: a table
const sections: StaticArray<Region> = [
  stream, stored, valueText, directoryRows, firstKeys, blocks, postings, groupOffsets, groups, hashes,
];

export function sectionAt(number: i32): usize {
  return sections[number].start;
}

export function sectionBytes(number: i32): usize {
  return sections[number].size;
}

/** Returns the address for the argument of `addKey`, `addDecoding` or `writeScratch`. */
export function scratchBuffer(bytes: usize): usize {
  return scratch.reserve(bytes);
}

export function addKey(length: u32, events: u32): void {
  addKeyAt(scratch.start, length, events);
}

/** Starts on a row's decodings. Only the terms that the row itself lacks are posted for them. */
export function startDecodings(row: u32): void {
  startMuted();
  scanText(rowStart(row), rowStart(row + 1) - 1);
  unmute();
}

export function addDecoding(length: usize): void {
  scanText(scratch.start, scratch.start + length);
}

/** Writes an f64 for each row as a stream of numbers. */
export function writeScratch(): void {
  writeFloats(scratch.start, rowCount);
}

export function writeSkeletonIds(): void {
  writeIds(ROW_SKELETONS, rowCount);
}

export function writeColumnIds(column: u32): void {
  writeIds(ids.start + (columnAt(column).first << 2), columnAt(column).cells);
}

export function cellCount(column: u32): u32 {
  return columnAt(column).cells;
}

/** The address of the column's time pattern, or 0 if it holds no timestamps. */
export function timePattern(column: u32): usize {
  return columnAt(column).pattern === 0 ? 0 : patternAt(columnAt(column).pattern);
}

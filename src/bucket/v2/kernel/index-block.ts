/** Posts the terms of a block, by scanning each skeleton and each of a column's values once. */

import { Region } from '../../../base/kernel/region';
import { blockTerms, nextStamp, SEVERAL, startUnit, startValue, valueTerms } from '../../../terms/kernel/postings';
import { scanText } from '../../../terms/kernel/scan';
import { termAt } from '../../../terms/kernel/table';
import { END, MAX_COLUMNS, PIECE_BYTES } from '../codes';
import { ids, valueEnd, valueStart, WEIGHTS } from './dictionary';
import { nextPiece } from './pieces';
import { columnAt, columnCount, columnLists, skeletonAt, skeletonCount, stored } from './skeletons';
import { ROW_SKELETONS, rowCount } from './split';

/** For each skeleton, then each value of the block, and then the end: the u32 offset of its list in `valueTerms`. */
const lists = new Region();

export function indexSkeletons(): void {
  lists.clear();
  store<u32>(lists.add(4), 0);
  startUnit(MAX_COLUMNS + 1);
  for (let number: u32 = 0; number < skeletonCount; number++) {
    startValue(skeletonAt(number).rows);
    for (let piece = stored.start + skeletonAt(number).offset + 1; ; piece = nextPiece(piece)) {
      scanText(piece + PIECE_BYTES, nextPiece(piece));
      if (load<u8>(piece, 2) === END) break;
    }
    store<u32>(lists.add(4), valueTerms.size);
  }
}

/** Makes a unit of some of the values that `findValues` found last. A column of timestamps has none. */
export function indexValues(number: u32, from: u32, to: u32): void {
  const column = columnAt(number);
  if (from === 0) column.firstValue = ((lists.size >> 2) as u32) - 1;
  column.values = to;
  startUnit(number);
  for (let value = from; value < to; value++) {
    startValue(load<u32>(value << 2, WEIGHTS));
    scanText(valueStart(value), valueEnd(value));
    store<u32>(lists.add(4), valueTerms.size);
  }
}

/** Counts, row by row, the events of each term that is in several columns. */
export function countSharedTerms(): void {
  for (let at = blockTerms.start; at < blockTerms.start + blockTerms.size; at += 4) {
    if (termAt(load<u32>(at)).column === SEVERAL) termAt(load<u32>(at)).count = 0;
  }
  keepSharedTerms();
  for (let number: u32 = 0; number < columnCount; number++) {
    const column = columnAt(number);
    column.next = column.first;
    column.hasSharedTerms = listAt(column.firstValue) < listAt(column.firstValue + column.values);
  }
  if (valueTerms.size === 0) return;
  for (let row: u32 = 0; row < rowCount; row++) {
    const stamp = nextStamp();
    const number = load<u32>(row << 2, ROW_SKELETONS);
    countTerms(number, stamp);
    const list = columnLists.start + skeletonAt(number).columns;
    for (let at = list, end = list + (skeletonAt(number).holes << 1); at < end; at += 2) {
      const column = columnAt(load<u16>(at));
      if (column.hasSharedTerms) countTerms(column.firstValue + load<u32>(ids.start + (column.next++ << 2)), stamp);
    }
  }
}

function listAt(value: u32): usize {
  return valueTerms.start + load<u32>(lists.start + (value << 2));
}

/** Drops every other term from the values' lists. */
function keepSharedTerms(): void {
  let out = valueTerms.start;
  let at = out;
  for (let list = lists.start + 4; list < lists.start + lists.size; list += 4) {
    for (const end = valueTerms.start + load<u32>(list); at < end; at += 4) {
      const term = load<u32>(at);
      store<u32>(out, term);
      out += ((termAt(term).column === SEVERAL) as usize) << 2;
    }
    store<u32>(list, out - valueTerms.start);
  }
  valueTerms.size = out - valueTerms.start;
}

function countTerms(value: u32, stamp: u32): void {
  for (let at = listAt(value), end = listAt(value + 1); at < end; at += 4) {
    const term = termAt(load<u32>(at));
    term.count += (term.value !== stamp) as u32;
    term.value = stamp;
  }
}

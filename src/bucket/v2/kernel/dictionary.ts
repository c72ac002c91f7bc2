/** Finds the values that a column stores: each distinct cell once, or every cell if few of them repeat. */

import { Region } from '../../../base/kernel/region';
import { firstBytes, sharedBytes } from '../../../terms/kernel/ascii';
import { MAX_ROWS } from '../codes';
import { hashBytes } from './hash-bytes';
import { columnAt } from './skeletons';
import { cells } from './split';

/** A column whose first cells are this many and nearly all distinct is not searched further for repeats. */
const TRIAL_CELLS: u32 = 2048;
const TRIAL_REPEATS: u32 = 4;

/** The number of each cell's value within its column, as u32, for the whole block. */
export const ids = new Region();
/** The present column's values, each with a line feed. */
export const valueText = new Region();
/** For each of those values, and for the end, its u32 offset in `valueText`. */
export const VALUE_OFFSETS: usize = memory.data((MAX_ROWS + 1) << 2, 16);
/** How many cells have each value, as u32. */
export const WEIGHTS: usize = memory.data(MAX_ROWS << 2, 16);

/** A slot is a u32: the top of a hash, over a value's number plus one in `ID_BITS` bits. */
const SLOTS: usize = memory.data(MAX_ROWS << 3, 16);
const ID_BITS: u32 = 17;

export function valueStart(value: u32): usize {
  return valueText.start + load<u32>(value << 2, VALUE_OFFSETS);
}

export function valueEnd(value: u32): usize {
  return valueStart(value + 1) - 1;
}

/** Returns the number of values. If it is the number of cells, each cell has its own. */
export function findValues(number: u32): u32 {
  const column = columnAt(number);
  const first = cells.start + (column.first << 3);
  const idsAt = ids.reserve(cells.size >> 1) + (column.first << 2);
  column.values = findDistinct(first, column.cells, idsAt);
  if (column.values * 5 > column.cells * 4) {
    valueText.clear();
    column.values = column.cells;
    for (let i: u32 = 0; i < column.cells; i++) {
      addValue(i, load<u32>(first + (i << 3)), load<u32>(first + (i << 3), 4));
      store<u32>(idsAt + (i << 2), i);
    }
  }
  return column.values;
}

function findDistinct(first: usize, count: u32, idsAt: usize): u32 {
  const mask: u32 = (2 << (32 - clz(count - 1))) - 1;
  memory.fill(SLOTS, 0, (mask + 1) << 2);
  valueText.clear();
  let values: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    if (i === TRIAL_CELLS && values + TRIAL_REPEATS > i) return count;
    const start = load<u32>(first + (i << 3));
    const length = load<u32>(first + (i << 3), 4) - start;
    const hash = inline.always(hashBytes(start, length));
    let id: u32 = 0;
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const entry = load<u32>(slot << 2, SLOTS);
      if (entry === 0) {
        id = values++;
        store<u32>(slot << 2, ((hash >> ID_BITS) << ID_BITS) | values, SLOTS);
        addValue(id, start, start + length);
        break;
      }
      id = (entry & ((1 << ID_BITS) - 1)) - 1;
      if ((entry ^ hash) >> ID_BITS === 0 && inline.always(isValue(id, start, length))) {
        store<u32>(id << 2, load<u32>(id << 2, WEIGHTS) + 1, WEIGHTS);
        break;
      }
    }
    store<u32>(idsAt + (i << 2), id);
  }
  return values;
}

function isValue(id: u32, start: usize, length: u32): bool {
  const known = valueStart(id);
  if (valueEnd(id) - known !== length) return false;
  if (length <= 16) return !v128.any_true(firstBytes(v128.xor(v128.load(known), v128.load(start)), length));
  return sharedBytes(known, start, length) === length;
}

function addValue(id: u32, start: usize, end: usize): void {
  const length = end - start;
  const out = valueText.add(length + 1);
  for (let at: usize = 0; at < length; at += 32) {
    v128.store(out + at, v128.load(start + at));
    v128.store(out + at, v128.load(start + at, 16), 16);
  }
  store<u8>(out + length, 0x0a);
  store<u32>(id << 2, valueText.size, VALUE_OFFSETS + 4);
  store<u32>(id << 2, 1, WEIGHTS);
}

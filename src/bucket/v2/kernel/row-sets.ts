/** Sets and groups of a block's rows. A set has a bit for each row, and *ids* have an i32, which is -1 for none. */

import { MAX_ROWS } from '../codes';
import { allocate } from './arena';
import { rowCount } from './columns';

/** The caller passes sets here, and gets them back here. */
export const SET: usize = memory.data((MAX_ROWS >> 3) + 16, 16);
/** A u8 for each id, which is 1 to pick it. The byte before them stands for -1. */
export const PICKS: usize = memory.data(MAX_ROWS + 32, 16) + 16;

/** The results of `endGroups`: each group's first row and its number of rows, as u32. */
export const FIRSTS: usize = memory.data(MAX_ROWS << 2, 16);
export const WEIGHTS: usize = memory.data(MAX_ROWS << 2, 16);

/** The rows that are being grouped, and each one's group, as u32. */
const ROWS: usize = memory.data(MAX_ROWS << 2, 16);
const GROUPS: usize = memory.data(MAX_ROWS << 2, 16);
/** Each group's u64 key, and a table of u32 that are a group plus one. */
const KEYS: usize = memory.data(MAX_ROWS << 3, 16);
const TABLE: usize = memory.data(MAX_ROWS << 3, 16);

let listBytes: usize = 0;
let groupCount: u32 = 0;

export function hasRow(set: usize, row: u32): bool {
  return (((load<u8>(set + (row >> 3)) as u32) >> (row & 7)) & 1) !== 0;
}

/** Makes `SET` the rows whose ids are picked. `picks` is as `PICKS` is. */
export function pickRows(ids: usize, picks: usize): void {
  const whole = rowCount & ~3;
  let word: u32 = 0;
  for (let row: u32 = 0, at = ids; row < whole; row += 4, at += 16) {
    const low = load<u8>(picks + load<i32>(at)) | (load<u8>(picks + load<i32>(at, 4)) << 1);
    const high = load<u8>(picks + load<i32>(at, 8)) | (load<u8>(picks + load<i32>(at, 12)) << 1);
    word = select<u32>(word, 0, row & 31) | (((low | (high << 2)) as u32) << row);
    store<u32>((row >> 5) << 2, word, SET);
  }
  for (let row = whole; row < rowCount; row++) {
    word = select<u32>(word, 0, row & 31) | ((load<u8>(picks + load<i32>(ids + (row << 2))) as u32) << row);
    store<u32>((row >> 5) << 2, word, SET);
  }
}

/** Puts the rows of `SET` in one group. */
export function startGroups(): void {
  let out = ROWS;
  for (let first: u32 = 0; first < rowCount; first += 32) {
    for (let word = load<u32>(first >> 3, SET); word !== 0; word &= word - 1, out += 4)
      store<u32>(out, first + ctz(word));
  }
  listBytes = out - ROWS;
  memory.fill(GROUPS, 0, listBytes);
  groupCount = (listBytes > 0) as u32;
}

/** Splits the groups so that each one's rows have the same id. The ids are below `size`. */
export function splitGroups(ids: usize, size: u32): void {
  if (listBytes === 0) return;
  if ((groupCount as u64) * ((size + 1) as u64) <= ((MAX_ROWS << 1) as u64)) splitByIndex(ids, size + 1);
  else splitByHash(ids, (size + 1) as u64);
}

function splitByIndex(ids: usize, width: u32): void {
  memory.fill(TABLE, 0, (groupCount * width) << 2);
  let count: u32 = 0;
  for (let at: usize = 0, end = listBytes; at < end; at += 4) {
    const slot = (load<u32>(at, GROUPS) * width + load<i32>(ids + (load<u32>(at, ROWS) << 2)) + 1) << 2;
    let known = load<u32>(slot, TABLE);
    if (known === 0) {
      known = ++count;
      store<u32>(slot, known, TABLE);
    }
    store<u32>(at, known - 1, GROUPS);
  }
  groupCount = count;
}

function splitByHash(ids: usize, width: u64): void {
  const bits = 33 - clz(((listBytes >> 2) as u32) - 1);
  memory.fill(TABLE, 0, 4 << bits);
  let count: u32 = 0;
  for (let at: usize = 0; at < listBytes; at += 4) {
    const key = (load<u32>(at, GROUPS) as u64) * width + ((load<i32>(ids + (load<u32>(at, ROWS) << 2)) + 1) as u64);
    let slot = ((key * 0x9e3779b97f4a7c15) >> ((64 - bits) as u64)) as u32;
    while (load<u32>(slot << 2, TABLE) !== 0 && load<u64>(load<u32>(slot << 2, TABLE) << 3, KEYS - 8) !== key) {
      slot = (slot + 1) & ((1 << bits) - 1);
    }
    const known = load<u32>(slot << 2, TABLE);
    const group = select<u32>(count, known - 1, known === 0);
    count += (known === 0) as u32;
    store<u32>(slot << 2, group + 1, TABLE);
    store<u64>(group << 3, key, KEYS);
    store<u32>(at, group, GROUPS);
  }
  groupCount = count;
}

/** Sets each grouped row's id to `firstId` plus its group, and returns the number of groups. */
export function endGroups(ids: usize, firstId: u32): u32 {
  memory.fill(WEIGHTS, 0, groupCount << 2);
  for (let at = listBytes; at > 0; ) {
    at -= 4;
    const group = load<u32>(at, GROUPS);
    const row = load<u32>(at, ROWS);
    store<u32>(ids + (row << 2), firstId + group);
    store<u32>(group << 2, row, FIRSTS);
    store<u32>(group << 2, load<u32>(group << 2, WEIGHTS) + 1, WEIGHTS);
  }
  return groupCount;
}

export function noIds(): usize {
  const ids = allocate(rowCount << 2);
  memory.fill(ids, 0xff, rowCount << 2);
  return ids;
}

/** Turns each row's i64 into its id. */
export function narrowIds(numbers: usize): usize {
  for (let row: u32 = 0; row < rowCount; row++) store<u32>(numbers + (row << 2), load<u32>(numbers + (row << 3)));
  return numbers;
}

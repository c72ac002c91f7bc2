/** Reads the streams of numbers that `number-classes.ts` describes. */

import { allocate } from './arena';
import { BASES, EVEN, EXTRA_BITS, FLOATS, MAX_CODE_BITS, STEPS } from './number-classes';

/** Indexed by the next bits of the stream. An entry is a u32: `class << 16 | code length << 8 | all the number's bits`. */
const TABLE: usize = memory.data(4 << MAX_CODE_BITS, 16);

let next: usize = 0;

/** Returns the address of `count` f64. */
export function readFloats(stream: usize, count: u32): usize {
  if (load<u8>(stream) === FLOATS) return stream + 1;
  const start = readNumbers(stream, count);
  for (let at = start; at < start + (count << 3); at += 8) store<f64>(at, load<i64>(at) as f64);
  return start;
}

/** Returns the address of `count` i64. */
export function readNumbers(stream: usize, count: u32): usize {
  const start = allocate(count << 3);
  const end = start + (count << 3);
  const mode = load<u8>(stream) as u32;
  next = stream + 1;
  let value = takeSigned();
  const unit = takeSigned();
  if (mode === EVEN) {
    for (let at = start; at < end; at += 8, value += unit) store<i64>(at, value);
    return start;
  }
  readCoded(start, end);
  if (mode !== STEPS && value === 0 && unit === 1) return start;
  for (let at = start; at < end; at += 8) {
    const sum = value + load<i64>(at) * unit;
    store<i64>(at, sum);
    value = select<i64>(sum, value, mode === STEPS);
  }
  return start;
}

/** Returns the address of `count` u32. `writeIds` has their coding. An id has under 28 bits, so a load holds two. */
export function readIds(stream: usize, count: u32): usize {
  const ids = allocate(count << 2);
  next = stream + 1;
  takeSigned();
  takeSigned();
  const mask = (1 << makeTable()) - 1;
  const bytes = next;
  let position: usize = 0;
  let fresh: u32 = 0;
  for (let at = ids; at < ids + (count << 2); at += 8) {
    const word = load<u64>(bytes + (position >> 3)) >> ((position & 7) as u64);
    const entry = load<u32>(((word as u32) & mask) << 2, TABLE);
    const rest = (word >> (entry as u64)) as u32;
    const second = load<u32>((rest & mask) << 2, TABLE);
    position += (entry + second) & 0xff;
    const a = inline.always(smallNumber(word as u32, entry));
    store<u32>(at, select<u32>(fresh, a - 1, a === 0));
    fresh += (a === 0) as u32;
    const b = inline.always(smallNumber(rest, second));
    store<u32>(at, select<u32>(fresh, b - 1, b === 0), 4);
    fresh += (b === 0) as u32;
  }
  return ids;
}

function smallNumber(bits: u32, entry: u32): u32 {
  return load<u32>((entry >> 16) << 3, BASES) + ((bits & ((1 << entry) - 1)) >> (entry >> 8));
}

/** The ids of a column that stores none. With a step of 0 it has one value, and with 1 a value for each cell. */
export function evenIds(count: u32, step: u32): usize {
  const ids = allocate(count << 2);
  let four = i32x4.mul(i32x4(0, 1, 2, 3), i32x4.splat(step));
  for (let at = ids; at < ids + (count << 2); at += 16, four = i32x4.add(four, i32x4.splat(step << 2)))
    v128.store(at, four);
  return ids;
}

function takeSigned(): i64 {
  let value: u64 = 0;
  for (let shift: u64 = 0, byte: u32 = 0x80; byte >= 0x80; shift += 7) {
    byte = load<u8>(next++);
    value |= ((byte & 0x7f) as u64) << shift;
  }
  return value & 1 ? -((value >> 1) as i64) : ((value >> 1) as i64);
}

function readCoded(start: usize, end: usize): void {
  const mask = (1 << makeTable()) - 1;
  const bytes = next;
  let position: usize = 0;
  for (let at = start; at < end; at += 8) {
    const word = load<u64>(bytes + (position >> 3)) >> ((position & 7) as u64);
    const entry = load<u32>(((word as u32) & mask) << 2, TABLE);
    const extraAt = position + ((entry >> 8) & 0xff);
    const extraMask = ((1 as u64) << (load<u8>(entry >> 16, EXTRA_BITS) as u64)) - 1;
    const extra = (load<u64>(bytes + (extraAt >> 3)) >> ((extraAt & 7) as u64)) & extraMask;
    store<i64>(at, load<i64>((entry >> 16) << 3, BASES) + (extra as i64));
    position += entry & 0xff;
  }
}

/** Reads the code lengths, and returns the greatest. The table doubles for each length, since codes are canonical. */
function makeTable(): u32 {
  const lengths = next + 1;
  next = lengths + load<u8>(next);
  let longest: u32 = 0;
  for (let at = lengths; at < next; at++) longest = max<u32>(longest, load<u8>(at) & 15);
  for (let length: u32 = 1, code: u32 = 0; length <= longest; length++) {
    memory.copy(TABLE + (2 << length), TABLE, 2 << length);
    for (let at = lengths, number: u32 = 0; at < next; at++, number++) {
      number += load<u8>(at) >> 4;
      if ((load<u8>(at) & 15) !== length) continue;
      store<u32>(code << 2, (number << 16) | (length << 8) | (length + load<u8>(number, EXTRA_BITS)), TABLE);
      // Codes are read lowest bit first, so this adds one from the high end.
      const carry: u32 = 1 << (31 - clz((code ^ ((1 << length) - 1)) | 1));
      code = (code & (carry - 1)) | carry;
    }
  }
  return longest;
}

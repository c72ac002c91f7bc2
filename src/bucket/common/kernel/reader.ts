/**
 * The kernel that a search loads. A short search ends before V8 has optimised any JavaScript, whereas WASM loops are
 * fast from their first iteration. `../reader-kernel.ts` calls it.
 */

import { Region } from '../../../base/kernel/region';
import { GROUP_SIZE, INTERSECT, RUNS, STEPS, UNITE, UNPACKED, WIDTH_BITS } from '../layout';

export { currentTerm, nextTerm, openBlocks, seekFitting, seekKey, soughtText } from './terms';

const input = new Region();
const output = new Region();
/** The read position in bits, from the start of the input. */
let position: usize = 0;

export function inputBuffer(bytes: usize): usize {
  return input.reserve(bytes);
}

export function outputBuffer(bytes: usize): usize {
  return output.reserve(bytes);
}

/** Returns at least the next 57 bits, without consuming them. */
function peek(): u64 {
  return load<u64>(input.start + (position >> 3)) >> ((position & 7) as u64);
}

function take(bits: u32): u32 {
  const value = (peek() as u32) & ((1 << bits) - 1);
  position += bits;
  return value;
}

/** Consumes zero bits and the one bit after them, and returns the number of zeros. */
function takeZeros(): u32 {
  const start = position;
  while (peek() === 0) position += 56;
  position += (ctz(peek()) as usize) + 1;
  return (position - start - 1) as u32;
}

function takeGamma(): u32 {
  const bits = takeZeros();
  return (1 << bits) | take(bits);
}

function takeVarint(): u64 {
  let value: u64 = 0;
  for (let shift: u64 = 0, byte: u32 = 0x80; byte >= 0x80; shift += 7) {
    byte = take(8);
    value |= ((byte & 0x7f) as u64) << shift;
  }
  return value;
}

function takeFloat(): f64 {
  position += 64;
  return load<f64>(input.start + (position >> 3) - 8);
}

function setBits(event: u32, bits: u32): void {
  const word = output.start + (((event >> 5) as usize) << 2);
  store<u32>(word, load<u32>(word) | (bits << event));
}

/** Sets the output's bits for the `count` events whose postings are at `start`. docs/format.md has the format. */
export function readPostings(start: usize, count: i32, eventBits: u32): void {
  position = start << 3;
  let event = take(eventBits);
  setBits(event++, 1);
  for (let left = count - 1; left > 0; ) {
    const width = take(WIDTH_BITS);
    const stop = max(left - GROUP_SIZE, 0);
    for (; left > stop && width !== (RUNS as u32); left--) {
      event += takeZeros() << width;
      event += take(width);
      setBits(event++, 1);
    }
    while (left > stop) {
      event += takeGamma() - 1;
      const end = event + takeGamma();
      left -= end - event;
      for (; event < end; event = min((event | 31) + 1, end))
        setBits(event, (-1 as u32) >> (32 - min(end - event, 32)));
    }
  }
}

/** Decodes a column into `count` f64, and returns where the column ends. `../packed-column.ts` has the format. */
export function readColumn(start: usize, count: usize): usize {
  position = start << 3;
  const end = output.start + (count << 3);
  const layout = take(8) as i32;
  let at = output.start;
  if (layout === UNPACKED) {
    for (; at < end; at += 8) store<f64>(at, takeFloat());
    return position >> 3;
  }
  const bits = layout & ~STEPS;
  const steps = bits !== layout;
  let value: f64 = 0;
  if (steps) {
    value = takeFloat();
    store<f64>(at, value);
    at += 8;
  }
  const signed = takeVarint();
  const least = (signed & 1 ? -((signed >> 1) as i64) : ((signed >> 1) as i64)) as f64;
  const unit = bits === 0 ? 0 : (takeVarint() as f64);
  for (; at < end; at += 8) {
    value = select<f64>(value, 0, steps) + (least + (take(bits) as i32 as f64) * unit);
    store<f64>(at, value);
  }
  return (position + 7) >> 3;
}

/** Writes 0 and then, as u32, the offset after each of the input's first `count` line feeds. */
export function findLineEnds(count: usize): void {
  const text = input.start;
  const end = output.start + (count << 2);
  let out = output.start;
  store<u32>(out, 0);
  for (let offset: usize = 0; out < end; offset += 32) {
    const low = i8x16.bitmask(i8x16.eq(v128.load(text + offset), i8x16.splat(0x0a)));
    const high = i8x16.bitmask(i8x16.eq(v128.load(text + offset, 16), i8x16.splat(0x0a)));
    for (let found = low | (high << 16); found !== 0 && out < end; found &= found - 1) {
      out += 4;
      store<u32>(out, offset + ctz(found) + 1);
    }
  }
}

/** The input is a bit set, and the output has the f64 sizes of its parts. Replaces each size by the part's 1-bits. */
export function countParts(count: usize): void {
  position = 0;
  for (let at = output.start; at < output.start + (count << 3); at += 8) {
    let set: u32 = 0;
    for (let left = load<f64>(at) as i32; left > 0; left -= 31) set += popcnt(take(min(left, 31)));
    store<f64>(at, set as f64);
  }
}

/** Combines the input's bit set into the output's. Both are `bytes` long. */
export function combineSets(operation: i32, bytes: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) {
    const set = v128.load(output.start + i);
    const other = v128.load(input.start + i);
    const kept = operation === INTERSECT ? v128.and(set, other) : v128.andnot(set, other);
    v128.store(output.start + i, operation === UNITE ? v128.or(set, other) : kept);
  }
}

export function countSet(bytes: usize): u32 {
  let count: u32 = 0;
  for (let i: usize = 0; i < bytes; i += 4) count += popcnt(load<u32>(input.start + i));
  return count;
}

/**
 * A column of integers in as few bits as their spread needs. A constant column, or one that counts up evenly,
 * takes a few bytes whatever its length.
 *
 *   u8      layout   bits per number (0 to 24), plus 0x40 if the numbers are steps between values; or 0xff
 *   f64     first    only with steps: the first value
 *   signed  least    the smallest number
 *   varint  unit     only if bits > 0: what divides every (number - least)
 *   bits             (number - least) / unit for each number, lowest bit first
 *
 * Layout 0xff is for a wider spread: each value as an f64. `kernel/reader.ts` reads them.
 */

import type { ByteWriter } from '../../base/bytes.js';
import { STEPS, UNPACKED } from './layout.js';

const MAX_BITS = 24;
const MAX_LEAST = 2 ** 52;

/** Times are in microseconds, but most logs give milliseconds or seconds. */
const LARGEST_UNIT = 1_000_000;

let scratch = new Float64Array(1024);

/** Writes `values[from..to)`. Choose `steps` for values that tend to rise, such as times. */
export function writeColumn(out: ByteWriter, values: Float64Array, from: number, to: number, steps: boolean): void {
  const count = steps ? to - from - 1 : to - from;
  let least = count > 0 ? numberAt(values, from, steps) : 0;
  let most = least;
  let same = 1;
  while (same < count && numberAt(values, from + same, steps) === least) same++;
  if (scratch.length < count) scratch = new Float64Array(count * 2);
  const numbers = scratch;
  for (let i = same < count ? 0 : count; i < count; i++) {
    const number = numberAt(values, from + i, steps);
    numbers[i] = number;
    if (number < least) least = number;
    if (number > most) most = number;
  }
  const unit = most > least ? commonUnit(numbers, count, least) : 1;
  const spread = (most - least) / unit;

  if (spread >= 2 ** MAX_BITS || Math.abs(least) >= MAX_LEAST || Math.abs(most) >= MAX_LEAST) {
    out.u8(UNPACKED);
    for (let i = from; i < to; i++) out.f64(values[i]);
    return;
  }
  const bits = 32 - Math.clz32(spread);
  out.u8(steps ? bits | STEPS : bits);
  if (steps) out.f64(values[from]);
  out.signed(least);
  if (bits === 0) return;
  out.varint(unit);
  pack(out, count, least, unit, bits);
}

function numberAt(values: Float64Array, i: number, steps: boolean): number {
  return steps ? values[i + 1] - values[i] : values[i];
}

function commonUnit(numbers: Float64Array, count: number, least: number): number {
  let unit = LARGEST_UNIT;
  for (let i = 0; i < count && unit > 1; i++) {
    while (Math.floor((numbers[i] - least) / unit) * unit !== numbers[i] - least && unit > 1) unit /= 10;
  }
  return unit;
}

/** Always stores four bytes, however many are full, to avoid an unpredictable branch. */
function pack(out: ByteWriter, count: number, least: number, unit: number, bits: number): void {
  out.reserve(count * 3 + 4);
  const view = new DataView(out.bytes.buffer);
  const numbers = scratch;
  let at = out.length;
  let pending = 0;
  let pendingBits = 0;
  for (let i = 0; i < count; i++) {
    pending |= ((numbers[i] - least) / unit) << pendingBits;
    pendingBits += bits;
    view.setInt32(at, pending, true);
    at += pendingBits >> 3;
    pending >>= pendingBits & 24;
    pendingBits &= 7;
  }
  out.length = pendingBits > 0 ? at + 1 : at;
}

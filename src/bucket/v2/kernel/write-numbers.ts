/** Writes the streams of numbers that `number-classes.ts` describes. */

import { Region } from '../../../base/kernel/region';
import { CODE_SHIFT, LENGTH_MASK, makeCodes } from '../../common/kernel/huffman';
import { BASES, CLASSES, classOf, EVEN, EXTRA_BITS, FLOATS, MAX_CODE_BITS, PLAIN, STEPS } from './number-classes';

/** Holds the last stream that was written. */
export const stream = new Region();
/** The caller puts the values here, as i64. */
export const numbers = new Region();

const classes = new Region();
/** Counts first, and later codes. */
const CODES: usize = memory.data(CLASSES << 2, 16);
/** This many values show whether steps are smaller. */
const SAMPLE_BYTES: usize = 256 << 3;
/** Times are in microseconds, but most logs give milliseconds or seconds. */
const LARGEST_UNIT: i64 = 1_000_000;
/** 2^53. */
const MAX_WHOLE: f64 = 9_007_199_254_740_992;

export function writeFloats(floats: usize, count: u32): void {
  const start = numbers.clear(count << 3);
  let areWhole = true;
  for (let at: usize = 0; at < count << 3; at += 8) {
    const value = load<f64>(floats + at);
    const whole = value as i64;
    store<i64>(start + at, whole);
    if ((whole as f64) !== value || abs(value) > MAX_WHOLE) areWhole = false;
  }
  if (areWhole) {
    writeNumbers(count);
    return;
  }
  stream.clear();
  store<u8>(stream.add(1), FLOATS);
  memory.copy(stream.add(count << 3), floats, count << 3);
}

/** Writes `numbers`, which it changes. */
export function writeNumbers(count: u32): void {
  const start = numbers.start;
  const end = start + (count << 3);
  const first = load<i64>(start);
  const step = count > 1 ? load<i64>(start, 8) - first : 0;
  let even = start + 8;
  while (even < end && load<i64>(even) - load<i64>(even - 8) === step) even += 8;
  if (even >= end) {
    writeHeader(EVEN, first, step);
    return;
  }
  let least = first;
  for (let at = start; at < end; at += 8) least = min(least, load<i64>(at));
  const takesSteps = areStepsSmaller(start, min(end, start + SAMPLE_BYTES), least);
  const origin = takesSteps ? first : least;
  let before = origin;
  for (let at = start; at < end; at += 8) {
    const value = load<i64>(at);
    store<i64>(at, value - before);
    before = select<i64>(value, before, takesSteps);
  }
  writeHeader(takesSteps ? STEPS : PLAIN, origin, divideByUnit(start, end));
  writeCoded(count);
}

/** Writes the u32 ids of a dictionary's values. An id's first use is 0, and any other is the id plus one. */
export function writeIds(ids: usize, count: u32): void {
  const start = numbers.clear(count << 3);
  let fresh: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const id = load<u32>(ids + (i << 2));
    store<u64>(start + (i << 3), select<u32>(0, id + 1, id === fresh) as u64);
    fresh += (id === fresh) as u32;
  }
  writeHeader(PLAIN, 0, 1);
  writeCoded(count);
}

function areStepsSmaller(start: usize, end: usize, least: i64): bool {
  let saved: i64 = 0;
  for (let at = start + 8; at < end; at += 8) {
    saved += clz(abs(load<i64>(at) - load<i64>(at - 8))) - 1 - clz(load<i64>(at) - least);
  }
  return saved > 0;
}

/** Divides the numbers by the greatest power of ten that they share, and returns it. */
function divideByUnit(start: usize, end: usize): i64 {
  let unit = LARGEST_UNIT;
  for (let at = start; at < end && unit > 1; at += 8) while (load<i64>(at) % unit !== 0) unit /= 10;
  for (let at = start; at < end && unit > 1; at += 8) store<i64>(at, load<i64>(at) / unit);
  return unit;
}

function writeHeader(mode: u32, origin: i64, unit: i64): void {
  stream.clear();
  store<u8>(stream.add(1), mode);
  writeSigned(origin);
  writeSigned(unit);
}

function writeSigned(value: i64): void {
  let rest = ((abs(value) << 1) | ((value < 0) as i64)) as u64;
  for (; rest >= 0x80; rest >>= 7) store<u8>(stream.add(1), (rest as u32) | 0x80);
  store<u8>(stream.add(1), rest as u32);
}

function writeCoded(count: u32): void {
  const start = numbers.start;
  const classAt = classes.clear(count);
  memory.fill(CODES, 0, CLASSES << 2);
  for (let i: u32 = 0; i < count; i++) {
    const number = classOf(load<i64>(start + (i << 3)));
    store<u8>(classAt + i, number);
    store<u32>(number << 2, load<u32>(number << 2, CODES) + 1, CODES);
  }
  makeCodes(CODES, CLASSES, MAX_CODE_BITS);
  writeCodeLengths();

  let out = stream.reserve(count * 9 + 8);
  let word: u64 = 0;
  let bits: u64 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const number = load<u8>(classAt + i) as u32;
    const code = load<u32>(number << 2, CODES);
    const extraBits = load<u8>(number, EXTRA_BITS) as u64;
    word |= ((code >> CODE_SHIFT) as u64) << bits;
    bits += (code & LENGTH_MASK) as u64;
    if (extraBits > 40) {
      store<u64>(out, word);
      out += (bits >> 3) as usize;
      word >>= bits & 56;
      bits &= 7;
    }
    word |= ((load<i64>(start + (i << 3)) - load<i64>(number << 3, BASES)) as u64) << bits;
    bits += extraBits;
    store<u64>(out, word);
    out += (bits >> 3) as usize;
    word >>= bits & 56;
    bits &= 7;
  }
  stream.size = out - stream.start + ((bits > 0) as usize);
}

function writeCodeLengths(): void {
  const start = stream.reserve(CLASSES + 1);
  let out = start + 1;
  for (let number: u32 = 0, next: u32 = 0; number < CLASSES; number++) {
    const length = load<u32>(number << 2, CODES) & LENGTH_MASK;
    if (length === 0) continue;
    for (; number - next > 15; next += 16) store<u8>(out++, 0xf0);
    store<u8>(out++, ((number - next) << 4) | length);
    next = number + 1;
  }
  store<u8>(start, out - start - 1);
  stream.size += out - start;
}

/**
 * Writes a column's values to `stream`, as the first type that reproduces all their bytes.
 *
 *   number   u8 digits after the point, and a stream of numbers, which are the values without it
 *   address  a stream of numbers
 *   hex      u8 length, u8 the letter for ten, a pattern with 0xff for each digit that varies, and those digits, two to a byte
 */

import { digitsEnd, equalTo, isDigit } from '../../../terms/kernel/ascii';
import { ADDRESS_COLUMN, HEX_COLUMN, MICRO_DIGITS, NUMBER_COLUMN, TEXT_COLUMN } from '../codes';
import { valueEnd, valueStart, valueText } from './dictionary';
import { patternAt } from './find-time';
import { columnAt } from './skeletons';
import { cells } from './split';
import { numbers, stream, writeNumbers } from './write-numbers';

/** Fewer values take less space as text. */
const MIN_VALUES: u32 = 8;
const MAX_DIGITS: usize = 15;
const MAX_HEX_BYTES: usize = 128;
const VARIES: u32 = 0xff;
const DOT: u32 = 0x2e;

/** Returns the type. For text, nothing is written. */
export function writeTyped(count: u32): u32 {
  if (count < MIN_VALUES) return TEXT_COLUMN;
  numbers.clear(count << 3);
  if (writeDecimals(count)) return NUMBER_COLUMN;
  if (writeAddresses(count)) return ADDRESS_COLUMN;
  return writeHex(count) ? HEX_COLUMN : TEXT_COLUMN;
}

/** Writes the number of line feeds within each value, and returns true, if there are any. */
export function writeLineCounts(count: u32): bool {
  if (countLineFeeds(valueText.start, valueText.start + valueText.size) === count) return false;
  const start = numbers.clear(count << 3);
  for (let i: u32 = 0; i < count; i++) store<i64>(start + (i << 3), countLineFeeds(valueStart(i), valueEnd(i)) as i64);
  writeNumbers(count);
  return true;
}

/** Writes the digits that each of a column's timestamps has after its microseconds. */
export function writeFineDigits(number: u32): void {
  const column = columnAt(number);
  const digits = (load<u8>(patternAt(column.pattern), 2) as usize) - MICRO_DIGITS;
  const start = numbers.clear(column.cells << 3);
  for (let i: u32 = 0; i < column.cells; i++) {
    const end = load<u32>(cells.start + ((column.first + i) << 3), 4) - load<u8>(patternAt(column.pattern), 3);
    store<i64>(start + (i << 3), parseDigits(0, end - digits, end));
  }
  writeNumbers(column.cells);
}

function countLineFeeds(start: usize, end: usize): u32 {
  let count: u32 = 0;
  let at = start;
  for (; at + 16 <= end; at += 16) count += popcnt(i8x16.bitmask(equalTo(v128.load(at), 0x0a)));
  return count + popcnt(i8x16.bitmask(equalTo(v128.load(at), 0x0a)) & ((1 << ((end - at) as i32)) - 1));
}

function parseDigits(before: i64, start: usize, end: usize): i64 {
  let number = before;
  for (let at = start; at < end; at++) number = number * 10 + (((load<u8>(at) as i32) - 0x30) as i64);
  return number;
}

/** Whether there are digits, with no leading zero. */
function isCanonical(start: usize, end: usize): bool {
  return end > start && (end === start + 1 || load<u8>(start) !== 0x30);
}

function writeDecimals(count: u32): bool {
  let scale: usize = 0;
  for (let i: u32 = 0; i < count; i++) {
    const isNegative = load<u8>(valueStart(i)) === 0x2d;
    const start = valueStart(i) + (isNegative as usize);
    const end = valueEnd(i);
    const point = digitsEnd(start);
    if (!isCanonical(start, point) || end - start > MAX_DIGITS) return false;
    if (point < end && (load<u8>(point) !== DOT || point + 1 === end || digitsEnd(point + 1) !== end)) return false;
    const digits = point < end ? end - point - 1 : 0;
    if (i === 0) scale = digits;
    const number = parseDigits(parseDigits(0, start, point), end - digits, end);
    if (digits !== scale || (isNegative && number === 0)) return false;
    store<i64>(numbers.start + (i << 3), isNegative ? -number : number);
  }
  writeNumbers(count);
  stream.add(1);
  memory.copy(stream.start + 1, stream.start, stream.size - 1);
  store<u8>(stream.start, scale);
  return true;
}

function writeAddresses(count: u32): bool {
  for (let i: u32 = 0; i < count; i++) {
    let address: i64 = 0;
    for (let octet = 0, at = valueStart(i); octet < 4; octet++) {
      const end = digitsEnd(at);
      if (!isCanonical(at, end) || end - at > 3 || (octet < 3 ? load<u8>(end) !== DOT : end !== valueEnd(i)))
        return false;
      const number = parseDigits(0, at, end);
      if (number > 255) return false;
      address = (address << 8) | number;
      at = end + 1;
    }
    store<i64>(numbers.start + (i << 3), address);
  }
  writeNumbers(count);
  return true;
}

const PLACES: usize = memory.data(MAX_HEX_BYTES as i32, 16);

function writeHex(count: u32): bool {
  const first = valueText.start;
  const length = valueEnd(0) - first;
  if (length > MAX_HEX_BYTES || valueText.size !== count * (length + 1)) return false;
  for (let i: u32 = 1; i < count; i++) if (valueEnd(i) - valueStart(i) !== length) return false;
  const pattern = stream.clear(2 + length + valueText.size) + 2;
  let places = PLACES;
  for (let place: usize = 0; place < length; place++) {
    const byte = load<u8>(first + place) as u32;
    if (byte === VARIES) return false;
    let i: u32 = 1;
    while (i < count && load<u8>(valueStart(i) + place) === byte) i++;
    store<u8>(pattern + place, i < count ? VARIES : byte);
    if (i < count) store<u8>(places++, place);
  }
  store<u8>(pattern - 2, length);
  return writeNibbles(count, places, pattern + length, 0x61) || writeNibbles(count, places, pattern + length, 0x41);
}

/** Each value starts at a whole byte. */
function writeNibbles(count: u32, placesEnd: usize, start: usize, ten: u32): bool {
  let out = start;
  for (let i: u32 = 0; i < count; i++) {
    const value = valueStart(i);
    let all: u32 = 0;
    for (let place = PLACES; place < placesEnd; place += 2) {
      const low = nibbleOf(load<u8>(value + load<u8>(place)), ten);
      const high = place + 1 < placesEnd ? nibbleOf(load<u8>(value + load<u8>(place, 1)), ten) : 0;
      all |= low | high;
      store<u8>(out++, low | (high << 4));
    }
    if (all > 15) return false;
  }
  store<u8>(stream.start, ten, 1);
  stream.size = out - stream.start;
  return true;
}

/** More than 15 if the byte is no hex digit in this case. */
function nibbleOf(byte: u32, ten: u32): u32 {
  return select<u32>(byte - 0x30, select<u32>(byte - ten + 10, 16, byte - ten < 6), isDigit(byte));
}

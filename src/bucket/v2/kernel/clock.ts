/**
 * Prints an event's time as timestamps commonly have it. A timestamp that this reproduces need not be stored, so the
 * builder and the decoder share this file.
 */

import { DATE_STYLES } from '../codes';

const DAY_MICROS: i64 = 86_400_000_000;
/** The start of 2100, in days. */
const END_OF_DAYS: i64 = 47_482;

/** Each style's date, with the sign that follows it. Capitals stand for parts: see `printDates`. */
const STYLES: StaticArray<string> = ['', 'CY-M-DT', 'CY-M-D ', 'CY/M/D ', 'D/B/CY:', 'B D ', 'B  E ', 'M/D/CY '];
const MONTHS = 'JanFebMarAprMayJunJulAugSepOctNovDec';

/** For each style, 16 bytes: the present day's date, and in the last byte its length. */
const DATES: usize = memory.data(DATE_STYLES << 4, 16);
const POWERS_OF_TEN: usize = memory.data<u32>([1, 10, 100, 1000, 10_000, 100_000, 1_000_000]);

let dayStart: i64 = -DAY_MICROS;
/** The present moment's `HH:MM:SS`, and its microseconds. */
export let clock: u64 = 0;
let micros: u32 = 0;

/** `zone` is in minutes. */
export function wallTime(time: f64, zone: f64): i64 {
  return (time as i64) + (zone as i64) * 60_000_000;
}

export function isPrintable(wall: i64): bool {
  return (wall as u64) < ((END_OF_DAYS * DAY_MICROS) as u64);
}

export function setMoment(wall: i64): void {
  if (((wall - dayStart) as u64) >= (DAY_MICROS as u64)) {
    dayStart = wall - (wall % DAY_MICROS);
    printDates((wall / DAY_MICROS) as u32);
  }
  const seconds = (((wall - dayStart) >> 6) as u32) / 15_625;
  micros = ((wall - dayStart) as u32) - seconds * 1_000_000;
  const minutes = seconds / 60;
  const hours = minutes / 60;
  const parts = (hours as u64) | (((minutes - hours * 60) as u64) << 24) | (((seconds - minutes * 60) as u64) << 48);
  const tens = ((parts * 103) >> 10) & 0x000f00000f00000f;
  clock = (tens | ((parts - tens * 10) << 8)) + 0x30303a30303a3030;
}

export function dateOf(style: u32): usize {
  return DATES + (style << 4);
}

export function dateLength(style: u32): u32 {
  return load<u8>(dateOf(style), 15);
}

/** The present moment's first digits of a second, as a number. There are at most six. */
export function fraction(digits: u32): u32 {
  return micros / load<u32>(POWERS_OF_TEN + ((6 - digits) << 2));
}

/** Prints a number in exactly this many digits, and returns the address after them. */
export function printDigits(out: usize, number: u32, digits: u32): usize {
  for (let at = out + digits, rest = number; at > out; rest /= 10) store<u8>(--at, 0x30 + (rest % 10));
  return out + digits;
}

/** Years are counted from March here, so that the leap day is a year's last. */
function printDates(days: u32): void {
  const sinceMarch1968 = days + 671;
  const years = (sinceMarch1968 * 4 + 3) / 1461;
  const dayOfYear = sinceMarch1968 - ((years * 1461) >> 2);
  const months = (dayOfYear * 5 + 2) / 153;
  const day = dayOfYear - (months * 153 + 2) / 5 + 1;
  const month = (months + 2) % 12;
  const year = 1968 + years + ((month < 2) as u32);
  for (let style = 0; style < DATE_STYLES; style++) {
    let out = dateOf(style);
    for (let i = 0; i < STYLES[style].length; i++) {
      const part = STYLES[style].charCodeAt(i);
      if (part === 0x43) out = printDigits(out, year / 100, 2);
      else if (part === 0x59) out = printDigits(out, year % 100, 2);
      else if (part === 0x4d) out = printDigits(out, month + 1, 2);
      else if (part === 0x44) out = printDigits(out, day, 2);
      else if (part === 0x45) out = printDigits(out, day % 10, 1);
      else if (part !== 0x42) store<u8>(out++, part);
      else for (let letter: u32 = 0; letter < 3; letter++) store<u8>(out++, MONTHS.charCodeAt(month * 3 + letter));
    }
    store<u8>(dateOf(style), out - dateOf(style), 15);
  }
}

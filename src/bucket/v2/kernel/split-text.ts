/**
 * Splits any other event into its timestamp, a log4j or syslog header, and its message.
 *
 * Invariant: the message is one value. It must never be split into a template and its variables: see docs/format.md.
 */

import {
  HOST,
  LEAD,
  LEVEL,
  LOGGER,
  MESSAGE,
  PID,
  PREFIX,
  PROGRAM,
  SYSLOG,
  TEXT,
  THREAD,
  TIME,
} from '../../../event/skeleton-codes';
import { isAsciiWord, isDigit, isLetter } from '../../../terms/kernel/ascii';
import { isEdge, timeEnd, timeStart } from './find-time';
import { addHole, findByte, holesEnd, nameEnd, rewindHoles, SPACE, wordEnd } from './holes';

const MAX_LEAD_BYTES: usize = 64;
const MAX_WORDS_BEFORE_LEVEL = 6;
const MAX_PART_BYTES: usize = 200;
/** Up to this many signs between two parts go in the skeleton. */
const MAX_SIGNS: usize = 8;

const COLON: u32 = 0x3a;
const OPEN: u32 = 0x5b;
const CLOSE: u32 = 0x5d;
const COLON_AND_SPACE: u32 = COLON | (SPACE << 8);

/** Returns the grammar. */
export function splitText(start: usize, end: usize): u32 {
  let at = start;
  const hasTime = timeStart !== 0 && timeStart - start <= MAX_LEAD_BYTES;
  if (hasTime) {
    addUnlessSigns(start, timeStart, LEAD);
    addHole(timeStart, timeEnd, TIME, 0);
    if (timeEnd === end) return TEXT;
    at = skipSigns(timeEnd + 1, end);
  }
  const afterLog4j = afterLog4jHeader(at, end);
  const afterSyslog = afterLog4j === 0 && hasTime ? afterSyslogHeader(at) : 0;
  addHole(max(at, max(afterLog4j, afterSyslog)), end, MESSAGE, 0);
  return afterSyslog !== 0 ? SYSLOG : TEXT;
}

/** Adds the text before another value, less the sign that parts them. */
function addUnlessSigns(start: usize, end: usize, role: u32): void {
  let at = start;
  while (at < end && at - start < MAX_SIGNS && isEdge(load<u8>(at))) at++;
  if (at < end) addHole(start, end - 1, role, 0);
}

/** Passes over the spaces, closing brackets and dividers between two parts. */
function skipSigns(start: usize, end: usize): usize {
  let at = start;
  for (const last = min(end, start + MAX_SIGNS); at < last; at++) {
    const byte = load<u8>(at) as u32;
    const isDivider = (byte === 0x2d || byte === COLON) && load<u8>(at, 1) === SPACE;
    if (byte !== SPACE && byte !== 0x09 && byte !== CLOSE && byte !== 0x7c && !isDivider) break;
  }
  return at;
}

/** Takes `PREFIX LEVEL [THREAD] LOGGER:`, of which only the level is required. Returns 0 if there is none. */
function afterLog4jHeader(start: usize, end: usize): usize {
  for (let at = start, words = 0; words < MAX_WORDS_BEFORE_LEVEL && at < end; words++) {
    const level = at + ((load<u8>(at) === OPEN) as usize);
    const after = levelEnd(level, level > at);
    if (after !== 0) {
      addUnlessSigns(start, level, PREFIX);
      addHole(level, after, LEVEL, 0);
      return afterLogger(afterThread(skipSigns(after + 1, end), end), end);
    }
    at = wordEnd(at);
    if (load<u8>(at - 1) === COLON || load<u8>(at) === 0x0a) break;
    at = skipSigns(at + 1, end);
  }
  return 0;
}

/** The end of the level's word at `start`, or 0. Only in brackets may it have small letters. */
function levelEnd(start: usize, isInBrackets: bool): usize {
  const letters = load<u32>(start) & (isInBrackets ? 0xdfdfdfdf : 0xffffffff);
  if (!isLevelStart(letters)) return 0;
  let at = start + 4;
  while (at - start < 8 && isLetter(load<u8>(at))) at++;
  return isEdge(load<u8>(at)) && load<u8>(at) !== 0x5f && load<u8>(at) !== 0x0a ? at : 0;
}

/** INFO, WARN, ERRO, DEBU, TRAC, FATA, NOTI, CRIT and SEVE. */
// biome-ignore format: a table
const LEVEL_STARTS: usize = memory.data<u32>([
  0x4f464e49, 0x4e524157, 0x4f525245, 0x55424544, 0x43415254, 0x41544146, 0x49544f4e, 0x54495243,
], 16);

function isLevelStart(letters: u32): bool {
  const wanted = i32x4.splat(letters);
  const found = v128.or(i32x4.eq(v128.load(LEVEL_STARTS), wanted), i32x4.eq(v128.load(LEVEL_STARTS, 16), wanted));
  return v128.any_true(found) || letters === 0x45564553;
}

function afterThread(start: usize, end: usize): usize {
  if (load<u8>(start) !== OPEN) return start;
  const last = min(end, start + MAX_PART_BYTES);
  let close = findByte(start, last, CLOSE);
  while (close < last && load<u8>(close, 1) !== SPACE) close = findByte(close + 1, last, CLOSE);
  if (close === last) return start;
  addHole(start + 1, close, THREAD, 0);
  return skipSigns(close + 1, end);
}

/** A logger is a dotted name, or any name before a colon or a dash. */
function afterLogger(start: usize, end: usize): usize {
  const after = nameEnd(start, 0x24);
  const next = load<u16>(after) as u32;
  if (after === start || !isLetter(load<u8>(start)) || !isAsciiWord(load<u8>(after - 1))) return start;
  const isDotted = load<u8>(after) === SPACE && findByte(start, after, 0x2e) < after;
  if (!isDotted && next !== COLON_AND_SPACE && (load<u32>(after) & 0xffffff) !== 0x202d20) return start;
  addHole(start, after, LOGGER, 0);
  return skipSigns(after + 1, end);
}

/** Takes `HOST PROGRAM[PID]: `, where the process id is optional. Returns 0 if the text has another form. */
function afterSyslogHeader(start: usize): usize {
  const host = nameEnd(start, 0x2e);
  if (host === start || load<u8>(host) !== SPACE) return 0;
  const space = wordEnd(host + 1);
  if (space - host - 3 > MAX_PART_BYTES || load<u16>(space - 1) !== COLON_AND_SPACE || isOddMessage(space + 1))
    return 0;
  const holesBefore = holesEnd;
  addHole(start, host, HOST, 0);
  let pid = space - 2;
  if (load<u8>(pid) !== CLOSE) {
    addHole(host + 1, space - 1, PROGRAM, 0);
    return space + 1;
  }
  while (isDigit(load<u8>(pid - 1))) pid--;
  addHole(host + 1, pid - 1, PROGRAM, 0);
  addHole(pid, space - 2, PID, 0);
  if (load<u8>(pid - 1) === OPEN && space - 2 - pid - 1 < 10) return space + 1;
  rewindHoles(holesBefore);
  return 0;
}

/** Whether the start of a message may belong to the header: a space, `@cee:`, a byte-order mark, or `[ID `. */
function isOddMessage(start: usize): bool {
  const first = load<u8>(start) as u32;
  return first === SPACE || first === 0x40 || first === 0xef || load<u32>(start) === 0x2044495b;
}

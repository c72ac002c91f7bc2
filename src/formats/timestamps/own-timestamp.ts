/** Finds a line's own timestamp, of any shape and in any place, for the lines that are unlike their source's others. */

import { findByte } from '../../time/byte-view.js';
import { findTimestamps, type TimestampMatch, timestampAt } from '../../time/shapes.js';
import { ABSENT, isDigit, isLetter, NO_OFFSET, Timestamp } from '../../time/timestamp.js';
import type { Zone } from '../../time/zone.js';
import { oneLineFormatOf } from '../text/record-starts.js';
import { columnAt, JsonKeys, LOOKAHEAD_BYTES, valueStarts } from './anchor.js';
import { declaresLevel, standingOf, textAfter } from './header.js';
import type { Anchor } from './place.js';
import { ZONE_KEY, ZoneReading, zoneAfter, zoneInName } from './stated-zone.js';
import { keyPenalty } from './time-keys.js';

export interface OwnTimestamp {
  readonly match: TimestampMatch;
  readonly anchor: Anchor;
  /** If not, the timestamp counts only if it is close to the time of the lines around it. */
  readonly isSure: boolean;
  /** The zone that the line states apart from the timestamp. */
  readonly zone?: Zone;
}

interface Keyed extends OwnTimestamp {
  readonly penalty: number;
}

/** Every timestamp with a time of day has one of these, at most `HINT_REACH` bytes from its start. */
const HINT = /\d:\d\d?:\d|\d:\d\d\b|\d\d[.-]\d\d[.-]\d\d(?!\d)|(?<![\da-z])\d{6}/g;
const HINT_REACH = 40;
const MAX_HINT_BYTES = 8;
const MAX_HINTS = 6;
const FIRST_COLUMN: Anchor = { kind: 'column', number: 0 };

/** A line of pairs, perhaps after a priority, a level or a name in brackets. */
const PAIRS = /^(?:<\d+>|\[[^\]]{0,40}\] ?|[A-Z]{4,7}:? {1,3}){0,3}(?:[\w.@-]{1,40}=|(?:CEF|LEEF): ?\d)/;
/** A quoted string is matched too, so that the pairs in it are passed over. */
const KEY = /(?<![^\s|,;>^])([\w.@-]{1,40})=(audit\()?|"[^"]*"/g;
const ZONE_FIELD = new RegExp(`(?<![^\\s|,{])"?(?:${ZONE_KEY})"?[=:] ?"?`, 'i');
const MAX_KEYED_BYTES = 64 * 1024;

const keys = new JsonKeys();
const zoneReading = new ZoneReading();
const date = new Timestamp();

/** The timestamp's parts are left in `timestamp`. With `isJsonSource`, a JSON line is known to be a record. */
export function findOwnTimestamp(
  timestamp: Timestamp,
  bytes: Buffer,
  start: number,
  end: number,
  isJsonSource = false,
): OwnTimestamp | undefined {
  // Most lines of a stack trace end here.
  if (bytes[start] <= 0x20 && bytes[start] !== 0x1b && !isPadded(bytes, start)) return undefined;
  if (bytes[start] === 0x7b) return underJsonKey(timestamp, bytes, start, end, isJsonSource);
  return leadingTimestamp(timestamp, bytes, start, end) ?? searchText(timestamp, bytes, start, end);
}

/**
 * A fast path for the commonest line, which starts with a date and `HH:MM:SS`. `searchText` would give the same, since
 * such a line is not one of pairs, and its first hint is within reach of its start.
 */
export function leadingTimestamp(
  timestamp: Timestamp,
  bytes: Buffer,
  start: number,
  end: number,
): OwnTimestamp | undefined {
  const match = isDigit(bytes[start]) || isLetter(bytes[start]) ? timestampAt(timestamp, bytes, start, end) : undefined;
  if (!match || match.shape.isWeak || !timestamp.hasSeconds) return undefined;
  const colon = findByte(bytes, 0x3a, start, match.end);
  const isHint =
    isDigit(bytes[colon - 1]) && isDigit(bytes[colon + 1]) && isDigit(bytes[colon + 2]) && bytes[colon + 3] === 0x3a;
  if (!isHint || colon + 4 >= match.end || colon + MAX_HINT_BYTES > start + HINT_REACH) return undefined;
  return { match, anchor: FIRST_COLUMN, isSure: true, zone: zoneAfter(timestamp) };
}

/** Finds the timestamp of a line that is neither indented nor JSON. */
export function searchText(timestamp: Timestamp, bytes: Buffer, start: number, end: number): OwnTimestamp | undefined {
  const head = bytes.toString('latin1', start, Math.min(end, start + LOOKAHEAD_BYTES));
  return (PAIRS.test(head) && inPairs(timestamp, bytes, start, end)) || inHeader(timestamp, bytes, start, end, head);
}

/** Whether the spaces pad a level, as in ` INFO`. */
function isPadded(bytes: Buffer, start: number): boolean {
  const next = bytes[start + 1];
  return bytes[start] === 0x20 && (next === 0x49 || next === 0x57);
}

function inHeader(
  timestamp: Timestamp,
  bytes: Buffer,
  start: number,
  end: number,
  head: string,
): OwnTimestamp | undefined {
  let from = start;
  HINT.lastIndex = 0;
  for (let hints = 0; hints < MAX_HINTS && HINT.test(head); hints++) {
    const stop = start + HINT.lastIndex;
    for (const match of findTimestamps(timestamp, bytes, start, stop, end, Math.max(from, stop - HINT_REACH))) {
      const before = head.slice(0, match.start - start);
      const after = textAfter(bytes, match.end, end);
      // A date alone, a part of a file's name, and a number or a time of day within the line say nothing.
      if (!match.format.hasClock || /[A-Za-z\d][._/-]$/.test(before)) continue;
      const standing = standingOf(before, after);
      const hasLevel = match.shape.isWeak && (declaresLevel(after) || declaresLevel(before));
      if (match.shape.isWeak && !(standing === 'leading' ? /[A-Za-z]/.test(after) : hasLevel)) continue;
      // A list of files gives times to the minute.
      const isOwn = standing === 'leading' || (standing === 'inHeader' && hasSeconds(timestamp, match));
      const anchor: Anchor = { kind: 'column', number: columnAt(bytes, start, match.start) };
      // A row of a printed table has bars too.
      const mayBeCell = /\| *$/.test(before) && !declaresLevel(before) && !declaresLevel(after);
      const isSure = match.shape.isWeak ? hasLevel && timestamp.epoch === ABSENT : !mayBeCell;
      if (isOwn) return { match, anchor, isSure, zone: zoneAfter(timestamp) };
      if (match.shape.isWeak) continue;
      // A format of one line may have its timestamp after any amount of text.
      return oneLineFormatOf(bytes, start, end) ? { match, anchor: { kind: 'anywhere' }, isSure } : undefined;
    }
    from = stop;
  }
  return undefined;
}

function hasSeconds(timestamp: Timestamp, { format }: TimestampMatch): boolean {
  return !format.text.includes('clock') || timestamp.hasSeconds;
}

function inPairs(timestamp: Timestamp, bytes: Buffer, start: number, end: number): OwnTimestamp | undefined {
  const text = bytes.toString('latin1', start, Math.min(end, start + MAX_KEYED_BYTES));
  const pairs = [...text.matchAll(KEY)].filter(([, key]) => key !== undefined);
  const isEvent = /(?:CEF|LEEF):/.test(text);
  // A lone pair is more likely a line of a dump.
  if (pairs.length < 2 && !isEvent) return undefined;
  const found = pairs.flatMap(({ 0: opening, 1: key, 2: audit, index }) => {
    const penalty = audit ? 0 : keyPenalty(key);
    const anchor: Anchor = { kind: 'after', text: opening };
    const at = start + index + opening.length;
    return (penalty < (isEvent ? 2 : 1) && inValue(timestamp, bytes, at, end, key, anchor, penalty, true)) || [];
  });
  return bestOf(found, timestamp, bytes, start, end);
}

function underJsonKey(
  timestamp: Timestamp,
  bytes: Buffer,
  start: number,
  end: number,
  isRecord: boolean,
): OwnTimestamp | undefined {
  const found: Keyed[] = [];
  for (keys.begin(bytes, start, end); keys.advance(); ) {
    const { depth, keyStart, keyEnd, valueStart } = keys;
    // MongoDB's records have their time under `t.$date`.
    const isTop = depth === 1 || (depth === 2 && bytes[keyStart] === 0x24 && keyStart - start < 10);
    if (!isTop && !isRecord) continue;
    const key = bytes.toString('utf8', keyStart, keyEnd);
    const penalty = keyPenalty(key) + (isTop ? 0 : 0.5);
    if (penalty >= (isRecord ? 2 : 1)) continue;
    const anchor: Anchor = { kind: 'json', key, depth };
    const keyed = inValue(timestamp, bytes, valueStart, end, key, anchor, penalty, isTop && penalty < 1);
    // No later key can be better, or has anything to add.
    if (keyed?.penalty === 0 && timestamp.isComplete) return keyed;
    if (keyed) found.push(keyed);
  }
  return bestOf(found, timestamp, bytes, start, end);
}

function inValue(
  timestamp: Timestamp,
  bytes: Buffer,
  valueStart: number,
  end: number,
  key: string,
  anchor: Anchor,
  penalty: number,
  isSure: boolean,
): Keyed | undefined {
  for (const at of valueStarts(bytes, valueStart, end)) {
    const match = timestampAt(timestamp, bytes, at, end);
    if (!match) continue;
    const zone = zoneInName(key);
    const hasZone = timestamp.epoch !== ABSENT || timestamp.offset !== NO_OFFSET || zone !== undefined;
    return { match, anchor, isSure, zone, penalty: penalty + (hasZone ? 0 : 0.2) + (match.format.hasClock ? 0 : 1) };
  }
  return undefined;
}

/** Reads the best of a record's keyed timestamps, with a date and a zone from its other keys if it needs them. */
function bestOf(found: Keyed[], timestamp: Timestamp, bytes: Buffer, start: number, end: number): Keyed | undefined {
  const [best] = found.sort((a, b) => a.penalty - b.penalty);
  if (!best) return undefined;
  best.match.format.read(timestamp, bytes, best.match.start, end);
  if (timestamp.epoch !== ABSENT || timestamp.offset !== NO_OFFSET) return best;
  const dated = timestamp.day === ABSENT ? found.find(({ match }) => !match.format.hasClock) : undefined;
  if (dated?.match.format.read(date, bytes, dated.match.start, end)) timestamp.takeDate(date);
  const field = ZONE_FIELD.exec(bytes.toString('latin1', start, Math.min(end, start + MAX_KEYED_BYTES)));
  const hasField = field && zoneReading.read(timestamp, bytes, start + field.index + field[0].length, end);
  return { ...best, zone: best.zone ?? (hasField ? zoneReading.zone : undefined) };
}

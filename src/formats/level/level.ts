/**
 * The level that an event declares. It is never guessed from the message.
 *
 * Invariant: an event has one of the spellings that `spellings.ts` lists for its level. A new way to read a level needs
 * its spelling there, or an indexed search would miss what a scan finds.
 */

import type { TableLayout } from '../../event/events.js';
import { removeColours } from '../../terms/decodings.js';
import { foldCase } from '../../terms/tokenizer.js';
import { splitCells } from '../csv/cells.js';
import { embeddedJsonStart, isJsonObject } from '../json/fields.js';
import { firstPairValue } from '../logfmt/fields.js';
import { syslogHeaderLength } from '../syslog/fields.js';
import { levelInHeader } from './header.js';
import { LEVEL_KEY, levelInJson } from './json-level.js';
import { levelInLayout } from './layouts.js';
import { type Level, levelNamed, SYSLOG_PRIORITY } from './names.js';

/** A priority's number is in every clock too. Not looking for one in these lets the index narrow them by words. */
export const TYPES_WITHOUT_PRIORITY: readonly string[] = ['json', 'logfmt', 'access_combined'];

const PRIORITY = /^<(\d{1,3})>/;
/** Logfmt's usual opening would be found further on too. It is here because it is so common. */
const LOGFMT_OR_REDIS = /^\d+(?:-[\d:.TZ+-]+ level=([a-z]+) |:[MSCX] \d\d \w{3} (?:\d{4} )?[\d:.]+ ([.*#-]) )/;
const REDIS_MARKS: Readonly<Record<string, Level>> = { '.': 'debug', '-': 'debug', '*': 'info', '#': 'warn' };
/** java.util.logging puts the level on the line after the time. */
const SECOND_LINE = /^[^\n]{1,40} [AP]M [\w.$]+(?: \S+)?\r?\n([A-Z]{4,7}): /;
const IS_LEVEL_KEY = new RegExp(`^(?:${LEVEL_KEY})$`, 'i');
const MAY_HAVE_PAIR = /(?:level|lvl|severity|name|text)=/i;
/** Two words of a sentence, which make what follows a part of the message. */
const ENDS_IN_PROSE = /(?<!\S)[A-Za-z]+ [a-z]+:? $/;
const PROSE_REACH = 60;
const isLevelKey = (key: string): boolean => key === 'level' || IS_LEVEL_KEY.test(key);

export function declaredLevel(raw: string, sourcetype: string, table: TableLayout | undefined): Level | undefined {
  const text = removeColours(raw);
  if (table) return levelInCells(text, table);
  if (isJsonObject(text)) return levelInJson(text, text.indexOf('{'));
  const opening = levelAtStart(text, sourcetype);
  if (opening) return opening;
  // What a program prints reaches syslog with a header of its own.
  const messageAt = syslogHeaderLength(text);
  const message = text.slice(messageAt);
  return levelInLayout(message) ?? levelInHeader(text, messageAt)?.level ?? levelAfterHeader(message);
}

function levelAtStart(text: string, sourcetype: string): Level | undefined {
  const first = text.charCodeAt(0);
  if (first === 0x3c)
    return TYPES_WITHOUT_PRIORITY.includes(foldCase(sourcetype))
      ? undefined
      : SYSLOG_PRIORITY.get(PRIORITY.exec(text)?.[1] ?? '');
  const parts = first <= 0x39 && LOGFMT_OR_REDIS.exec(text);
  return parts ? (parts[1] ? levelNamed(parts[1]) : REDIS_MARKS[parts[2]]) : undefined;
}

function levelAfterHeader(text: string): Level | undefined {
  const value = text.includes('=') && MAY_HAVE_PAIR.test(text) ? firstPairValue(text, isLevelKey) : undefined;
  if (value !== undefined) return isPairInSentence(text) ? undefined : levelNamed(value);
  const start = embeddedJsonStart(text);
  if (start >= 0) return followsProse(text, start) ? undefined : levelInJson(text, start);
  return text.includes('M ') && text.includes('\n') ? levelNamed(SECOND_LINE.exec(text)?.[1] ?? '') : undefined;
}

/** As in "changed it to level=debug". Among other pairs, it is an attribute that follows the message. */
function isPairInSentence(text: string): boolean {
  const equals = text.indexOf('=');
  return !text.includes('=', equals + 1) && followsProse(text, text.lastIndexOf(' ', equals) + 1);
}

function followsProse(text: string, at: number): boolean {
  return ENDS_IN_PROSE.test(text.slice(Math.max(at - PROSE_REACH, 0), at));
}

const levelColumns = new WeakMap<TableLayout, number>();

function levelInCells(text: string, table: TableLayout): Level | undefined {
  let column = levelColumns.get(table);
  if (column === undefined) {
    const names = table.columns.map((name) => name.replaceAll(' ', ''));
    // Windows exports a number as Level, and its word beside it.
    column = Math.max(names.indexOf('LevelDisplayName'), names.findIndex(isLevelKey));
    levelColumns.set(table, column);
  }
  return column < 0 ? undefined : levelNamed(splitCells(text, table.delimiter)[column] ?? '');
}

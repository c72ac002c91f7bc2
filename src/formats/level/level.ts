/** The level that an event declares, by the rules of the formats. A level is never guessed from the message. */

import type { TableLayout } from '../../event/events.js';
import { removeColours } from '../../terms/decodings.js';
import { foldCase } from '../../terms/tokenizer.js';
import { levelInCells } from '../csv/level.js';
import type { Spelling } from '../format.js';
import { isJsonObject } from '../json/fields.js';
import { FORMATS } from '../registry.js';
import { LEVEL_WORDS, type Level, levelNamed } from './names.js';

const RULES = FORMATS.flatMap(({ level }) => level ?? []);
const WRAPPERS = FORMATS.flatMap(({ wrapperLength }) => wrapperLength ?? []);
const IN_MESSAGE = RULES.flatMap(({ inMessage }) => inMessage ?? []);
const IN_JSON = RULES.flatMap(({ inJson }) => inJson ?? []);
const atLineStart = joinPatterns('atLineStart');
const atMessageStart = joinPatterns('atMessageStart');

export function declaredLevel(raw: string, sourcetype: string, table: TableLayout | undefined): Level | undefined {
  const text = removeColours(raw);
  if (table) return levelInCells(text, table);
  if (isJsonObject(text)) return firstLevel(IN_JSON, text, text);
  const opening = atLineStart(text, sourcetype);
  if (opening) return opening;
  let message = text;
  for (const wrapperLength of WRAPPERS) message = message.slice(wrapperLength(message));
  return atMessageStart(message, sourcetype) ?? firstLevel(IN_MESSAGE, message, text);
}

function firstLevel(readers: typeof IN_MESSAGE, message: string, text: string): Level | undefined {
  for (const read of readers) {
    const level = read(message, text);
    if (level !== undefined) return level ?? undefined;
  }
  return undefined;
}

/** Tries the patterns of all rules as one regex. The number of the group that matched identifies the rule. */
function joinPatterns(kind: 'atLineStart' | 'atMessageStart'): (text: string, sourcetype: string) => Level | undefined {
  const rules = RULES.filter((rule) => rule[kind]);
  const joined = new RegExp(`^(?:${rules.map((rule) => rule[kind]).join('|')})`);
  return (text, sourcetype) => {
    const match = joined.exec(text);
    if (!match) return undefined;
    const number = match.findLastIndex(Boolean);
    const { scale, notIn } = rules[number - 1];
    if (notIn?.includes(foldCase(sourcetype))) return undefined;
    return scale ? scale.get(match[number]) : levelNamed(match[number]);
  };
}

/** An event that declares the level has at least one of these spellings, so the index can prune by them. */
export function levelSpellings(level: Level): Spelling[] {
  const distinct = new Set(RULES.map(({ spellings }) => spellings));
  const others = [...distinct].flatMap((spellings) => (spellings === 'words' ? [] : spellings(level)));
  return [{ anyOf: LEVEL_WORDS[level] }, ...others.filter(({ anyOf }) => anyOf.length > 0)];
}

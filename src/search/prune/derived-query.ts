/** The index query for a value that is derived from an event's text, and is not written in it. */

import { INDEXED_LEVELS } from '../../fields/event-fields.js';
import { POD_FIELDS } from '../../formats/container/pod-path.js';
import type { Spelling } from '../../formats/format.js';
import { levelSpellings } from '../../formats/level/level.js';
import { isLevelField, keysOf, LEVEL_WORDS, LEVELS, type Level } from '../../formats/level/names.js';
import { allFormats } from '../../formats/registry.js';
import type { FieldTest } from '../../match/clause.js';
import { severityTest, valueTest } from '../../match/value-match.js';
import {
  ANY_EVENT,
  type IndexQuery,
  indexedQuery,
  join,
  NO_EVENT,
  named,
  negate,
  outsideTime,
  type TermQuery,
  textQuery,
  tokenQuery,
} from './index-query.js';

/** Every event whose derived value passes the test also matches this query. */
export function derivedQuery(test: FieldTest): IndexQuery {
  if (isLevelField(test.field)) return join('or', levelsOf(test).map(levelQuery));
  if (!derivedNames().has(test.field)) return NO_EVENT;
  const passes = valueTest(test);
  if (allFormats().some(({ computedFields }) => computedFields?.includes(test.field))) return ANY_EVENT;
  const values = allFormats().flatMap(({ derivedFields }) => Object.entries(derivedFields?.get(test.field) ?? {}));
  const words = values.flatMap(([value, words]) => (passes(value) ? words : []));
  const inPath = POD_FIELDS.includes(test.field) ? [equals('source', `*${test.value}*`)] : [];
  return join('or', [...[...new Set(words)].map(textQuery), ...inPath]);
}

let knownNames: ReadonlySet<string> | undefined;

/** The rules for one field can read a hundred others, and few of those are derived. */
function derivedNames(): ReadonlySet<string> {
  if (knownNames) return knownNames;
  const names = new Set<string>(POD_FIELDS);
  for (const { computedFields, derivedFields } of allFormats()) {
    for (const name of computedFields ?? []) names.add(name);
    for (const name of derivedFields?.keys() ?? []) names.add(name);
  }
  knownNames = names;
  return names;
}

/** The commonest words for the levels that a test accepts. */
export function usualLevelTerms(test: FieldTest): TermQuery[] {
  const levels = isLevelField(test.field) ? levelsOf(test) : [];
  return [...levels, ...(levels.includes('warn') ? ['warning'] : [])].map(tokenQuery);
}

function levelsOf(test: FieldTest): Level[] {
  return LEVELS.filter(severityTest(test) ?? valueTest(test));
}

const levelQueries: Partial<Record<Level, IndexQuery>> = {};

function levelQuery(level: Level): IndexQuery {
  levelQueries[level] ??= spellingsQuery(level);
  return levelQueries[level];
}

function spellingsQuery(level: Level): IndexQuery {
  const indexed = INDEXED_LEVELS.flatMap(([field, scale]) =>
    (scale ? keysOf(scale, level) : LEVEL_WORDS[level]).map((value) => equals(field, value)),
  );
  const inText = levelSpellings(level).map(spellingQuery);
  return named(`a spelling of the level ${level}`, join('or', [...inText, ...indexed]));
}

function spellingQuery({ anyOf, beside = '', onlyIn, notIn = [] }: Spelling): IndexQuery {
  const termQuery = (term: string): IndexQuery =>
    term.endsWith('?') ? { kind: 'prefix', text: term.replaceAll('?', ''), bytes: term.length } : textQuery(term);
  const hasType = (type: string): IndexQuery => equals('sourcetype', type);
  const types = [onlyIn ? join('or', onlyIn.map(hasType)) : ANY_EVENT, ...notIn.map(hasType).map(negate)];
  return join('and', [
    ...types,
    join('or', [beside].flat().map(textQuery)),
    outsideTime(join('or', anyOf.map(termQuery))),
  ]);
}

function equals(field: string, value: string): IndexQuery {
  return indexedQuery({ field, comparison: '=', value });
}

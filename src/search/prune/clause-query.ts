/** Turns a search clause into an index query, under the invariant of `index-query.ts`. */

import { plural } from '../../base/text.js';
import { COMPUTED_FIELDS } from '../../fields/computed-fields.js';
import { STREAM_FIELDS } from '../../fields/event-fields.js';
import { isLevelField } from '../../formats/level/names.js';
import { type Clause, type FieldTest, testsOf } from '../../match/clause.js';
import { severityTest, subnetTest, valueTest } from '../../match/value-match.js';
import { isLongToken } from '../../terms/keys.js';
import { foldCase, tokenize } from '../../terms/tokenizer.js';
import { MATCHED } from '../scan/added-fields.js';
import type { FieldReaders } from '../scan/field-readers.js';
import { derivedQuery } from './derived-query.js';
import { ANY_EVENT, indexedQuery, join, named, negate, type Pruning, textQuery } from './index-query.js';

const CANNOT_PRUNE: Pruning = { indexQuery: ANY_EVENT, isExact: false };
/** For a longer list of alternatives, the index query would cost more than scanning the events. */
const MAX_PRUNING_TESTS = 50_000;

/** With `ignoresLevels`, a test of the level keeps every event. */
export function pruningOf(clause: Clause, fields: FieldReaders, ignoresLevels = false): Pruning {
  switch (clause.kind) {
    case 'text':
      if (clause.tokenBytes)
        return {
          indexQuery: { kind: 'prefix', text: foldCase(clause.pattern.slice(0, -1)), bytes: clause.tokenBytes },
          isExact: false,
        };
      return { indexQuery: textQuery(clause.pattern), isExact: !clause.matchCase && isOneToken(clause.pattern) };
    case 'segment':
      return { indexQuery: textQuery(clause.pattern), isExact: false };
    case 'field':
      return ignoresLevels && isLevelField(clause.field) ? CANNOT_PRUNE : withAddedFields(clause, fields);
    case 'indexed':
      return { indexQuery: indexedQuery({ ...clause, comparison: '=' }), isExact: true };
    case 'time':
    case 'subsearch':
      return CANNOT_PRUNE;
    case 'not': {
      const { indexQuery, isExact } = pruningOf(clause.operand, fields, ignoresLevels);
      return isExact ? { indexQuery: negate(indexQuery), isExact } : CANNOT_PRUNE;
    }
    case 'and':
    case 'or': {
      if (clause.kind === 'or' && testsOf(clause).length > MAX_PRUNING_TESTS) return CANNOT_PRUNE;
      const parts = clause.operands.map((operand) => pruningOf(operand, fields, ignoresLevels));
      const queries = parts.map(({ indexQuery }) => indexQuery);
      return { indexQuery: join(clause.kind, queries), isExact: parts.every(({ isExact }) => isExact) };
    }
  }
}

function withAddedFields(test: FieldTest, fields: FieldReaders): Pruning {
  const { terms } = fields.added;
  if (terms && test.field === MATCHED) {
    const entries = terms.filter(valueTest(test));
    const label = `one of ${plural(entries.length, 'entry', 'entries')} of the list`;
    return { indexQuery: named(label, join('or', entries.map(textQuery))), isExact: false };
  }
  // The index cannot find a value that is cut from inside a word, so every event that such a rule is tried on is kept.
  const scopes = fields.scopesCutting(test.field).map((scope) => pruningOf(scope, fields).indexQuery);
  const own = fieldPruning(test);
  return scopes.length === 0 ? own : { indexQuery: join('or', [own.indexQuery, ...scopes]), isExact: false };
}

function fieldPruning(test: FieldTest): Pruning {
  const { field, comparison, value, matchCase } = test;
  if ((STREAM_FIELDS as readonly string[]).includes(field)) {
    // The lexicon has these values with their case folded, which is all that = and != look at.
    const ignoresCase = !matchCase && (comparison === '=' || comparison === '!=');
    return ignoresCase || comparison === '=' ? { indexQuery: indexedQuery(test), isExact: ignoresCase } : CANNOT_PRUNE;
  }
  const isFromText = !COMPUTED_FIELDS.has(field) && !['_time', '_line', 'index'].includes(field);
  if (severityTest(test)) return { indexQuery: derivedQuery(test), isExact: false };
  if (comparison !== '=' || !isFromText || subnetTest(value)) return CANNOT_PRUNE;
  const asWritten = field === '_level' ? [] : [textQuery(value), indexedQuery(test)];
  return { indexQuery: join('or', [...asWritten, derivedQuery(test)]), isExact: false };
}

function isOneToken(pattern: string): boolean {
  const [token] = tokenize(pattern);
  return token?.start === 0 && token.end === pattern.length && !isLongToken(foldCase(pattern));
}

/** The index query for a test of one of an event's own fields. */

import { COMPUTED_FIELDS } from '../../fields/computed-fields.js';
import { STREAM_FIELDS } from '../../fields/event-fields.js';
import type { FieldTest } from '../../match/clause.js';
import { severityTest, subnetTest } from '../../match/value-match.js';
import { derivedQuery } from './derived-query.js';
import { ANY_EVENT, indexedQuery, join, type Pruning, textQuery } from './index-query.js';

export const CANNOT_PRUNE: Pruning = { indexQuery: ANY_EVENT, isExact: false };

/**
 * With `exceptInText`, the query leaves out the events that have the value only as words of their text, and with
 * `exceptIndexed`, those that have it only as an indexed field.
 */
export function ownFieldPruning(test: FieldTest, exceptInText = false, exceptIndexed = false): Pruning {
  const { field, comparison, value, matchCase } = test;
  if ((STREAM_FIELDS as readonly string[]).includes(field)) {
    // The lexicon has these values with their case folded, which is all that = and != look at.
    const ignoresCase = !matchCase && (comparison === '=' || comparison === '!=');
    return ignoresCase || comparison === '=' ? { indexQuery: indexedQuery(test), isExact: ignoresCase } : CANNOT_PRUNE;
  }
  const isFromText = !COMPUTED_FIELDS.has(field) && !['_time', '_line', 'index'].includes(field);
  if (severityTest(test)) return { indexQuery: derivedQuery(test), isExact: false };
  if (comparison !== '=' || !isFromText || subnetTest(value)) return CANNOT_PRUNE;
  const asWritten =
    field === '_level'
      ? []
      : [...(exceptInText ? [] : [textQuery(value)]), ...(exceptIndexed ? [] : [indexedQuery(test)])];
  return { indexQuery: join('or', [...asWritten, derivedQuery(test)]), isExact: false };
}

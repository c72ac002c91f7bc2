/** Rewrites an index query so that a long list of similar parts takes one walk or look-up, not one for each. */

import { groupBy } from '../../base/group-by.js';
import { plural } from '../../base/text.js';
import { anyEqualsTest } from '../../match/value-list.js';
import { type IndexQuery, join, negate, type ValuesQuery } from './index-query.js';

/** Shorter lists are left as they were written, to be named in messages. */
const MIN_LIST_LENGTH = 8;

/** The same events satisfy the result. */
export function withLists(query: IndexQuery): IndexQuery {
  if (query.kind === 'not') return negate(withLists(query.operand));
  if (query.kind !== 'and' && query.kind !== 'or') return query;
  const { kind, operands } = query;
  if (operands.length < MIN_LIST_LENGTH) return join(kind, operands.map(withLists));

  // Only the default fields are tested with !=, and an event has one value of each.
  const comparison = kind === 'or' ? '=' : '!=';
  const isListed = (part: IndexQuery): part is ValuesQuery =>
    part.kind === 'values' && part.source?.comparison === comparison;
  const lists = Array.from(groupBy(operands.filter(isListed), ({ field }) => field).values(), (parts) =>
    listQuery(parts, comparison),
  );
  const negated = kind === 'and' ? operands.flatMap((part) => (part.kind === 'not' ? [part.operand] : [])) : [];
  const others = operands.filter((part) => !isListed(part) && !(kind === 'and' && part.kind === 'not'));
  if (negated.length > 0) others.push(negate(join('or', negated)));
  return join(kind, [...others.map(withLists), ...lists]);
}

function listQuery(parts: readonly ValuesQuery[], comparison: '=' | '!='): IndexQuery {
  if (parts.length === 1) return parts[0];
  const { field } = parts[0];
  const equalsAny = anyEqualsTest(parts.flatMap(({ source }) => source?.value ?? []));
  return {
    kind: 'values',
    field,
    test: comparison === '=' ? equalsAny : (value) => !equalsAny(value),
    label: `${field} ${comparison === '=' ? 'IN' : 'NOT IN'} (${plural(parts.length, 'value')})`,
  };
}

/**
 * An index query: a Boolean tree of terms that every matching event has.
 *
 * Invariant: no matching event fails the query. Keeping an event too many costs time; dropping one loses a result
 * unseen. So whatever the index cannot judge keeps every event, and so does the NOT of anything inexact.
 */

import type { FieldTest } from '../../match/clause.js';
import { subnetTest, type ValueTest, valueTest } from '../../match/value-match.js';
import { type Hash, hashKey } from '../../terms/kernel.js';
import { addressKey, fieldKey, tokenKey } from '../../terms/keys.js';
import { markersOfToken } from '../../terms/time-terms.js';
import { CharacterClass, classOf, findAddresses, foldCase, type Token, tokenize } from '../../terms/tokenizer.js';

export type IndexQuery =
  | TermQuery
  | WildcardQuery
  /** The same as its operand, but with a shorter label for messages. */
  | { readonly kind: 'named'; readonly label: string; readonly operand: IndexQuery }
  | ValuesQuery
  | KeysQuery
  | { readonly kind: 'not'; readonly operand: IndexQuery }
  | { readonly kind: 'and' | 'or'; readonly operands: readonly IndexQuery[] };

export interface TermQuery {
  readonly kind: 'term';
  readonly key: Buffer;
  readonly hash: Hash;
  readonly label: string;
  /** The terms that stand for this one where it is part of a timestamp that a bucket does not index. */
  readonly markers: readonly TermQuery[];
  /** Set if only an occurrence outside any timestamp counts. */
  readonly isOutsideTime?: boolean;
}

/** Any token that starts with, ends with or holds the text; with `bytes`, only one of that length. */
export interface WildcardQuery {
  readonly kind: 'prefix' | 'suffix' | 'infix';
  readonly text: string;
  readonly bytes?: number;
}

/** Any value of an indexed field that passes the test. */
export interface ValuesQuery {
  readonly kind: 'values';
  readonly field: string;
  readonly test: ValueTest;
  readonly label: string;
  /** The comparison that the test was made from. Absent for a list of values. */
  readonly source?: Pick<FieldTest, 'comparison' | 'value'>;
}

/** Any term that passes the test, within some ranges of the lexicon. Each is as `Lexicon.walk` takes it. */
export interface KeysQuery {
  readonly kind: 'keys';
  readonly ranges: readonly (readonly [first: Uint8Array, lastPrefix: Uint8Array])[];
  readonly test: (key: Buffer) => boolean;
  readonly label: string;
}

export interface Pruning {
  readonly indexQuery: IndexQuery;
  /** Whether every event that satisfies the query also matches the clause, so that postings alone can answer. */
  readonly isExact: boolean;
}

export const ANY_EVENT: IndexQuery = { kind: 'and', operands: [] };
export const NO_EVENT: IndexQuery = { kind: 'or', operands: [] };

export const keepsAll = (query: IndexQuery): boolean => query.kind === 'and' && query.operands.length === 0;
export const keepsNone = (query: IndexQuery): boolean => query.kind === 'or' && query.operands.length === 0;

export function indexedQuery({
  field,
  comparison,
  value,
}: Pick<FieldTest, 'field' | 'comparison' | 'value'>): IndexQuery {
  if (comparison === '=' && !value.includes('*') && !subnetTest(value))
    return termQuery(fieldKey(field, value), `${field}::${foldCase(value)}`);
  const label = comparison === '=' ? `${field}::${value}` : `${field}${comparison}${value}`;
  return {
    kind: 'values',
    field,
    test: valueTest({ comparison, value, matchCase: false }),
    label,
    source: { comparison, value },
  };
}

/** Wildcards cut the pattern into parts. A token that touches one may go on beyond it; any other is whole. */
export function textQuery(pattern: string): IndexQuery {
  const parts = foldCase(pattern).split('*');
  const queries = parts.flatMap((part, i) => partQueries(part, i > 0, i < parts.length - 1));
  return join('and', queries);
}

function partQueries(part: string, isOpenBefore: boolean, isOpenAfter: boolean): IndexQuery[] {
  const addresses = findAddresses(part).filter(
    ({ start, end }) => !(isOpenBefore && start === 0) && !(isOpenAfter && end === part.length),
  );
  // An address is far rarer than its four numbers, so looking those up too would only add work.
  const isInAddress = (token: Token): boolean =>
    addresses.some(({ start, end }) => token.start >= start && token.end <= end);
  const tokens = tokenize(part)
    .filter((token) => !isInAddress(token))
    .map(({ start, end }): IndexQuery => {
      const text = part.slice(start, end);
      const canGoOn = classOf(text.codePointAt(0) as number) !== CharacterClass.alone;
      const isOpenLeft = canGoOn && isOpenBefore && areMarks(part.slice(0, start));
      const isOpenRight = canGoOn && isOpenAfter && end === part.length;
      if (isOpenLeft) return { kind: isOpenRight ? 'infix' : 'suffix', text };
      return isOpenRight ? { kind: 'prefix', text } : tokenQuery(text);
    });
  return [
    ...addresses.map(({ octets, start, end }) => termQuery(addressKey(octets), part.slice(start, end))),
    ...tokens,
  ];
}

/** Combining marks start no token, but they continue one that began inside the wildcard. */
function areMarks(text: string): boolean {
  for (const character of text) if (classOf(character.codePointAt(0) as number) !== CharacterClass.mark) return false;
  return true;
}

/** The token's case must be folded. */
export function tokenQuery(token: string): TermQuery {
  const markers = markersOfToken(token).map((key) => termQuery(key, key.toString('latin1')));
  return termQuery(tokenKey(token), token, markers);
}

function termQuery(key: Buffer, label: string, markers: readonly TermQuery[] = []): TermQuery {
  return { kind: 'term', key, hash: hashKey(key), label, markers };
}

/** For terms that cannot come from a timestamp. A bucket that has them only there can then be skipped. */
export function outsideTime(query: IndexQuery): IndexQuery {
  if (query.kind === 'term') return query.markers.length > 0 ? { ...query, markers: [], isOutsideTime: true } : query;
  return 'operands' in query ? { ...query, operands: query.operands.map(outsideTime) } : query;
}

export const isWildcard = (query: IndexQuery): query is WildcardQuery =>
  query.kind === 'prefix' || query.kind === 'suffix' || query.kind === 'infix';

export function leavesOf(query: IndexQuery): IndexQuery[] {
  if ('operands' in query) return query.operands.flatMap(leavesOf);
  return 'operand' in query ? leavesOf(query.operand) : [query];
}

export function join(kind: 'and' | 'or', queries: readonly IndexQuery[]): IndexQuery {
  const operands = queries.flatMap((query) => (query.kind === kind ? query.operands : [query]));
  return (
    operands.find(kind === 'and' ? keepsNone : keepsAll) ?? (operands.length === 1 ? operands[0] : { kind, operands })
  );
}

export function named(label: string, operand: IndexQuery): IndexQuery {
  return keepsAll(operand) || keepsNone(operand) ? operand : { kind: 'named', label, operand };
}

/** Starts the label of the events to which only built-in rules may give a value. The field's name follows. */
export const BUILT_IN_RULE = 'a built-in rule for ';

export function isOfBuiltInRule(query: IndexQuery): boolean {
  return query.kind === 'named' && query.label.startsWith(BUILT_IN_RULE);
}

export function negate(query: IndexQuery): IndexQuery {
  if (keepsAll(query)) return NO_EVENT;
  return keepsNone(query) ? ANY_EVENT : { kind: 'not', operand: query };
}

/** The terms to ask the Bloom filter about. Those under NOT are left out: one event's term says nothing of others. */
export function filterTerms(query: IndexQuery): TermQuery[] {
  if (query.kind === 'term') return [query, ...query.markers];
  if (query.kind === 'named') return filterTerms(query.operand);
  return query.kind === 'and' || query.kind === 'or' ? query.operands.flatMap(filterTerms) : [];
}

export function queryText(query: IndexQuery): string {
  const operandText = (operand: IndexQuery): string =>
    'operands' in operand ? `(${queryText(operand)})` : queryText(operand);
  switch (query.kind) {
    case 'term':
    case 'values':
    case 'keys':
    case 'named':
      return query.label;
    case 'prefix':
      return query.bytes ? query.text.padEnd(query.bytes, '?') : `${query.text}*`;
    case 'suffix':
      return `*${query.text}`;
    case 'infix':
      return `*${query.text}*`;
    case 'not':
      return `NOT ${operandText(query.operand)}`;
    case 'and':
      return query.operands.map(operandText).join(' AND ');
    case 'or': {
      // Most tests of a common field have this alternative, and a bucket that lacks them all lacks the others.
      const written = query.operands.filter((operand) => !isOfBuiltInRule(operand));
      return (written.length > 0 ? written : query.operands).map(operandText).join(' OR ');
    }
  }
}

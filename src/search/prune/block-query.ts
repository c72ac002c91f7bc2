/** A clause as the lexicon of a bucket of blocks takes it: its parts, each with the index query that its matches satisfy. */

import type { Needle } from '../../bucket/columns.js';
import { type Clause, conjuncts } from '../../match/clause.js';
import { foldCase } from '../../terms/tokenizer.js';
import { type ClausePart, partsOf } from './clause-parts.js';
import { type IndexQuery, isWildcard, type Pruning } from './index-query.js';
import { withLists } from './list-query.js';

/**
 * The kinds are those of `RowFilter`, and two more. Every event that satisfies an `exact` query matches, and `words` asks
 * where the query's words are.
 */
export type BlockQuery =
  | { readonly kind: 'and' | 'or'; readonly operands: readonly BlockQuery[] }
  | { readonly kind: 'not'; readonly operand: BlockQuery }
  | { readonly kind: 'hint'; readonly operand: BlockQuery }
  | { readonly kind: 'exact' | 'perhaps' | 'words'; readonly query: IndexQuery }
  | { readonly kind: 'phrase'; readonly query: IndexQuery; readonly needle: Needle }
  | { readonly kind: 'fields'; readonly query: IndexQuery; readonly part: number; readonly isExact: boolean };

type Prune = (part: Clause) => Pruning;

export function blockQueryOf(clause: Clause, hints: readonly Clause[], prune: Prune): BlockQuery {
  const convert = (part: ClausePart): BlockQuery => {
    if (part.kind === 'not') return { kind: 'not', operand: convert(part.operand) };
    if ('operands' in part) return { kind: part.kind, operands: part.operands.map(convert) };
    const { indexQuery, isExact } = prune(part.clause);
    const query = withLists(indexQuery);
    if (part.kind === 'fields') return { kind: 'fields', query, part: part.number, isExact };
    const needle = isExact || part.clause.kind !== 'text' ? undefined : needleOf(part.clause);
    return needle ? { kind: 'phrase', query, needle } : { kind: isExact ? 'exact' : 'perhaps', query };
  };
  return { kind: 'and', operands: [convert(partsOf(clause).tree), ...hintQueries(hints.flatMap(conjuncts), prune)] };
}

export function queriesOf(query: BlockQuery): IndexQuery[] {
  if ('operands' in query) return query.operands.flatMap(queriesOf);
  return 'operand' in query ? queriesOf(query.operand) : [query.query];
}

/** Undefined if a wildcard is inside the pattern, or if it has nothing to look for. */
function needleOf({ pattern, matchCase }: { pattern: string; matchCase: boolean }): Needle | undefined {
  const [, before, text, after] = /^(\**)([^*]*)(\**)$/.exec(pattern) ?? [];
  if (!text || !/\S/.test(text)) return undefined;
  return { text: matchCase ? text : foldCase(text), isOpenBefore: !!before, isOpenAfter: !!after, matchCase };
}

/** The longest come first, since they are likely to leave the fewest rows. */
function hintQueries(hints: readonly Clause[], prune: Prune): BlockQuery[] {
  const queries = hints.map((hint): BlockQuery & { query: IndexQuery } => {
    const query = withLists(prune(hint).indexQuery);
    const isPhrase = hint.kind === 'text' && !hint.tokenBytes;
    const needle = isPhrase ? needleOf({ ...hint, pattern: withoutEndSigns(hint.longer ?? hint.pattern) }) : undefined;
    return needle ? { kind: 'phrase', query, needle } : { kind: 'perhaps', query };
  });
  const sizeOf = (hint: BlockQuery): number => (hint.kind === 'phrase' ? hint.needle.text.length : 0);
  // The start of a number is in most ids, so it would have every unit that has ids searched.
  const hasPhrase = queries.some((hint) => sizeOf(hint) > 0);
  return queries
    .filter(({ query }) => !(hasPhrase && isWildcard(query) && query.bytes))
    .sort((a, b) => sizeOf(b) - sizeOf(a))
    .map((operand) => ({ kind: 'hint', operand }));
}

/** A space or a colon at the end of a phrase is often in the skeleton, so the phrase would cross the edge of a value. */
function withoutEndSigns(pattern: string): string {
  return pattern.replace(/^\**[ :=,]+(?=[A-Za-z\d])/, '').replace(/(?<=[A-Za-z\d])[ :=,]+\**$/, '');
}

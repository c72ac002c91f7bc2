/** A clause as the lexicon of a bucket of blocks takes it: its parts, each with the index query that its matches satisfy. */

import type { Clause } from '../../match/clause.js';
import { foldCase, tokenize } from '../../terms/tokenizer.js';
import { type ClausePart, partsOf } from './clause-parts.js';
import type { IndexQuery, Pruning } from './index-query.js';

/** The kinds are those of `RowFilter`, but for `exact`: every event that satisfies its query matches. */
export type BlockQuery =
  | { readonly kind: 'and' | 'or'; readonly operands: readonly BlockQuery[] }
  | { readonly kind: 'not'; readonly operand: BlockQuery }
  | { readonly kind: 'exact' | 'perhaps' | 'hint'; readonly query: IndexQuery }
  | { readonly kind: 'phrase'; readonly query: IndexQuery; readonly text: string; readonly ends: PhraseEnds }
  | { readonly kind: 'fields'; readonly query: IndexQuery; readonly part: number; readonly isExact: boolean };

/** The labels of the terms with which a phrase starts and ends. Undefined if either end is a sign. */
type PhraseEnds = readonly [first: string, last: string] | undefined;

export function blockQueryOf(
  clause: Clause,
  hints: readonly IndexQuery[],
  prune: (part: Clause) => Pruning,
): BlockQuery {
  const convert = (part: ClausePart): BlockQuery => {
    if (part.kind === 'not') return { kind: 'not', operand: convert(part.operand) };
    if ('operands' in part) return { kind: part.kind, operands: part.operands.map(convert) };
    const { indexQuery: query, isExact } = prune(part.clause);
    if (part.kind === 'fields') return { kind: 'fields', query, part: part.number, isExact };
    const test = part.clause;
    if (isExact || test.kind !== 'text' || test.matchCase || test.pattern.includes('*') || !/\S/.test(test.pattern))
      return { kind: isExact ? 'exact' : 'perhaps', query };
    const text = foldCase(test.pattern);
    return { kind: 'phrase', query, text, ends: endsOf(text, query) };
  };
  const hinted = hints.map((query): BlockQuery => ({ kind: 'hint', query }));
  return { kind: 'and', operands: [convert(partsOf(clause).tree), ...hinted] };
}

function endsOf(text: string, query: IndexQuery): PhraseEnds {
  if (query.kind === 'term' && query.label === text) return [text, text];
  const tokens = tokenize(text);
  const last = tokens.at(-1);
  if (!last || tokens[0].start > 0 || last.end < text.length) return undefined;
  return [text.slice(0, tokens[0].end), text.slice(last.start)];
}

/**
 * A *row filter* says how to find the matches of one block. It is the search's clause, less whatever the lexicon has
 * settled for that block, and with the units in which each term is. It is plain data, so it can be sent to a worker.
 *
 * Each row passes a filter, fails it, or is left in doubt for the matcher.
 */

import type { Needle } from '../../bucket/columns.js';

export type RowFilter =
  | { readonly kind: 'and' | 'or'; readonly operands: readonly RowFilter[] }
  | { readonly kind: 'not'; readonly operand: RowFilter }
  | WordFilter
  /** The rows that have the needle, which may cross the edge of a value. They all pass the operand, which has its words. */
  | { readonly kind: 'phrase'; readonly needle: Needle; readonly operand: RowFilter }
  /** The part of the clause with this number, which tests only fields. Every row that matches it passes the operand. */
  | { readonly kind: 'fields'; readonly part: number; readonly operand: RowFilter }
  /** The rows that pass the operand are in doubt. */
  | { readonly kind: 'perhaps'; readonly operand: RowFilter }
  /** A later command drops the rows that fail the operand, so those need not. Any other row passes. */
  | { readonly kind: 'hint'; readonly operand: RowFilter };

export interface WordFilter {
  readonly kind: 'word';
  readonly needle: Needle;
  readonly units: readonly number[];
  /** Whether some event has the word only in a decoding. */
  readonly isHidden: boolean;
  /** How many of the block's events have the word, if that is known. */
  readonly count: number | undefined;
}

export const ALL_ROWS: RowFilter = { kind: 'and', operands: [] };
export const NO_ROWS: RowFilter = { kind: 'or', operands: [] };
export const SOME_ROWS: RowFilter = { kind: 'perhaps', operand: ALL_ROWS };

export const passesAll = (filter: RowFilter): boolean => filter.kind === 'and' && filter.operands.length === 0;
export const passesNone = (filter: RowFilter): boolean => filter.kind === 'or' && filter.operands.length === 0;

/** Cheap tests go first, and leave fewer rows for the others. */
const COSTS = { word: 0, hint: 1, perhaps: 1, phrase: 2, not: 3, and: 3, or: 3, fields: 4 } as const;

export function joinFilters(kind: 'and' | 'or', filters: readonly RowFilter[]): RowFilter {
  const operands: RowFilter[] = [];
  for (const filter of filters) {
    if (filter.kind === kind) for (const operand of filter.operands) operands.push(operand);
    else if ('operands' in filter && filter.operands.length === 0) return filter;
    else operands.push(filter);
  }
  return operands.length === 1
    ? operands[0]
    : { kind, operands: operands.sort((a, b) => COSTS[a.kind] - COSTS[b.kind]) };
}

export function negateFilter(operand: RowFilter): RowFilter {
  if (passesAll(operand)) return NO_ROWS;
  return passesNone(operand) ? ALL_ROWS : { kind: 'not', operand };
}

/** How many of a block's rows pass, if the lexicon has shown that. */
export function countOf(filter: RowFilter, rows: number): number | undefined {
  if (filter.kind === 'word') return filter.count;
  if (filter.kind !== 'not') return passesAll(filter) ? rows : undefined;
  const others = countOf(filter.operand, rows);
  return others === undefined ? undefined : rows - others;
}

export function countTests(filter: RowFilter): number {
  if ('operands' in filter) return filter.operands.reduce((sum, operand) => sum + countTests(operand), 0);
  return filter.kind === 'word' ? 1 : countTests(filter.operand) + Number(filter.kind === 'fields');
}

export function unitsOf(filter: RowFilter): readonly number[] {
  if ('operands' in filter) return filter.operands.flatMap(unitsOf);
  return filter.kind === 'word' ? filter.units : unitsOf(filter.operand);
}

/** Finds the rows of a lookup that match some values: exactly, in any case, by wildcard or by subnet. */

import type { LookupDefinition } from '../../../config/definitions.js';
import type { Cells } from '../../../lookups/lookup-csv.js';
import { ValueList } from '../../../match/value-list.js';
import { subnetTest, type ValueTest, wildcardTest } from '../../../match/value-match.js';
import { foldCase } from '../../../terms/tokenizer.js';
import { type Value, valuesOf } from '../../rows/row.js';

/** Takes a value for each key column, and gives the rows in the file's order. */
export type RowFinder = (values: readonly string[]) => readonly Cells[];

interface KeyColumn {
  readonly name: string;
  readonly position: number;
}

type Matching = Pick<LookupDefinition, 'wildcard' | 'cidr' | 'ignoreCase'>;

const EXACT: Matching = { wildcard: [], cidr: [], ignoreCase: false };

export function rowFinder(rows: readonly Cells[], columns: readonly KeyColumn[], matching = EXACT): RowFinder {
  const fold = matching.ignoreCase ? foldCase : (text: string): string => text;
  const hasPatterns = columns.some(({ name }) => matching.wildcard.includes(name) || matching.cidr.includes(name));
  if (hasPatterns) return byPatterns(rows, columns, matching, fold);
  const keyOf = (values: readonly string[]): string => fold(values.length === 1 ? values[0] : JSON.stringify(values));
  // Most keys have one row, whose number is kept without an array.
  const found = new Map<string, number | Cells[]>();
  rows.forEach((row, number) => {
    for (const key of tuplesOf(columns.map(({ position }) => row[position])).map(keyOf)) {
      const known = found.get(key);
      if (typeof known === 'object') known.push(row);
      else found.set(key, known === undefined ? number : [rows[known], row]);
    }
  });
  return (values) => {
    const known = found.get(keyOf(values)) ?? [];
    return typeof known === 'number' ? [rows[known]] : known;
  };
}

/** The column with the most distinct cells picks the rows to test, so that no value is tried against them all. */
function byPatterns(
  rows: readonly Cells[],
  columns: readonly KeyColumn[],
  { wildcard, cidr }: Matching,
  fold: (text: string) => string,
): RowFinder {
  const entries = rows.flatMap((row) =>
    tuplesOf(columns.map(({ position }) => row[position])).map((cells) => ({ row, cells })),
  );
  const variety = columns.map((_, i) => new Set(entries.map(({ cells }) => cells[i])).size);
  const leading = variety.indexOf(Math.max(...variety));
  const list = new ValueList(entries.map(({ cells }) => cells[leading]));
  const testOf = (cell: string, i: number): ValueTest => {
    const { name } = columns[i];
    const fits = wildcard.includes(name) ? wildcardTest(fold(cell)) : (value: string): boolean => value === fold(cell);
    return (cidr.includes(name) && subnetTest(cell)) || ((value) => fits(fold(value)));
  };
  const tests = new Map<number, ValueTest[]>();
  return (values) => {
    const numbers = new Set<number>();
    list.some(values[leading], (number) => {
      const own = tests.get(number) ?? entries[number].cells.map(testOf);
      tests.set(number, own);
      if (own.every((test, i) => test(values[i]))) numbers.add(number);
      return false;
    });
    return [...numbers].sort((a, b) => a - b).map((number) => entries[number].row);
  };
}

/** A multivalue gives a tuple for each value. Several multivalues are paired by position. A null gives none. */
export function tuplesOf(values: readonly (Value | undefined)[]): string[][] {
  if (values.length === 1) return valuesOf(values[0]).map((value) => [value]);
  const length = Math.max(...values.map((value) => (typeof value === 'object' ? value.length : 1)));
  const tuples = Array.from({ length }, (_, i) =>
    values.map((value) => (typeof value === 'object' ? value[i] : value)),
  );
  return tuples.flatMap((tuple) => (tuple.includes(undefined) ? [] : [tuple.map(String)]));
}

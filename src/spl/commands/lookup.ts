import { LogidxError } from '../../base/errors.js';
import { didYouMean } from '../../base/nearest.js';
import type { Cells, LookupTable } from '../../lookups/lookup-csv.js';
import { type Arguments, BOOLEAN } from '../parse/arguments.js';
import { joinColumns } from '../rows/columns.js';
import { requiring } from '../rows/required-fields.js';
import { type Row, setField, type Value, valuesOf } from '../rows/row.js';
import { valuesKey } from '../rows/row-key.js';
import type { CommandDefinition } from './definition.js';
import { parseLookupName } from './shared/lookup-name.js';

/** A column of the lookup file, and the row field that it is matched with or written to. */
interface Pair {
  readonly column: string;
  readonly field: string;
  /** True for OUTPUTNEW, which fills only a field that is null. */
  readonly isNew: boolean;
}

export const lookup: CommandDefinition = {
  name: 'lookup',
  syntax: 'lookup NAME COLUMN [AS FIELD]... [OUTPUT|OUTPUTNEW COLUMN [AS FIELD]...]',
  summary: "Adds fields from the matching rows of a CSV file in the store's lookups folder. Case counts.",
  example: 'error | lookup users name AS user OUTPUT team',
  parse(args) {
    args.options({ local: BOOLEAN, update: BOOLEAN });
    const name = parseLookupName(args);
    args.lookups.push(name);
    const keys = parsePairs(args, false);
    if (keys.length === 0) args.fail('lookup needs a column to match here.');
    const outputs: Pair[] = [];
    let isNew = false;
    while (!args.atEnd()) {
      isNew = !args.keyword('output') && args.keyword('outputnew');
      outputs.push(...parsePairs(args, isNew));
    }
    return {
      kind: 'streaming',
      requiredFields: (after) => requiring(fieldsOf(keys), after),
      start({ store }) {
        // The file is read at the first row, so that an earlier outputlookup in the pipeline has written it by then.
        let index: LookupIndex | undefined;
        return {
          columns: (before) => joinColumns(before, fieldsOf(index?.outputs ?? outputs)),
          step(row, emit) {
            index ??= new LookupIndex(name, store.readLookup(name), keys, outputs, isNew);
            index.fill(row);
            emit(row);
          },
        };
      },
    };
  },
};

function fieldsOf(pairs: readonly Pair[]): string[] {
  return pairs.map(({ field }) => field);
}

function parsePairs(args: Arguments, isNew: boolean): Pair[] {
  const pairs: Pair[] = [];
  while (!args.atEnd() && !args.sees('output') && !args.sees('outputnew')) {
    const column = args.required('a column');
    pairs.push({ column, field: args.keyword('as') ? args.required('a field') : column, isNew });
  }
  return pairs;
}

class LookupIndex {
  readonly outputs: readonly Pair[];
  /** The file's rows by key. Rows with the same key are merged into one, with multivalues in its columns. */
  private readonly found = new Map<string, Cells>();
  private readonly outputPositions: readonly number[] = [];

  constructor(
    name: string,
    { columns, rows }: LookupTable,
    private readonly keys: readonly Pair[],
    outputs: readonly Pair[],
    isNew: boolean,
  ) {
    const others = columns.filter((column) => !keys.some((key) => key.column === column));
    this.outputs = outputs.length > 0 ? outputs : others.map((column) => ({ column, field: column, isNew }));
    // An empty file has no header to check the names against.
    if (columns.length === 0) return;
    const positionOf = ({ column }: Pair): number => {
      if (columns.includes(column)) return columns.indexOf(column);
      throw new LogidxError('BAD_QUERY', {
        message: `The lookup "${name}" has no column "${column}".`,
        remedy: `${didYouMean(column, columns)}Its columns are: ${columns.join(', ')}.`,
      });
    };
    const keyPositions = keys.map(positionOf);
    this.outputPositions = this.outputs.map(positionOf);
    const repeated = new Map<string, Cells[]>();
    for (const row of rows) {
      for (const key of keysOf(keyPositions.map((position) => row[position]))) {
        const first = this.found.get(key);
        if (!first) this.found.set(key, row);
        else if (!repeated.get(key)?.push(row)) repeated.set(key, [first, row]);
      }
    }
    for (const [key, matches] of repeated) {
      const merged = columns.map((_, position) => columnOf(matches, position));
      this.found.set(key, merged);
    }
  }

  fill(row: Row): void {
    const matches = keysOf(this.keys.map(({ field }) => row.get(field))).map((key) => this.found.get(key));
    this.outputs.forEach(({ field, isNew }, i) => {
      if (!(isNew && row.has(field))) setField(row, field, columnOf(matches, this.outputPositions[i]));
    });
  }
}

function columnOf(rows: readonly (Cells | undefined)[], position: number): Cells[number] {
  if (rows.length === 1) return rows[0]?.[position];
  const values = rows.flatMap((row) => row?.[position] ?? []);
  return values.length > 1 ? values : values[0];
}

/** A multivalue gives a key for each value. Several multivalues are paired by position. */
function keysOf(values: readonly (Value | undefined)[]): readonly string[] {
  if (values.length === 1) return valuesOf(values[0]);
  const length = Math.max(...values.map((value) => (typeof value === 'object' ? value.length : 1)));
  const keys: string[] = [];
  for (let i = 0; i < length; i++) {
    const key = valuesKey(values.map((value) => (typeof value === 'object' ? value[i] : value)));
    if (key !== undefined) keys.push(key);
  }
  return keys;
}

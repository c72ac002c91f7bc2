/** Joins rows with a lookup's file. */

import { LogidxError } from '../../../base/errors.js';
import { LruMap } from '../../../base/lru-map.js';
import { didYouMean } from '../../../base/nearest.js';
import { detached } from '../../../base/text.js';
import type { LookupDefinition } from '../../../config/definitions.js';
import type { Cells } from '../../../lookups/lookup-csv.js';
import type { StoreAccess } from '../../context.js';
import { type Row, setField, type Value, valuesOf } from '../../rows/row.js';
import type { LookupCall, Pair } from './call.js';
import { type RowFinder, rowFinder, tuplesOf } from './row-finder.js';

const MAX_MERGED = 1000;

export class LookupJoin {
  readonly outputs: readonly Pair[];
  readonly definition: LookupDefinition | undefined;
  private readonly rows: readonly Cells[];
  private readonly keyPositions: readonly number[] = [];
  private readonly outputPositions: readonly number[] = [];
  private finder: RowFinder | undefined;
  /** The outputs of keys that many rows match, since merging those again for each event would be slow. */
  private readonly merged = new LruMap<Cells>(MAX_MERGED);

  constructor(
    private readonly call: LookupCall,
    store: Pick<StoreAccess, 'readLookup' | 'lookupDefinition'>,
  ) {
    const { name, keys, outputs, isNew } = call;
    const { columns, rows } = store.readLookup(name);
    this.rows = rows;
    this.definition = store.lookupDefinition(name);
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
    this.keyPositions = keys.map(positionOf);
    this.outputPositions = this.outputs.map(positionOf);
  }

  fill(row: Row): void {
    const values = this.outputsFor(this.call.keys.map(({ field }) => row.get(field)));
    this.outputs.forEach(({ field, isNew }, i) => {
      if (!(isNew && row.has(field))) setField(row, field, values[i]);
    });
  }

  /** A value for each output, given one for each key. */
  outputsFor(keys: readonly (Value | undefined)[]): Cells {
    const found = tuplesOf(keys).map((tuple) => this.outputsOf(tuple));
    return found.length === 1 ? found[0] : this.outputs.map((_, i) => columnOf(found, i));
  }

  /** The first key's cell in each row in which an output passes a test. */
  keysGiving(output: number, test: (value: string) => boolean): string[] {
    const [position, key] = [this.outputPositions[output], this.keyPositions[0]];
    return this.rows.flatMap((row) => (valuesOf(row[position]).some(test) ? valuesOf(row[key]) : []));
  }

  private outputsOf(tuple: readonly string[]): Cells {
    const { call, definition, outputPositions } = this;
    const key = this.merged.size > 0 ? JSON.stringify(tuple) : undefined;
    const known = key === undefined ? undefined : this.merged.get(key);
    if (known) return known;
    const columns = call.keys.map(({ column }, i) => ({ name: column, position: this.keyPositions[i] }));
    this.finder ??= rowFinder(this.rows, columns, definition);
    const matches = this.finder(tuple).slice(0, definition?.maxMatches);
    if (matches.length === 0) return this.outputs.map(() => definition?.default);
    const outputs = outputPositions.map((position) => columnOf(matches, position));
    if (matches.length > 1) this.merged.set(detached(key ?? JSON.stringify(tuple)), outputs);
    return outputs;
  }
}

function columnOf(rows: readonly Cells[], position: number): Cells[number] {
  if (rows.length === 1) return rows[0][position];
  const values = rows.flatMap((row) => row[position] ?? []);
  return values.length > 1 ? values : values[0];
}

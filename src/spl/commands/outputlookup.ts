import { LogidxError } from '../../base/errors.js';
import { didYouMean } from '../../base/nearest.js';
import { type Cells, checkLookupSize, encodeLookup, type LookupTable } from '../../lookups/lookup-csv.js';
import type { Columns } from '../command.js';
import { BOOLEAN, COUNT, oneOf, TEXT } from '../parse/arguments.js';
import { requiringAll } from '../rows/required-fields.js';
import { type Row, valuesOf } from '../rows/row.js';
import { RowBuffer } from '../runtime/row-buffer.js';
import type { CommandDefinition } from './definition.js';
import { parseLookupName } from './shared/lookup-name.js';

export const outputlookup: CommandDefinition = {
  name: 'outputlookup',
  syntax: 'outputlookup [append=BOOL] [key_field=FIELD] [create_empty=BOOL] [override_if_empty=BOOL] [max=N] NAME',
  summary: "Writes the rows to a CSV file in the store's lookups folder, in place of what it held, and passes them on.",
  example: 'login | stats latest(_time) as last_seen by user | outputlookup last_seen.csv',
  parse(args) {
    const options = args.options({
      append: BOOLEAN,
      create_empty: BOOLEAN,
      override_if_empty: BOOLEAN,
      max: COUNT,
      key_field: TEXT,
      create_context: oneOf('app', 'user', 'system'),
      createinapp: BOOLEAN,
      output_format: oneOf('splunk_sv_csv', 'splunk_mv_csv'),
    });
    const name = parseLookupName(args);
    args.end();
    const { key_field: keyField } = options;
    const {
      append = keyField !== undefined,
      create_empty = true,
      override_if_empty = true,
      max = Number.POSITIVE_INFINITY,
    } = options;

    const contentOf = (old: LookupTable | undefined, buffer: RowBuffer, given: Columns): Buffer => {
      const columns = [...new Set([...(old?.columns ?? []), ...(given ?? []), ...buffer.names])];
      const table = new KeyedRows(old?.rows ?? [], keyField === undefined ? -1 : columns.indexOf(keyField));
      const { rows } = table;
      let left = max;
      for (const page of buffer.pages()) {
        for (const row of page.slice(0, left)) table.put(cellsOf(row, columns));
        left = Math.max(left - page.length, 0);
        checkLookupSize(`The result for "${name}"`, {
          bytes: table.addedBytes,
          rows: rows.length,
          columns: columns.length,
        });
      }
      const bytes = encodeLookup({ columns, rows: table.current() });
      checkLookupSize(`The result for "${name}"`, { bytes: bytes.length });
      return bytes;
    };
    return {
      kind: 'sequential',
      writes: true,
      requiredFields: requiringAll,
      start: ({ store, memory }) => ({
        run: (input) =>
          RowBuffer.over(input, memory, async function* (buffer) {
            const isEmpty = buffer.pageCount === 0;
            if (!isEmpty && keyField !== undefined && !buffer.names.has(keyField)) refuseKey(keyField, buffer.names);
            if (!isEmpty || (override_if_empty && !append)) {
              await store.changeLookup(name, (old) =>
                isEmpty && !create_empty ? undefined : contentOf(append ? old() : undefined, buffer, input.columns()),
              );
            }
            yield* buffer.pages();
          }),
      }),
    };
  },
};

function cellsOf(row: Row, columns: readonly string[]): Cells {
  return columns.map((column) => {
    const value = row.get(column);
    return typeof value === 'number' ? String(value) : value;
  });
}

function refuseKey(keyField: string, names: Iterable<string>): never {
  throw new LogidxError('BAD_QUERY', {
    message: `The lookup was left as it is, because no row has the key_field "${keyField}".`,
    remedy: `${didYouMean(keyField, names)}Name the field that tells the rows apart.`,
  });
}

/** A lookup's rows, among which a new one takes the place of the first that has its key. */
class KeyedRows {
  readonly rows: Cells[];
  /** A lower bound on the size of the file. */
  addedBytes = 0;
  private readonly places = new Map<string, number>();
  private readonly replaced = new Set<string>();

  /** `column` is the position of the key, or -1 if there is none. */
  constructor(
    old: readonly Cells[],
    private readonly column: number,
  ) {
    this.rows = [...old];
    for (let i = old.length - 1; i >= 0; i--) {
      const key = this.keyOf(old[i]);
      if (key !== undefined) this.places.set(key, i);
    }
  }

  put(cells: Cells): void {
    const key = this.keyOf(cells);
    const place = (key === undefined ? undefined : this.places.get(key)) ?? this.rows.length;
    this.addedBytes += bytesOf(cells) - bytesOf(this.rows[place] ?? []);
    this.rows[place] = cells;
    if (key === undefined) return;
    this.places.set(key, place);
    this.replaced.add(key);
  }

  /** The rows, less the later ones of each key that was replaced, which would be out of date. */
  current(): Cells[] {
    return this.rows.filter((cells, i) => {
      const key = this.keyOf(cells);
      return key === undefined || !this.replaced.has(key) || this.places.get(key) === i;
    });
  }

  private keyOf(cells: Cells): string | undefined {
    const value = this.column < 0 ? undefined : cells[this.column];
    return value === undefined ? undefined : JSON.stringify(value);
  }
}

function bytesOf(cells: Cells): number {
  return cells.reduce((sum, cell) => sum + valuesOf(cell).join('').length, 0);
}

import { type Cells, checkLookupSize, encodeLookup, type LookupTable } from '../../lookups/lookup-csv.js';
import type { Columns } from '../command.js';
import { BOOLEAN, COUNT, oneOf } from '../parse/arguments.js';
import { requiringAll } from '../rows/required-fields.js';
import { type Row, textOf } from '../rows/row.js';
import { RowBuffer } from '../runtime/row-buffer.js';
import type { CommandDefinition } from './definition.js';
import { parseLookupName } from './shared/lookup-name.js';

export const outputlookup: CommandDefinition = {
  name: 'outputlookup',
  syntax: 'outputlookup [append=BOOL] [create_empty=BOOL] [override_if_empty=BOOL] [max=N] NAME',
  summary: "Writes the rows to a CSV file in the store's lookups folder, in place of what it held, and passes them on.",
  example: 'login | stats latest(_time) as last_seen by user | outputlookup last_seen.csv',
  parse(args) {
    const options = args.options({
      append: BOOLEAN,
      create_empty: BOOLEAN,
      override_if_empty: BOOLEAN,
      max: COUNT,
      createinapp: BOOLEAN,
      output_format: oneOf('splunk_sv_csv', 'splunk_mv_csv'),
    });
    const name = parseLookupName(args);
    args.end();
    const { append = false, create_empty = true, override_if_empty = true, max = Number.POSITIVE_INFINITY } = options;

    const contentOf = (old: LookupTable | undefined, buffer: RowBuffer, given: Columns): Buffer => {
      const columns = [...new Set([...(old?.columns ?? []), ...(given ?? []), ...buffer.names])];
      const rows: Cells[] = [...(old?.rows ?? [])];
      const end = rows.length + max;
      let leastBytes = 0;
      for (const page of buffer.pages()) {
        for (const row of page.slice(0, end - rows.length)) {
          rows.push(cellsOf(row, columns));
          for (const value of row.values()) leastBytes += textOf(value).length;
        }
        checkLookupSize(`The result for "${name}"`, { bytes: leastBytes, rows: rows.length, columns: columns.length });
      }
      const bytes = encodeLookup({ columns, rows });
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

import { BOOLEAN, TEXT } from '../parse/arguments.js';
import { requiring } from '../rows/required-fields.js';
import { FIELD_BYTES, type Row, textOf } from '../rows/row.js';
import { holdRows } from '../runtime/memory.js';
import { firstRows, pagesOf } from '../runtime/run.js';
import type { CommandDefinition } from './definition.js';

export const transpose: CommandDefinition = {
  name: 'transpose',
  syntax: 'transpose [N] [column_name=column] [header_field=] [include_empty=t]',
  summary: 'Turns the rows, or the first N, into columns.',
  example: '* | stats count avg(bytes) max(bytes) | transpose',
  parse(args) {
    const options = args.options({ column_name: TEXT, header_field: TEXT, include_empty: BOOLEAN });
    const count = args.count();
    args.end();
    const { column_name: first = 'column', header_field: header, include_empty: includesEmpty = true } = options;
    const limit = count || Infinity;
    return {
      kind: 'sequential',
      view: 'table',
      requiredFields: (after) => requiring([header ?? '*', '*'], after),
      start(environment) {
        const columns = new Set([first]);
        const addColumn = (row: Row, i: number): string => {
          const title = header === undefined ? undefined : row.get(header);
          let column = title === undefined ? `row ${i + 1}` : textOf(title);
          while (columns.has(column)) column += ` (row ${i + 1})`;
          columns.add(column);
          return column;
        };
        return {
          async *run(input) {
            const memory = environment.memory.account('transpose');
            const rows = await holdRows(firstRows(input, limit), memory);
            if (rows.length === 0) return;
            const turned = new Map<string, Row>();
            const rowFor = (field: string): Row =>
              turned.get(field) ?? (turned.set(field, new Map([[first, field]])).get(field) as Row);
            for (const field of input.columns() ?? []) rowFor(field);
            for (const [i, row] of rows.entries()) {
              memory.add(FIELD_BYTES * (row.size + 2));
              const column = addColumn(row, i);
              for (const [field, value] of row) if (includesEmpty || value !== '') rowFor(field).set(column, value);
            }
            if (header !== undefined) turned.delete(header);
            yield* pagesOf([...turned.values()].filter((row) => includesEmpty || row.size > 1));
          },
          columns: () => [...columns],
        };
      },
    };
  },
};

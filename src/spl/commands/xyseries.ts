import { compareText, detached } from '../../base/text.js';
import { BOOLEAN, TEXT } from '../parse/arguments.js';
import { requiring } from '../rows/required-fields.js';
import { keptValue, type Row, textOf } from '../rows/row.js';
import { pagesOf } from '../runtime/run.js';
import { groupField } from '../stats/clauses.js';
import { groupOrder } from '../stats/groups.js';
import { ENTRY_BYTES } from '../stats/reducer.js';
import { seriesColumn } from '../stats/series-options.js';
import type { CommandDefinition } from './definition.js';

export const xyseries: CommandDefinition = {
  name: 'xyseries',
  syntax: 'xyseries [sep=": "] [format="$AGG$: $VAL$"] X NAME VALUE...',
  summary: 'Makes a row for each value of X, with a column for each value of NAME that holds VALUE.',
  example: '* | stats count BY host status | xyseries host status count',
  parse(args) {
    const options = args.options({ sep: TEXT, format: TEXT, grouped: BOOLEAN });
    const [x, nameField] = [groupField(args), groupField(args)];
    const valueFields: string[] = [];
    do valueFields.push(groupField(args));
    while (!args.atEnd());
    const columnOf = (field: string, name: string): string => {
      const column = valueFields.length === 1 ? name : seriesColumn(field, name, options);
      return column === x ? `VALUE_${column}` : column;
    };
    return {
      kind: 'sequential',
      view: 'table',
      requiredFields: () => requiring([x, nameField, ...valueFields]),
      start(environment) {
        const memory = environment.memory.account('xyseries');
        const rows = new Map<string, Row>();
        const columns = new Set<string>();
        const rowAt = (xValue: string): Row => {
          if (!rows.has(xValue)) {
            const kept = detached(xValue);
            memory.add(4 * ENTRY_BYTES + kept.length);
            rows.set(kept, new Map([[x, kept]]));
          }
          return rows.get(xValue) as Row;
        };
        const add = (row: Row): void => {
          const [xValue, name] = [row.get(x), row.get(nameField)];
          if (xValue === undefined || name === undefined) return;
          const wide = rowAt(textOf(xValue));
          for (const field of valueFields) {
            const [column, value] = [detached(columnOf(field, textOf(name))), row.get(field)];
            if (value === undefined) continue;
            if (wide.has(column))
              environment.warn(`Several rows have the same ${x} and ${nameField}; xyseries kept the last of them.`);
            else memory.add(ENTRY_BYTES + column.length + textOf(value).length);
            wide.set(column, keptValue(value));
            columns.add(column);
          }
        };
        return {
          async *run(input) {
            for await (const page of input) page.forEach(add);
            const order = groupOrder([x]);
            yield* pagesOf([...rows.keys()].sort((a, b) => order([a], [b])).map(rowAt));
          },
          columns: () => [x, ...[...columns].sort(compareText)],
        };
      },
    };
  },
};

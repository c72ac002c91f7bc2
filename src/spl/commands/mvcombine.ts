import { TEXT } from '../parse/arguments.js';
import { requiring } from '../rows/required-fields.js';
import { fromValues, keepRow, keptValue, type Row, setField, valuesOf } from '../rows/row.js';
import { valuesKey } from '../rows/row-key.js';
import { pagesOf } from '../runtime/run.js';
import type { CommandDefinition } from './definition.js';
import { joinedByNomv } from './shared/joined-by-nomv.js';

/** Fields that are ignored when rows are compared. Splunk lacks them, so its users would not think to remove them. */
const UNCOMPARED = new Set(['_line', '_level']);
const VALUE_BYTES = 32;

export const mvcombine: CommandDefinition = {
  name: 'mvcombine',
  syntax: 'mvcombine [delim=TEXT] FIELD',
  summary: 'Merges rows that are equal in all but one field, which becomes a multivalue.',
  example: '* | stats count by host user | fields - count | mvcombine user',
  parse(args) {
    const options = args.options({ delim: TEXT });
    const field = args.required('a field');
    args.end();
    const isJoined = joinedByNomv(args).includes(field);
    return {
      kind: 'sequential',
      requiredFields: (after) => requiring([field, '*'], after),
      start: ({ memory }) => ({
        async *run(input) {
          const budget = memory.account('mvcombine');
          const groups = new Map<string | undefined, { row: Row; values: string[] }>();
          for await (const page of input) {
            for (const row of page) {
              const others = [...row.keys()].filter((name) => name !== field && !UNCOMPARED.has(name)).sort();
              const key = valuesKey(others.flatMap((name) => [name, row.get(name)]));
              const group = groups.get(key) ?? { row, values: [] };
              if (group.row === row) budget.add(keepRow(row) * 2);
              groups.set(key, group);
              for (const text of valuesOf(row.get(field))) {
                budget.add(VALUE_BYTES + text.length);
                group.values.push(keptValue(text) as string);
              }
            }
          }
          const delim = options.delim ?? ' ';
          for (const { row, values } of groups.values())
            setField(row, field, isJoined && values.length > 1 ? values.join(delim) : fromValues(values));
          yield* pagesOf(Array.from(groups.values(), ({ row }) => row));
        },
      }),
    };
  },
};

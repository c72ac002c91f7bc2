import { adding } from '../rows/columns.js';
import { requiring } from '../rows/required-fields.js';
import { numberOf, setField } from '../rows/row.js';
import { addTerm, emptySum, total } from '../stats/exact-sum.js';
import type { CommandDefinition } from './definition.js';

export const accum: CommandDefinition = {
  name: 'accum',
  syntax: 'accum FIELD [AS NAME]',
  summary: 'Replaces each number in the field by the sum so far.',
  example: 'error | timechart count | accum count AS so_far',
  parse(args) {
    const field = args.required('a field');
    const target = args.keyword('as') ? args.required('a name') : field;
    return {
      kind: 'sequential',
      requiredFields: (after) => requiring([field], after),
      start: () => ({
        async *run(input) {
          const sum = emptySum();
          for await (const page of input) {
            for (const row of page) {
              const number = numberOf(row.get(field));
              if (number === undefined) continue;
              addTerm(sum, number);
              setField(row, target, total(sum));
            }
            yield page;
          }
        },
        columns: adding([target]),
      }),
    };
  },
};

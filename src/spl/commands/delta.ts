import { COUNT } from '../parse/arguments.js';
import { adding } from '../rows/columns.js';
import { requiring } from '../rows/required-fields.js';
import { numberOf, setField } from '../rows/row.js';
import { difference } from '../stats/decimal.js';
import type { CommandDefinition } from './definition.js';

const MAX_DELTA_ROWS = 1_000_000;

export const delta: CommandDefinition = {
  name: 'delta',
  syntax: 'delta FIELD [AS NAME] [p=1]',
  summary: 'Adds the field minus its value p rows before, by default as delta(FIELD).',
  example: 'error | timechart count | delta count AS change',
  parse(args) {
    const options = args.options({ p: COUNT });
    const field = args.required('a field');
    const target = args.keyword('as') ? args.required('a name') : `delta(${field})`;
    args.end();
    const { p: distance = 1 } = options;
    if (distance < 1 || distance > MAX_DELTA_ROWS) args.fail(`p must be from 1 to ${MAX_DELTA_ROWS}.`);
    return {
      kind: 'sequential',
      requiredFields: (after) => requiring([field], after),
      start: () => ({
        async *run(input) {
          const ring: (number | undefined)[] = [];
          let at = 0;
          for await (const page of input) {
            for (const row of page) {
              const [number, before] = [numberOf(row.get(field)), ring[at]];
              ring[at] = number;
              at = (at + 1) % distance;
              const change = number === undefined || before === undefined ? undefined : difference(number, before);
              setField(row, target, change);
            }
            yield page;
          }
        },
        columns: adding([target]),
      }),
    };
  },
};

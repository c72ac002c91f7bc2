import { COUNT } from '../parse/arguments.js';
import { requiring } from '../rows/required-fields.js';
import { trackRow } from '../rows/row.js';
import type { CommandDefinition } from './definition.js';

export const mvexpand: CommandDefinition = {
  name: 'mvexpand',
  syntax: 'mvexpand FIELD [limit=N]',
  summary: 'Makes a copy of the row for each value of a multivalue field, or for the first N.',
  example: '* | mvexpand tags{} | top tags{}',
  parse(args) {
    const options = args.options({ limit: COUNT });
    const field = args.required('a field');
    return {
      kind: 'streaming',
      requiredFields: (after) => requiring([field], after),
      start: () => ({
        step(row, emit) {
          const values = row.get(field);
          if (typeof values !== 'object') emit(row);
          else
            for (const value of options.limit ? values.slice(0, options.limit) : values)
              emit(trackRow(new Map(row).set(field, value)));
        },
      }),
    };
  },
};

import { requiringEdited } from '../rows/required-fields.js';
import { type Row, trackRow } from '../rows/row.js';
import { visibleFieldTest } from '../rows/wildcards.js';
import type { CommandDefinition } from './definition.js';

export const filldown: CommandDefinition = {
  name: 'filldown',
  syntax: 'filldown [FIELD...]',
  summary: 'Gives each field that a row lacks the last value that it had in a row above. Names may have wildcards.',
  example: '* | reverse | filldown request_id',
  parse(args) {
    const patterns = args.fields();
    const isFilled = visibleFieldTest(patterns);
    return {
      kind: 'sequential',
      requiredFields: (after) => requiringEdited(patterns, after),
      start: () => ({
        async *run(input) {
          const last: Row = new Map();
          for await (const page of input) {
            for (const row of page) {
              for (const [name, value] of row) if (isFilled(name)) last.set(name, value);
              for (const [name, value] of last) row.set(name, value);
              trackRow(row);
            }
            yield page;
          }
        },
      }),
    };
  },
};

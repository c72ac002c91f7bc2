import { requiring } from '../rows/required-fields.js';
import { isInternal, type Row, trackRow } from '../rows/row.js';
import type { CommandDefinition } from './definition.js';

export const untable: CommandDefinition = {
  name: 'untable',
  syntax: 'untable X NAME VALUE',
  summary: "Makes a row of each field but X, with the field's name in NAME and its value in VALUE.",
  example: '* | timechart count BY host | untable _time host count',
  parse(args) {
    const x = args.required('a field');
    const nameField = args.required('a name for the field of names');
    const valueField = args.required('a name for the field of values');
    if (new Set([x, nameField, valueField]).size < 3) args.fail('untable needs three different names.');
    return {
      kind: 'streaming',
      view: 'table',
      requiredFields: () => requiring([x, '*']),
      start: () => ({
        step(row, emit) {
          const xValue = row.get(x);
          if (xValue === undefined) return;
          for (const [name, value] of row) {
            if (name === x || isInternal(name)) continue;
            const long: Row = new Map([[x, xValue]]);
            emit(trackRow(long.set(nameField, name).set(valueField, value)));
          }
        },
        columns: () => [x, nameField, valueField],
      }),
    };
  },
};

import { TEXT } from '../parse/arguments.js';
import { adding } from '../rows/columns.js';
import { requiringEdited } from '../rows/required-fields.js';
import { isInternal, type Row, trackRow } from '../rows/row.js';
import { expandFields } from '../rows/wildcards.js';
import { RowBuffer } from '../runtime/row-buffer.js';
import type { CommandDefinition } from './definition.js';

export const fillnull: CommandDefinition = {
  name: 'fillnull',
  syntax: 'fillnull [value=TEXT] [FIELD...]',
  summary: 'Gives a value, 0 by default, to the fields that a row lacks: those listed, or all that some row has.',
  example: '* | stats avg(duration_ms) as average by path | fillnull value=none',
  parse(args) {
    const options = args.options({ value: TEXT });
    const patterns = args.fields();
    const value = options.value ?? '0';
    const literals = patterns.filter((pattern) => !pattern.includes('*'));
    const columns = adding(literals);
    const fill = (row: Row, names: readonly string[]): Row => {
      for (const name of names) if (!row.has(name)) row.set(name, value);
      return trackRow(row);
    };
    if (patterns.length > 0 && literals.length === patterns.length) {
      return {
        kind: 'streaming',
        requiredFields: (after) => requiringEdited(patterns, after),
        start: () => ({ columns, step: (row, emit) => emit(fill(row, literals)) }),
      };
    }

    function* filled(buffer: RowBuffer): Generator<Row[]> {
      const visible = [...buffer.names].filter((name) => !isInternal(name));
      const names = patterns.length > 0 ? expandFields(patterns, visible) : visible;
      for (const page of buffer.pages()) yield page.map((row) => fill(row, names));
    }
    return {
      kind: 'sequential',
      requiredFields: (after) => requiringEdited(patterns, after),
      start: ({ memory }) => ({ columns, run: (input) => RowBuffer.over(input, memory, filled) }),
    };
  },
};

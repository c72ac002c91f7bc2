import { adding } from '../rows/columns.js';
import { type RequiredFields, requiring } from '../rows/required-fields.js';
import { valuesOf } from '../rows/row.js';
import { RowBuffer } from '../runtime/row-buffer.js';
import { BIN_OPTIONS, binnerFor, checkBinOptions, rowBinner } from '../stats/binning.js';
import type { CommandDefinition } from './definition.js';

export const bin: CommandDefinition = {
  name: 'bin',
  aliases: ['bucket'],
  syntax: 'bin [span= | bins=100 minspan= start= end=] [aligntime=] FIELD [AS NAME]',
  summary: 'Replaces a time by the start of its bin, and any other number by a range such as 10-20.',
  example: 'error | bin _time span=5m | stats count BY _time host',
  parse(args) {
    const options = args.options(BIN_OPTIONS);
    const field = args.required('a field');
    const target = args.keyword('as') ? args.required('a name') : field;
    args.end();
    checkBinOptions(args, field, options);
    const requiredFields = (after: RequiredFields): RequiredFields => requiring([field], after);
    const columns = adding([target]);
    if (options.span) {
      return {
        kind: 'streaming',
        changes: [target],
        timeSpan: field === '_time' && target === field ? options.span : undefined,
        requiredFields,
        start(environment) {
          const change = rowBinner(binnerFor(field, options, environment), field, target);
          return { step: (row, emit) => emit(change(row)), columns };
        },
      };
    }
    return {
      kind: 'sequential',
      requiredFields,
      start: (environment) => ({
        run: (input) =>
          RowBuffer.over(input, environment.memory, function* (buffer) {
            const change = rowBinner(binnerFor(field, options, environment, valuesIn(buffer, field)), field, target);
            for (const page of buffer.pages()) yield page.map(change);
          }),
        columns,
      }),
    };
  },
};

function* valuesIn(buffer: RowBuffer, field: string): Generator<string> {
  for (const page of buffer.pages()) for (const row of page) yield* valuesOf(row.get(field));
}

import type { Output } from '../command.js';
import { requiring } from '../rows/required-fields.js';
import type { Row } from '../rows/row.js';
import { requiredFieldsOf, runSteps, viewOf } from '../runtime/run.js';
import type { CommandDefinition } from './definition.js';
import { parseAssignments } from './eval.js';
import { changing } from './shared/builders.js';

export const fieldformat: CommandDefinition = {
  name: 'fieldformat',
  syntax: 'fieldformat FIELD=EXPRESSION',
  summary: 'Changes how a field is shown in the results. Later commands still see its value.',
  example: '* | stats sum(bytes) as total by host | fieldformat total=tostring(total, "commas") | sort -total',
  parse(args) {
    const formats = parseAssignments(args);
    const fields = formats.flatMap(({ target, expression }) => [target, ...expression.fields]);
    const format = (row: Row): void => {
      for (const { target, expression } of formats) {
        const shown = row.has(target) ? expression.evaluate(row) : undefined;
        if (shown !== undefined) row.set(target, shown);
      }
    };
    if (args.cursor.peek() !== '|') return changing((after) => requiring(fields, after), format);

    // The format must apply last, so this command parses the rest of the pipeline and runs it first.
    const later = args.steps();
    return {
      kind: 'sequential',
      view: later.some(({ command }) => command.view) ? viewOf(later) : undefined,
      requiredFields: (after) => requiredFieldsOf(later, requiring(fields, after)),
      start(environment) {
        let output: Output | undefined;
        return {
          columns: () => output?.columns(),
          async *run(input) {
            output = runSteps(later, input, environment);
            for await (const page of output) {
              page.forEach(format);
              yield page;
            }
          },
        };
      },
    };
  },
};

import type { Output } from '../command.js';
import { BOOLEAN } from '../parse/arguments.js';
import { joinColumns } from '../rows/columns.js';
import { requiring } from '../rows/required-fields.js';
import type { Pages } from '../rows/row.js';
import { RowBuffer } from '../runtime/row-buffer.js';
import { outputOf, requiredFieldsOf, runSteps } from '../runtime/run.js';
import { withTopRows } from '../runtime/top-rows.js';
import type { CommandDefinition } from './definition.js';

export const appendpipe: CommandDefinition = {
  name: 'appendpipe',
  syntax: 'appendpipe [COMMANDS]',
  summary: 'Runs commands on the rows so far, and adds what they give at the end.',
  example: '* | stats count by host | appendpipe [stats sum(count) as count | eval host="all"]',
  parse(args) {
    args.options({ run_in_preview: BOOLEAN });
    const steps = withTopRows(args.subpipeline());
    return {
      kind: 'sequential',
      requiredFields: (after) => requiring(after, requiredFieldsOf(steps, after)),
      start(environment) {
        let added: Output | undefined;
        return {
          columns: (before) => joinColumns(before, added?.columns()),
          run: (input) =>
            RowBuffer.over(input, environment.memory, (own) => {
              async function* copies(): Pages {
                yield* own.pages();
              }
              added = runSteps(steps, outputOf(copies(), input.columns), environment);
              // The subpipeline runs to its end first, because the columns must be known with the first page.
              return RowBuffer.over(added, environment.memory, function* (more) {
                yield* own.pages();
                yield* more.pages();
              });
            }),
        };
      },
    };
  },
};

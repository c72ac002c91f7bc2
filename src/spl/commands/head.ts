import { parseCondition } from '../eval/index.js';
import { BOOLEAN, COUNT } from '../parse/arguments.js';
import { requiring } from '../rows/required-fields.js';
import type { Pages } from '../rows/row.js';
import { firstRows } from '../runtime/run.js';
import type { CommandDefinition } from './definition.js';

export const DEFAULT_ROWS = 10;

export const head: CommandDefinition = {
  name: 'head',
  syntax: 'head [N] [(CONDITION)] [keeplast=BOOL] [null=BOOL]',
  summary:
    'Keeps the first N rows, 10 by default, or those before the first to fail a condition. The search stops there.',
  example: 'error | head 5',
  parse(args) {
    const options = args.options({ limit: COUNT, keeplast: BOOLEAN, null: BOOLEAN });
    const count = args.count();
    const condition = args.atEnd() || args.cursor.peek() === '[' ? undefined : parseCondition(args);
    args.end();
    const limit = count ?? options.limit ?? (condition ? Number.POSITIVE_INFINITY : DEFAULT_ROWS);

    async function* whileTrue(input: Pages): Pages {
      for await (const page of input) {
        const end = page.findIndex((row) => !(condition?.test(row) ?? options.null));
        if (end >= 0) return yield page.slice(0, options.keeplast ? end + 1 : end);
        yield page;
      }
    }
    return {
      kind: 'sequential',
      maxRows: limit,
      requiredFields: (after) => requiring(condition?.fields ?? [], after),
      start: () => ({ run: (input) => firstRows(condition ? whileTrue(input) : input, limit) }),
    };
  },
};

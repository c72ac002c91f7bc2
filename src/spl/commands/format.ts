import { COUNT, TEXT } from '../parse/arguments.js';
import { requiringAll } from '../rows/required-fields.js';
import { firstRows } from '../runtime/run.js';
import { rowTests, SEARCH_FIELD } from '../runtime/search-text.js';
import type { CommandDefinition } from './definition.js';

const DEFAULT_MARKS = ['(', '(', 'AND', ')', 'OR', ')'];

export const format: CommandDefinition = {
  name: 'format',
  syntax: 'format [mvsep=TEXT] [maxresults=N] [emptystr=TEXT] ["(" "(" "AND" ")" "OR" ")"]',
  summary: 'Makes the rows into one, whose field "search" holds a clause that matches any of them.',
  example: 'error | dedup user | table user | format',
  parse(args) {
    const options = args.options({ mvsep: TEXT, maxresults: COUNT, emptystr: TEXT });
    const start = args.next();
    const marks = args.fields();
    if (marks.length !== 0 && marks.length !== DEFAULT_MARKS.length)
      args.fail('format takes six texts, or none.', start);
    const [open, rowOpen, and, rowClose, or, close] = marks.length > 0 ? marks : DEFAULT_MARKS;
    return {
      kind: 'sequential',
      view: 'table',
      requiredFields: requiringAll,
      start: ({ memory }) => ({
        columns: () => [SEARCH_FIELD],
        async *run(input) {
          const budget = memory.account('format');
          const texts: string[] = [];
          for await (const page of firstRows(input, options.maxresults || Number.POSITIVE_INFINITY)) {
            for (const tests of page.map((row) => rowTests(row, options.mvsep))) {
              if (tests.length === 0) continue;
              const text = [rowOpen, tests.join(` ${and} `), rowClose].join(' ');
              budget.add(text.length * 2 + 40);
              texts.push(text);
            }
          }
          const search =
            texts.length > 0 ? `${open} ${texts.join(` ${or} `)} ${close}` : (options.emptystr ?? 'NOT ()');
          yield [new Map([[SEARCH_FIELD, search]])];
        },
      }),
    };
  },
};

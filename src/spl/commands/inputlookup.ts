import type { Cells } from '../../lookups/lookup-csv.js';
import { compileMatcher } from '../../match/matcher.js';
import type { Columns, Environment } from '../command.js';
import { BOOLEAN, COUNT } from '../parse/arguments.js';
import { joinColumns } from '../rows/columns.js';
import { type Pages, type Row, setField } from '../rows/row.js';
import { firstRows, PAGE_ROWS } from '../runtime/run.js';
import { ROW_ACCESS, resolveSubsearches } from '../runtime/subsearch.js';
import type { CommandDefinition } from './definition.js';
import { parseLookupName } from './shared/lookup-name.js';

export const inputlookup: CommandDefinition = {
  name: 'inputlookup',
  syntax: 'inputlookup [append=BOOL] [start=N] [max=N] [strict=BOOL] NAME [WHERE CLAUSE]',
  summary:
    "Gives the rows of a CSV file in the store's lookups folder. With append=true, adds them to the rows so far.",
  example: '| inputlookup users WHERE team=payments',
  parse(args) {
    const options = args.options({ append: BOOLEAN, start: COUNT, max: COUNT, strict: BOOLEAN });
    const name = parseLookupName(args);
    args.lookups.push(name);
    const where = args.keyword('where') ? args.searchClause() : undefined;
    args.end();

    const open = async (environment: Environment): Promise<{ columns: Columns; pages: Pages }> => {
      const { store } = environment;
      const matches = where ? compileMatcher(await resolveSubsearches(where, environment), ROW_ACCESS) : () => true;
      const { columns, rows } =
        options.strict || store.expectLookup(name) ? store.readLookup(name) : { columns: [], rows: [] };
      async function* pages(): Pages {
        for (let first = options.start ?? 0; first < rows.length; first += PAGE_ROWS)
          yield rows
            .slice(first, first + PAGE_ROWS)
            .map((cells) => rowOf(columns, cells))
            .filter(matches);
      }
      return { columns, pages: firstRows(pages(), options.max ?? Number.POSITIVE_INFINITY) };
    };
    const appends = options.append && !args.isFirst;
    const start = (environment: Environment): { columns(before: Columns): Columns; run(input?: Pages): Pages } => {
      let added: Columns;
      return {
        columns: (before) => (appends ? joinColumns(before, added) : added),
        async *run(input) {
          const { columns, pages } = await open(environment);
          added = columns;
          if (input) yield* input;
          yield* pages;
        },
      };
    };
    return appends
      ? { kind: 'sequential', requiredFields: (after) => after, start }
      : { kind: 'generating', view: 'table', start };
  },
};

function rowOf(columns: readonly string[], cells: Cells): Row {
  const row: Row = new Map();
  for (let i = 0; i < columns.length; i++) setField(row, columns[i], cells[i]);
  return row;
}

import type { Environment } from '../command.js';
import { type Arguments, COUNT, TEXT } from '../parse/arguments.js';
import { GENERATING_COMMANDS, WRITING_COMMANDS } from '../parse/traits.js';
import { requiringAll } from '../rows/required-fields.js';
import type { Pages } from '../rows/row.js';
import { holdRows } from '../runtime/memory.js';
import { RowBuffer } from '../runtime/row-buffer.js';
import { firstRows } from '../runtime/run.js';
import type { CommandDefinition } from './definition.js';
import { fillQuery, savedSearch } from './shared/query-template.js';

const NOT_BRACKET = /[^"[\]]+/y;
/** Generating commands that may start the search without a leading pipe, as they may in a subsearch. */
const GENERATES = new RegExp(String.raw`^\s*(?:${GENERATING_COMMANDS.join('|')})(?=[\s|]|$)`, 'i');
/** The search is only text until it runs, and a macro or a value may then be any command. */
const MAY_WRITE = new RegExp(String.raw`${'`'}|[|[]\s*(?:\$|(?:${WRITING_COMMANDS.join('|')})\b)`, 'i');

export const map: CommandDefinition = {
  name: 'map',
  syntax: 'map search="SEARCH WITH $FIELD$" | [SEARCH] | SAVED_SEARCH [maxsearches=N]',
  summary: 'Runs a search for each row, with its values in place of $FIELD$, and gives the rows of them all.',
  example: 'error | dedup request_id | map search="search request_id=$request_id$ | head 3"',
  parse(args) {
    const options = args.options({ search: TEXT, maxsearches: COUNT });
    const template = options.search ?? bracketed(args) ?? savedSearch(args).text;
    args.end();
    const limit = options.maxsearches || Number.POSITIVE_INFINITY;
    const query = GENERATES.test(template) ? `| ${template}` : template;
    const writes = MAY_WRITE.test(query);
    return {
      kind: 'sequential',
      view: query.includes('|') ? 'table' : 'events',
      writes,
      requiredFields: () => requiringAll(new Set(fillQuery(query, new Map()).lacking)),
      start: (environment) => ({
        columns: () => undefined,
        run(input) {
          const pages = mapped(query, firstRows(input, limit), environment);
          // A reader that stops early must not leave some of the writes undone.
          return writes ? RowBuffer.over(pages, environment.memory, (buffer) => buffer.pages()) : pages;
        },
      }),
    };
  },
};

async function* mapped(query: string, input: Pages, environment: Environment): Pages {
  const rows = await holdRows(input, environment.memory.account('map'));
  for (const [i, row] of rows.entries()) {
    const filled = fillQuery(query, row.set('_serial_id', i + 1));
    if (filled.lacking.length === 0) yield* environment.run(environment.parse(filled.text), environment.requiredAfter);
    else environment.warn(`map passed over the rows that have no field "${filled.lacking[0]}".`);
    await environment.pause();
  }
}

/** Reads a search in brackets as text. It cannot be parsed yet, since `$n$` may be where a number must go. */
function bracketed({ cursor }: Arguments): string | undefined {
  const open = cursor.mark();
  if (!cursor.take('[')) return undefined;
  for (let depth = 1; depth > 0; ) {
    if (cursor.quoted() !== undefined || cursor.match(NOT_BRACKET)) continue;
    if (cursor.take('[')) {
      depth++;
    } else {
      cursor.close(']', open);
      depth--;
    }
  }
  return cursor.text.slice(open + 1, cursor.position - 1);
}

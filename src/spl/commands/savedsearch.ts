import { LogidxError } from '../../base/errors.js';
import { unescapeQuery } from '../../match/cursor.js';
import type { Pipeline } from '../command.js';
import type { Arguments } from '../parse/arguments.js';
import type { Row } from '../rows/row.js';
import type { CommandDefinition } from './definition.js';
import { expandingTo } from './shared/builders.js';
import { fillQuery, savedSearch } from './shared/query-template.js';

const NAME_AND_EQUALS = /([\w.-]+)\s*=/y;
const BARE_VALUE = /[^\s,|\]"]+/y;

export const savedsearch: CommandDefinition = {
  name: 'savedsearch',
  syntax: 'savedsearch NAME [TOKEN=VALUE...]',
  summary: "Runs a search saved under [searches] in the store's logidx.toml, with each value in place of its $TOKEN$.",
  example: '| savedsearch slow_requests ms=500',
  parse(args) {
    const start = args.next();
    const { name, text } = savedSearch(args);
    const { text: filled, lacking } = fillQuery(text, parseValues(args));
    if (lacking.length > 0)
      args.fail(
        `The saved search "${name}" needs ${lacking[0]}=VALUE.`,
        start,
        'A token that is meant for a map is written $$name$$. ',
      );
    return expandingTo(parseSaved(name, filled, args));
  },
};

function parseValues(args: Arguments): Row {
  const { cursor } = args;
  const values: Row = new Map();
  while (!args.atEnd()) {
    const name = cursor.match(NAME_AND_EQUALS)?.[1] ?? args.fail('savedsearch needs TOKEN=VALUE here.');
    const bare = (): string => cursor.match(BARE_VALUE)?.[0] ?? args.fail(`${name}= needs a value.`);
    values.set(name, cursor.quoted() ?? unescapeQuery(bare()));
  }
  return values;
}

function parseSaved(name: string, text: string, args: Arguments): Pipeline {
  try {
    return args.grammar.include(name, text);
  } catch (error) {
    if (!(error instanceof LogidxError) || error.location?.query !== text) throw error;
    const { code, message, remedy, location } = error;
    throw new LogidxError(code, { message: `In the saved search "${name}": ${message}`, remedy, location });
  }
}

import { oneOf, TEXT } from '../parse/arguments.js';
import type { CommandDefinition } from './definition.js';
import { expandingTo } from './shared/builders.js';
import { parseIndexes } from './shared/select-buckets.js';

const FIGURES = 'min(_time) as firstTime max(_time) as lastTime max(_indextime) as recentTime count as totalCount';
const IN_WHOLE_SECONDS = 'firstTime=floor(firstTime), lastTime=floor(lastTime), recentTime=floor(recentTime)';

export const metadata: CommandDefinition = {
  name: 'metadata',
  syntax: 'metadata type=hosts|sources|sourcetypes [index=NAME]...',
  summary: 'Gives a row for each host, source or source type, with its number of events and its first and last times.',
  example: '| metadata type=sources | sort -totalCount',
  parse(args) {
    const options = args.options({ type: oneOf('hosts', 'sources', 'sourcetypes'), splunk_server: TEXT });
    const clause = parseIndexes(args);
    const type = options.type ?? args.fail('metadata needs a type.');
    const commands = `stats ${FIGURES} by ${type.slice(0, -1)} | eval ${IN_WHOLE_SECONDS}, type="${type}"`;
    return expandingTo({ filter: { clause, subsearches: [] }, steps: args.grammar.stepsText(commands) });
  },
};

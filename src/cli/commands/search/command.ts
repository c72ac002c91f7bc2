import { type Command, InvalidArgumentError, Option } from 'commander';
import { MAX_NEIGHBOURS } from '../../../search/api.js';
import { addQueryOptions, seconds, serverOption, storeOf, wholeNumber } from '../../flags.js';
import { runSearch, type SearchFlags } from './run.js';

export function addSearch(program: Command): void {
  const stats = new Option('--stats <format>', 'what was skipped, on standard error');
  const formatHelp = 'json is JSON Lines (default when piped: raw for events, csv for tables)';
  addQueryOptions(program.command('search'))
    .description('print the events that match, newest first, or the table that commands make of them')
    .addOption(new Option('--format <format>', formatHelp).choices(['raw', 'json', 'csv', 'table']))
    .option(
      '--limit <count>',
      'the most results; 0 for all (default: all, but 50 events or 1,000 rows in a terminal)',
      wholeNumber,
    )
    .option('--oldest-first', 'in the order in which things happened')
    .option('-H, --with-source', 'put source:line before each event')
    .addOption(
      new Option('-C, --context <count>', 'show this many events of the same file before and after each match')
        .argParser(neighbours)
        .conflicts('follow'),
    )
    .option('--why-empty', 'if nothing is found, say why (default: only in a terminal)')
    .option('-f, --follow', 'print the last 10 matches, then each new one as it is ingested')
    .addOption(new Option('--timeout <seconds>', 'give up after this long').argParser(seconds).conflicts('follow'))
    .option('--scan', 'read every event, ignoring the index; the results are the same')
    .addOption(stats.choices(['text', 'json', 'none']).default('text'))
    .addOption(serverOption())
    .addHelpText(
      'after',
      '\nIt exits with 0 if there are results, 1 if not, and 2 on an error or an incomplete answer.',
    )
    .action(async (words: string[], flags: SearchFlags, command: Command) =>
      runSearch(await storeOf(command), words, flags),
    );
}

function neighbours(text: string): number {
  const count = wholeNumber(text);
  if (count > MAX_NEIGHBOURS) throw new InvalidArgumentError(`Give at most ${MAX_NEIGHBOURS}.`);
  return count;
}

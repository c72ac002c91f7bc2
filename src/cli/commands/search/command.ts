import { type Command, InvalidArgumentError, Option } from 'commander';
import { MAX_NEIGHBOURS } from '../../../search/api.js';
import { addQueryOptions, addReadOptions, repeated, seconds, serverOption, storeOf, wholeNumber } from '../../flags.js';
import { withGlobbedPaths } from './files-meant.js';
import { OUTPUT_FORMATS, type SearchFlags } from './flags.js';
import { runSearch } from './run.js';

const NEIGHBOUR_FLAGS = ['context', 'beforeContext', 'afterContext'];

export function addSearch(program: Command): void {
  const stats = new Option('--stats <format>', 'what was skipped, on standard error');
  const formatHelp = 'json is JSON Lines, html a report (default when piped: raw for events, csv for tables)';
  const neighboursOption = (flags: string, where: string): Option =>
    new Option(flags, `show this many events of the same file ${where} each match`)
      .argParser(neighbours)
      .conflicts('follow');
  const command = addQueryOptions(program.command('search'))
    .description('print the events that match, newest first, or the table that commands make of them')
    .addOption(
      new Option('--in <path>', 'search a file, folder or archive, with no store; - is standard input; may be repeated')
        .argParser(repeated)
        .conflicts('server'),
    )
    .option(
      '--regex [pattern]',
      'only events that match this PCRE pattern; with none, the query is the pattern',
      onlyRegex,
    )
    .option('-i, --ignore-case', 'make --regex ignore case, as words always do')
    .option('-f, --follow', 'print the last 10 matches, then each new one as it comes')
    .addOption(new Option('--timeout <seconds>', 'give up after this long').argParser(seconds).conflicts('follow'))
    .option('--scan', 'read every event, ignoring the index; the results are the same')
    .addOption(serverOption())
    .optionsGroup('Output:')
    .addOption(new Option('--format <format>', formatHelp).choices(OUTPUT_FORMATS))
    .option('--saved <name>', 'put this saved search in the report of --format html; may be repeated', repeated)
    .option('--title <text>', "the report's heading")
    .option('--typed', 'give JSON, with a number for each value that is exactly one')
    .addOption(new Option('-c, --count', 'print only the number of results').conflicts(['follow', ...NEIGHBOUR_FLAGS]))
    .option(
      '--limit <count>',
      'the most results; 0 for all (default: all, but 50 events or 1,000 rows in a terminal)',
      wholeNumber,
    )
    .option('--oldest-first', 'in the order in which things happened')
    .option('-H, --with-source', 'put source:line before each event')
    .addOption(neighboursOption('-A, --after-context <count>', 'after'))
    .addOption(neighboursOption('-B, --before-context <count>', 'before'))
    .addOption(neighboursOption('-C, --context <count>', 'before and after'))
    .addOption(
      new Option('--color <when>', 'mark matches; alone, it means always').choices(['auto', 'always', 'never']),
    )
    .option('--why-empty', 'if nothing is found, say why (default: only in a terminal)')
    .addOption(stats.choices(['text', 'json', 'none']).default('text'));
  addReadOptions(command.optionsGroup('How --in reads, as for ingest:'))
    .addHelpText(
      'after',
      '\nIt exits with 0 if there are results, 1 if not, and 2 on an error or an incomplete answer.',
    )
    .action(async (words: string[], flags: SearchFlags) =>
      runSearch(await storeOf(command), ...withGlobbedPaths(words, flags)),
    );
}

function onlyRegex(pattern: string, earlier: unknown): string {
  if (earlier === undefined) return pattern;
  throw new InvalidArgumentError("Give one pattern. Join two with |, as in --regex 'a|b'.");
}

function neighbours(text: string): number {
  const count = wholeNumber(text);
  if (count > MAX_NEIGHBOURS) throw new InvalidArgumentError(`Give at most ${MAX_NEIGHBOURS}.`);
  return count;
}

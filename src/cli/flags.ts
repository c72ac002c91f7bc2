/** Flags and flag parsers that several subcommands share. */

import { type Command, InvalidArgumentError, Option } from 'commander';
import { refuseOption } from '../base/errors.js';
import { open, type Store } from '../index.js';

export function storeOf(command: Command): Promise<Store> {
  return open(command.optsWithGlobals<{ data?: string }>().data);
}

/** An unset shell variable gives an empty value. Taking the default instead could delete from the wrong store. */
export function refuseEmptyFlags(command: Command): void {
  for (const option of command.options) {
    if ([command.getOptionValue(option.attributeName())].flat().includes(''))
      refuseOption(
        `The value of ${option.long} is empty.`,
        'Give it one, or leave the flag out. Is a shell variable unset?',
      );
  }
  if (command.parent) refuseEmptyFlags(command.parent);
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

export function seconds(text: string): number {
  const count = Number(text.replace(/s$/, ''));
  if (!(count > 0)) throw new InvalidArgumentError('Give a number of seconds above 0.');
  return count;
}

export function repeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export type ListFormat = 'table' | 'json' | 'csv';

export function listFormatOption(): Option {
  return new Option('--format <format>', 'json is JSON Lines').choices(['table', 'json', 'csv']).default('table');
}

/** The flags that say what a query means, for every command that takes one. */
export function addQueryOptions(command: Command, example = 'error user=bob | top src'): Command {
  return (
    command
      .argument('[query...]', `a search such as "${example}"; several arguments are joined by spaces`)
      .option('--earliest <time>', 'the start, such as -1h, -1d@d, newest-1h or 2026-03-14T09:00')
      .option('--latest <time>', 'the end, which is left out')
      .addOption(
        new Option('--since <time>', 'as --earliest, and also 1h, "2 hours ago", yesterday or 14:05').conflicts(
          'earliest',
        ),
      )
      .addOption(new Option('--until <time>', 'the same for --latest').conflicts('latest'))
      .addOption(
        new Option('--around <time>', 'only events within --window of this time').conflicts([
          'earliest',
          'latest',
          'since',
          'until',
        ]),
      )
      .option('--window <span>', 'how far --around reaches each way (default: 5m)')
      .option(
        '--terms-from <file>',
        'only events with a term of this list, which is put in "matched"; - is standard input',
      )
      .option('--tz <zone>', "the zone of days, and of times that name none (default: the machine's)")
      // Other commands have --index, so people try it here too.
      .addOption(new Option('--index <name>').hideHelp())
      .on('option:index', (name: string) =>
        refuseOption(`"${command.name()}" has no --index.`, `Put index=${name} in the query.`),
      )
  );
}

/** The flags for reading logs that `ui` shares with `ingest`. */
export function addPathOptions(command: Command): Command {
  return command
    .option('--include <glob>', 'read only the files that fit; may be repeated', repeated)
    .option('--exclude <glob>', 'leave out the files and folders that fit; may be repeated', repeated)
    .option('--year <year>', "the year of each file's first event, if its timestamps name none", wholeNumber);
}

/** The flags that say which files to read and how, which `ingest`, `forward` and `search --in` take. */
export function addReadOptions(command: Command): Command {
  if (!command.options.some(({ long }) => long === '--tz'))
    command.option('--tz <zone>', "the zone of timestamps that name none (default: the machine's)");
  return addPathOptions(command)
    .option('--source <name>', "the events' source (default: the file's path)")
    .option('--sourcetype <name>', 'the source type (default: the detected format)')
    .option('--host <name>', "the host (default: the event's own, else this machine)")
    .option('--time-format <format>', 'a strptime format, such as "%d/%m/%Y %H:%M:%S"')
    .option('--time-field <name>', 'the key, dotted path or column that holds the time')
    .option('--encoding <label>', 'such as utf-16le or windows-1252 (default: by byte-order mark, else UTF-8)');
}

export function serverOption(): Option {
  return new Option('--server <url>', 'search the store of a "logidx serve", with the token in LOGIDX_TOKEN');
}

/** As in grep, `--color` may stand alone. As an optional value, commander would give it the query. */
export function withColourValue(argv: readonly string[]): string[] {
  const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
  return argv.map((word, i) => {
    const flag = i < end ? word.replace(/^--colour/, '--color').replace(/^--no-colou?r$/, '--color=never') : word;
    return flag === '--color' && i < end && !/^(?:auto|always|never)$/.test(argv[i + 1] ?? '')
      ? '--color=always'
      : flag;
  });
}

const GREP_FLAGS: Readonly<Record<string, string>> = {
  v: 'To exclude, write NOT before a term.',
  n: '-H prints the file and the line.',
  E: 'For a regex, use --regex.',
  P: 'For a regex, use --regex.',
  e: 'For a regex, use --regex.',
  r: '--in reads a folder to any depth.',
  w: 'A term always matches whole words.',
  m: '--limit sets the most results.',
  l: 'To list the files that match, add "| stats count BY source".',
};

/** `logidx search error -debug` fails as an unknown flag, but is meant to leave out a word. So do some of grep's flags. */
export function exclusionHint(error: string): string {
  const [, unknown] = /unknown option '-(\w*)/.exec(error) ?? [];
  if (unknown === undefined || !process.argv.includes('search')) return '';
  const word = process.argv.find((word) => /^-[A-Za-z]\w{2,}/.test(word));
  const hint = word ? `To exclude a word, write NOT ${word.slice(1)}` : GREP_FLAGS[unknown.charAt(0)];
  return hint ? `${hint}\n` : '';
}

/** The flag of an option: `--time-format` for `timeFormat`. */
export function flagFor(option: string): string {
  return `--${option.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
}

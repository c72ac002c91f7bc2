/** What the subcommands share in reading their flags. */

import { type Command, InvalidArgumentError, Option } from 'commander';
import { open, type Store } from '../index.js';

export function storeOf(command: Command): Promise<Store> {
  return open(command.optsWithGlobals<{ data?: string }>().data);
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

export function repeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export type ListFormat = 'table' | 'json' | 'csv';

export function listFormatOption(): Option {
  return new Option('--format <format>', 'json is JSON Lines').choices(['table', 'json', 'csv']).default('table');
}

/** The flags that say what a query means, which `search` and `explain` both take. */
export function addQueryOptions(command: Command): Command {
  return command
    .argument('[query...]', 'a search such as "error user=bob | top src"; several arguments are joined by spaces')
    .option('--earliest <time>', 'the start, such as -1h, -1d@d, newest-1h or 2026-03-14T09:00')
    .option('--latest <time>', 'the end, which is left out')
    .addOption(
      new Option('--around <time>', 'only events within --window of this time').conflicts(['earliest', 'latest']),
    )
    .option('--window <span>', 'how far --around reaches each way (default: 5m)')
    .option(
      '--terms-from <file>',
      'only events with a term of this list, which is put in "matched"; - is standard input',
    )
    .option('--tz <zone>', "the zone of days, and of times that name none (default: the machine's)");
}

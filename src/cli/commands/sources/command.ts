import type { Command } from 'commander';
import { type ListFormat, listFormatOption, storeOf } from '../../flags.js';

export function addSources(program: Command): void {
  program
    .command('sources')
    .description('list the logs in the store: their levels, when they were busy, and what was guessed or skipped')
    .addOption(listFormatOption())
    .option('--exact', 'count the levels of a large store by reading every event, and not a sample')
    .action(async ({ format, exact = false }: { format: ListFormat; exact?: boolean }, command: Command) =>
      (await import('./run.js')).printSources((await storeOf(command)).folder, format, exact),
    );
}

import type { Command } from 'commander';
import { addReadOptions, type ListFormat, listFormatOption, storeOf } from '../../flags.js';

export function addAlerts(program: Command): void {
  const watch = program
    .command('watch')
    .description("run the alerts of the store's logidx.toml with no server, and follow these logs")
    .argument('[path...]', 'a file or folder, or - for standard input')
    .option('--index <name>', 'the index to write to (default: main)');
  addReadOptions(watch).action(async (paths: string[], options) =>
    (await import('./watch.js')).runWatch(await storeOf(watch), paths, options),
  );

  const alerts = program.command('alerts').description('list the alerts and their state, or test one');
  alerts
    .command('list', { isDefault: true })
    .description('list the alerts and their state; this is the default')
    .addOption(listFormatOption())
    .action(async ({ format }: { format: ListFormat }, command: Command) =>
      (await import('./run.js')).listAlerts(await storeOf(command), format),
    );
  alerts
    .command('test')
    .description("run an alert's search now, and post what it finds as a test, whether or not it would fire")
    .argument('<name>')
    .action(async (name: string, _flags, command: Command) =>
      (await import('./run.js')).testAlert(await storeOf(command), name),
    );
}

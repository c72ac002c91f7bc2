import type { Command } from 'commander';
import { storeOf } from '../../flags.js';

export function addConfig(program: Command): void {
  const config = program.command('config').description("check the store's logidx.toml, or add a Splunk app to it");
  const run = () => import('./run.js');
  config
    .command('check')
    .description('validate the settings, and name the rules that fit no source')
    .action(async (_flags, command: Command) => (await run()).runCheck(await storeOf(command)));
  config
    .command('import')
    .description(
      "add a Splunk app's fields, lookups, macros, event types, tags and saved searches, and list what is left out",
    )
    .argument('<dir>', "the app's folder, which holds default/ and perhaps local/ and lookups/")
    .option('--dry-run', 'print what would be added, and change nothing')
    .action(async (folder: string, { dryRun = false }: { dryRun?: boolean }, command: Command) =>
      (await run()).runImport(await storeOf(command), folder, dryRun),
    );
  config
    .command('built-in')
    .description('print the declarations of the common names, event types and tags')
    .action(async () => (await run()).printBuiltIn());
}

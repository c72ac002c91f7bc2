import type { Command } from 'commander';
import { addPathOptions, serverOption, storeOf } from '../../flags.js';

export function addUi(program: Command): void {
  const command = program
    .command('ui')
    .description('read and search on a full screen: the store, or only these paths, which it follows')
    .argument('[path...]', 'a file or folder, or - for standard input')
    .option('-q, --query <query>', 'the search to start with', '*')
    .option('--tz <zone>', "the zone of the times shown, and of timestamps that name none (default: the machine's)")
    .option('--index <name>', 'the index that the paths go to (default: main)');
  addPathOptions(command)
    .addOption(serverOption())
    .addHelpText('after', '\nPress ? in it for the keys.')
    .action(async (paths: string[], { query, ...options }) =>
      (await import('./run.js')).openUi(await storeOf(command), paths, query, options),
    );
}

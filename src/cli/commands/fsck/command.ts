import { type Command, Option } from 'commander';
import { storeOf } from '../../flags.js';

export function addFsck(program: Command): void {
  program
    .command('fsck')
    .description('verify every checksum, in cold, frozen and remote buckets too')
    .option('--index <name>', 'only this index')
    .option('--repair', 'rebuild what can be rebuilt, and save what is intact of the rest')
    .addOption(
      new Option('--drop-missing', 'repair, and give up buckets whose journal is gone').implies({ repair: true }),
    )
    .addHelpText(
      'after',
      '\nIt exits with 0 if the store is sound or has been repaired, and 2 if damage is left or S3 is out of reach.',
    )
    .action(async (flags, command: Command) => (await import('./run.js')).runFsck(await storeOf(command), flags));
}

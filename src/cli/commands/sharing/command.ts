import type { Command } from 'commander';
import { addQueryOptions, storeOf } from '../../flags.js';

const run = (): Promise<typeof import('./run.js')> => import('./run.js');

export function addSharing(program: Command): void {
  addQueryOptions(program.command('export'), 'error user=bob')
    .description('write the events that match as a portable store')
    .requiredOption('-o, --output <file>', 'the tar file to write or replace; gzipped if it ends in .gz or .tgz')
    .action(async (words: string[], flags, command: Command) =>
      (await run()).runExport(await storeOf(command), words, flags),
    );
  program
    .command('import')
    .description('add the events of an export')
    .argument('<file>', 'the tar file, or the folder that was unpacked from it')
    .option('--index <name>', 'put them all in this index (default: each in its own)')
    .action(async (path: string, { index }: { index?: string }, command: Command) =>
      (await run()).runImport(await storeOf(command), path, index),
    );
  program
    .command('attach')
    .description('search the buckets that another store has offloaded; run it again to catch up')
    .argument('<url>', 's3://bucket/prefix')
    .action(async (url: string, _flags, command: Command) => (await run()).runAttach(await storeOf(command), url));
  program
    .command('detach')
    .description('undo an attach, leaving S3 as it is')
    .argument('<url>', 's3://bucket/prefix')
    .action(async (url: string, _flags, command: Command) => (await run()).runDetach(await storeOf(command), url));
}

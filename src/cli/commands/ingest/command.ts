import type { Command } from 'commander';
import { addReadOptions, storeOf } from '../../flags.js';

export function addIngest(program: Command): void {
  const command = program
    .command('ingest')
    .description('add what is new in files, folders and archives to the store')
    .argument('<path...>', 'a file or folder, or - for standard input')
    .option('-f, --follow', 'keep reading what is added, until Ctrl-C')
    .option('--index <name>', 'the index to write to (default: main)')
    .option('--dry-run', 'show how each file would be read, and store nothing');
  addReadOptions(command).action(async (paths: string[], { dryRun, ...options }) => {
    const store = await storeOf(command);
    if (dryRun) await (await import('./preview.js')).runPreview(store, paths, options);
    else await (await import('./run.js')).runIngest(store, paths, options);
  });
}

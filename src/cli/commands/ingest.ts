import type { Command } from 'commander';
import { repeated, storeOf, wholeNumber } from '../flags.js';

export function addIngest(program: Command): void {
  program
    .command('ingest')
    .description('add what is new in files, folders and archives to the store')
    .argument('<path...>', 'a file or folder, or - for standard input')
    .option('-f, --follow', 'keep reading what is added, until Ctrl-C')
    .option('--index <name>', 'the index to write to (default: main)')
    .option('--include <glob>', 'read only the files that fit; may be repeated', repeated)
    .option('--exclude <glob>', 'leave out the files and folders that fit; may be repeated', repeated)
    .option('--dry-run', 'show how each file would be read, and store nothing')
    .option('--sourcetype <name>', 'the source type (default: the detected format)')
    .option('--host <name>', "the host (default: the event's own, else this machine)")
    .option('--tz <zone>', "the zone of timestamps that name none (default: the machine's)")
    .option('--year <year>', "the year of each file's first event, if its timestamps name none", wholeNumber)
    .option('--time-format <format>', 'a strptime format, such as "%d/%m/%Y %H:%M:%S"')
    .option('--encoding <label>', 'such as utf-16le or windows-1252 (default: by byte-order mark, else UTF-8)')
    .action(async (paths: string[], { dryRun, ...options }, command: Command) => {
      const store = await storeOf(command);
      if (dryRun) await (await import('../run-preview.js')).runPreview(store, paths, options);
      else await (await import('../run-ingest.js')).runIngest(store, paths, options);
    });
}

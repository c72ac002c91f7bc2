import type { Command } from 'commander';
import { addQueryOptions, storeOf } from '../../flags.js';
import { addClusterOption } from '../in-cluster.js';

const run = (): Promise<typeof import('./run.js')> => import('./run.js');

export function addRemovals(program: Command): void {
  const add = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .option('-y, --yes', 'do not ask first')
      .option('--dry-run', 'only count the events');

  const remove = add('delete', 'remove the events that match, for good, from frozen and remote buckets too');
  addQueryOptions(addClusterOption(remove), 'user=bob').action(async (words: string[], flags, command: Command) =>
    (await run()).runDelete(await storeOf(command), words, flags),
  );
  add('forget', 'remove the events of a log and how far it was read, so that it can be ingested again')
    .argument('<source...>', 'as "logidx sources" lists it, or a folder or archive of them')
    .option('--index <name>', 'only in this index')
    .action(async (names: string[], flags, command: Command) =>
      (await run()).runForget(await storeOf(command), names, flags),
    );
  program
    .command('adopt')
    .description("make a copy of a store the owner of its original's cold, frozen and remote files")
    .option('-y, --yes', 'do not ask first')
    .action(async (flags, command: Command) => (await run()).runAdopt(await storeOf(command), flags));
}

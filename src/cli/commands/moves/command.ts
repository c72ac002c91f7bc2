import type { Command } from 'commander';
import { addQueryOptions, storeOf } from '../../flags.js';
import { addClusterOption } from '../in-cluster.js';

const run = (): Promise<typeof import('./run.js')> => import('./run.js');

export function addMoves(program: Command): void {
  const add = (name: string, description: string): Command =>
    program.command(name).description(description).option('--dry-run', 'say what would be done, and change nothing');
  const index = ['--index <name>', 'only this index'] as const;
  const zone = ['--tz <zone>', "the zone of a time that names none (default: the machine's)"] as const;

  add('maintain', 'merge, join and upgrade buckets, and move, freeze or delete old ones as logidx.toml says')
    .option(...index)
    .action(async (flags, command: Command) => (await run()).runMaintain(await storeOf(command), flags));
  addClusterOption(add('freeze', 'put old buckets in tar archives, keeping their filters'))
    .requiredOption('--before <time>', 'those whose events are all before this, such as -90d or 2026-01-01')
    .option('--to <dir>', "where a store's archives go (default: frozen_path, else the store's frozen/)")
    .option(...index)
    .option(...zone)
    .action(async (flags, command: Command) => (await run()).runFreeze(await storeOf(command), flags));
  addQueryOptions(addClusterOption(add('thaw', 'restore the frozen buckets that may hold what a search wants')))
    .option('--oldest-first', 'as the search had it, which decides what head takes')
    .action(async (words: string[], flags, command: Command) =>
      (await run()).runThaw(await storeOf(command), words, flags),
    );
  add('offload', 'move buckets to S3, where they stay searchable')
    .argument('[url]', 's3://bucket/prefix (default: remote in logidx.toml)')
    .option('--before <time>', 'only those whose events are all before this')
    .option(...index)
    .option(...zone)
    .action(async (url: string | undefined, flags, command: Command) =>
      (await run()).runOffload(await storeOf(command), url, flags),
    );
}

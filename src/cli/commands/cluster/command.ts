import { type Command, Option } from 'commander';
import { storeOf } from '../../flags.js';

export function addCluster(program: Command): void {
  program
    .command('cluster')
    .description('look at a cluster, whose nodes are started by "serve --cluster"')
    .command('status')
    .description('show its nodes, its partitions and how far indexing is behind; exit with 1 if it is unwell')
    .option('--cluster <url>', 'its NATS (default: that of the node whose store this is)')
    .addOption(new Option('--format <format>', 'json is one object').choices(['table', 'json']).default('table'))
    .action(async (flags, command: Command) => (await import('./run.js')).runStatus(await storeOf(command), flags));
}

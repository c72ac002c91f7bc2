import type { Command } from 'commander';
import { addReadOptions, storeOf } from '../../flags.js';

export function addForward(program: Command): void {
  const command = program
    .command('forward')
    .description('follow logs, and send their events to a logidx server or to Splunk')
    .argument('<path...>', 'a file or folder, or - for standard input')
    .requiredOption('--to <url>', 'the HTTP Event Collector, such as https://logs.example.com:8088')
    .option('--once', 'send what is new, and exit')
    .option('--state <dir>', 'where to keep its checkpoints (default: in ~/.local/state/logidx/forward)')
    .option('--index <name>', "the index to send to (default: the token's)")
    .option('--tls-ca <file>', "trust only the certificates in this PEM file: the server's own, or its issuer's");
  addReadOptions(command)
    .addHelpText('after', '\nThe token is LOGIDX_TOKEN.')
    .action(async (paths: string[], flags) =>
      (await import('./run.js')).runForward(await storeOf(command), paths, flags),
    );
}

import type { Command } from 'commander';
import { printLines } from '../output/streams.js';

export function addHelp(program: Command): void {
  program
    .helpCommand(false)
    .command('help')
    .description('explain a subcommand, or a search command or function such as stats; "help spl" lists those')
    .argument('[topic]')
    .action(async (topic: string | undefined) => {
      const command = topic === undefined ? program : program.commands.find((known) => known.name() === topic);
      command?.outputHelp();
      if (topic !== undefined) await printLines((await import('../spl-help.js')).splHelp(topic, command !== undefined));
    });
}

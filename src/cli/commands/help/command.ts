import type { Command } from 'commander';
import { printLines } from '../../output/streams.js';

export function addHelp(program: Command): void {
  program
    .helpCommand(false)
    .command('help')
    .description('explain a subcommand, or a search command or function such as stats; "help spl" lists those')
    .argument('[topic...]')
    .action(async (words: string[]) => {
      let command: Command | undefined = program;
      for (const word of words) command = command?.commands.find((known) => known.name() === word);
      command?.outputHelp();
      if (words.length === 0) return;
      await printLines((await import('./spl-help.js')).splHelp(words.join(' '), command !== undefined));
    });
}

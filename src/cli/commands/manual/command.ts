import { Argument, type Command } from 'commander';
import { print } from '../../output/streams.js';

export function addManual(program: Command): void {
  program
    .command('completion')
    .description("print a script that completes logidx's commands and flags in a shell")
    .addArgument(new Argument('<shell>', 'the shell that will run it').choices(['bash', 'zsh', 'fish']))
    .addHelpText(
      'after',
      `
Put one of these in the shell's start-up file:
  eval "$(logidx completion bash)"
  eval "$(logidx completion zsh)"     after compinit
  logidx completion fish | source`,
    )
    .action(async (shell: 'bash' | 'zsh' | 'fish') => {
      const [{ outlineOf }, scripts] = await Promise.all([import('./outline.js'), import('./completion.js')]);
      await print(scripts[shell](outlineOf(program)));
    });

  program
    .command('man')
    .description('print the man page; "logidx man | man -l -" shows it')
    .action(async () => {
      const [{ outlineOf }, { manPage }] = await Promise.all([import('./outline.js'), import('./man-page.js')]);
      await print(manPage(outlineOf(program), program.version() as string));
    });
}

import type { Command } from 'commander';
import { printable } from '../../base/text.js';
import { screenOf } from '../../ui/text/screen.js';
import { addQueryOptions, storeOf } from '../flags.js';
import { printLines, say } from '../output/streams.js';

export function addExplain(program: Command): void {
  addQueryOptions(program.command('explain'))
    .description('say how a search would run, and how to make it faster')
    .action(async (words: string[], flags: object, command: Command) => {
      const search = (await storeOf(command)).search(words.join(' '), flags, true);
      const sections = (await import('../../search/explain.js')).explain(search);
      const { paint } = screenOf(process.stdout);
      await printLines(
        sections.flatMap(({ title, lines }) => [paint('bold', title), ...lines.map((line) => `  ${printable(line)}`)]),
      );
      for (const warning of search.warnings) say(`warning: ${warning}`);
    });
}

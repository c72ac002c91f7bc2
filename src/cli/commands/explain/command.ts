import type { Command } from 'commander';
import { printable } from '../../../base/text.js';
import { screenOf } from '../../../render/screen.js';
import { addQueryOptions, storeOf } from '../../flags.js';
import { printLines, warn } from '../../output/streams.js';
import { type QueryFlags, resolveQuery } from '../../query-flags.js';

export function addExplain(program: Command): void {
  addQueryOptions(program.command('explain'))
    .description('say how a search would run, and how to make it faster')
    .action(async (words: string[], flags: QueryFlags, command: Command) => {
      const store = await storeOf(command);
      const { query, options } = await resolveQuery(store, words, flags);
      const search = store.search(query, options, true);
      const sections = (await import('../../../search/diagnostics/explain.js')).explain(search);
      const { paint } = screenOf(process.stdout);
      await printLines(
        sections.flatMap(({ title, lines }) => [paint('bold', title), ...lines.map((line) => `  ${printable(line)}`)]),
      );
      for (const warning of search.warnings) warn(warning);
    });
}

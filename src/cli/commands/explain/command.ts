import type { Command } from 'commander';
import { printable } from '../../../base/text.js';
import { screenOf } from '../../../render/screen.js';
import { SearchRun } from '../../../search/search-run.js';
import { addQueryOptions, storeOf } from '../../flags.js';
import { printLines, warn } from '../../output/streams.js';
import { localQuery, type QueryFlags } from '../../query-flags.js';

export function addExplain(program: Command): void {
  addQueryOptions(program.command('explain'))
    .description('say how a search would run, and how to make it faster')
    .action(async (words: string[], flags: QueryFlags, command: Command) => {
      const store = await storeOf(command);
      const { context, pipeline } = new SearchRun({ store: store.folder }, await localQuery(store, words, flags));
      const sections = (await import('../../../search/diagnostics/explain.js')).explain(context, pipeline);
      const { paint } = screenOf(process.stdout);
      await printLines(
        sections.flatMap(({ title, lines }) => [paint('bold', title), ...lines.map((line) => `  ${printable(line)}`)]),
      );
      for (const warning of context.warnings) warn(warning);
    });
}

import { outputOf, pagesOf, viewOf } from '../runtime/run.js';
import type { CommandDefinition } from './definition.js';
import { startUnited } from './shared/united.js';

export const multisearch: CommandDefinition = {
  name: 'multisearch',
  syntax: 'multisearch [SUBSEARCH] [SUBSEARCH]...',
  summary: 'Gives the events of two or more searches, merged by time.',
  example: '| multisearch [search error | eval kind="fault"] [search login | eval kind="login"] | stats count BY kind',
  parse(args) {
    const pipelines = [args.subsearch(), args.subsearch()];
    while (!args.atEnd()) pipelines.push(args.subsearch());
    return {
      kind: 'generating',
      view: pipelines.every(({ steps }) => viewOf(steps) === 'events') ? undefined : 'table',
      start(environment) {
        const stage = startUnited(pipelines, { interleaves: true }, environment);
        return { columns: () => stage.columns?.([]), run: () => stage.run(outputOf(pagesOf([]))) };
      },
    };
  },
};

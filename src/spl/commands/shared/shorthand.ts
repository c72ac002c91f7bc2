/** A generating command that abbreviates a search. */

import type { GeneratingCommand } from '../../command.js';
import type { Pipeline } from '../../environment.js';

export function shorthandFor(pipeline: Pipeline): GeneratingCommand {
  return {
    kind: 'generating',
    standsFor: pipeline,
    start(environment) {
      const output = environment.run(pipeline);
      return { columns: output.columns, run: () => output };
    },
  };
}

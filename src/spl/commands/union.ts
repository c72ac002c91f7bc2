import { quote } from '../../match/cursor.js';
import type { Pipeline } from '../command.js';
import type { Arguments } from '../parse/arguments.js';
import { requiring } from '../rows/required-fields.js';
import type { CommandDefinition } from './definition.js';
import { SUBSEARCH_OPTIONS } from './shared/subsearch-rows.js';
import { isStreaming, startUnited } from './shared/united.js';

const DATA_SET = /(savedsearch|(?:input)?lookup):/iy;

export const union: CommandDefinition = {
  name: 'union',
  syntax: 'union [maxout=N] [SUBSEARCH] | savedsearch:NAME | lookup:NAME...',
  summary: 'Adds the rows of other searches. Events are merged by time, and other rows come at the end.',
  example: 'error | union [search warning] [search timeout] | stats count BY host',
  parse(args) {
    const options = args.options(SUBSEARCH_OPTIONS);
    const pipelines = [parseDataSet(args)];
    while (!args.atEnd()) pipelines.push(parseDataSet(args));
    const interleaves = pipelines.every(isStreaming);
    return {
      kind: 'sequential',
      requiredFields: (after) => (interleaves ? requiring(['_time'], after) : after),
      start: (environment) => startUnited(pipelines, { interleaves, maxout: options.maxout }, environment),
    };
  },
};

function parseDataSet(args: Arguments): Pipeline {
  args.next();
  const kind = args.cursor.match(DATA_SET)?.[1].toLowerCase();
  if (kind === undefined) return args.subsearch();
  const step = args.grammar.openingText(
    `${kind === 'savedsearch' ? kind : 'inputlookup'} ${quote(args.required('a name'))}`,
  );
  const pipeline = (step.command.kind === 'generating' && step.command.expandsTo) || { steps: [step] };
  args.subsearches.push(pipeline);
  return pipeline;
}

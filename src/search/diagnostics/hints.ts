/** Finds, by a few quick searches, what could make an answer mislead. */

import type { HintsRequest } from '../browse/requests.js';
import type { QueryContext } from '../query-context.js';
import { longerWords } from './longer-words.js';
import { missingInClause, missingInCommands } from './missing-fields.js';
import { Probe } from './probe.js';

const FIELDS_MILLISECONDS = 1000;
const WORDS_MILLISECONDS = 400;

export async function hintsFor(context: QueryContext, request: HintsRequest): Promise<string[]> {
  const pipeline = context.parse(request.query);
  const missing = (probe: Probe): AsyncIterable<string> =>
    request.matched === 0 ? missingInClause(probe) : missingInCommands(probe, pipeline.steps);
  return [
    ...(request.missingFields ? await Probe.hints(context, pipeline, FIELDS_MILLISECONDS, missing) : []),
    ...(request.longerWords ? await Probe.hints(context, pipeline, WORDS_MILLISECONDS, longerWords) : []),
  ];
}

/** Subsearches inside `where` and `eval`. Each is replaced by its result as text, and the command is parsed then. */

import { LogidxError } from '../../base/errors.js';
import { NO_LENGTH_LIMIT } from '../../match/cursor.js';
import type { Command, Environment, Output, Pipeline, Step } from '../command.js';
import { requiringAll } from '../rows/required-fields.js';
import { runSteps } from '../runtime/run.js';
import { rowText, SEARCH_FIELD } from '../runtime/search-text.js';
import { parseResult, subsearchTexts } from '../runtime/subsearch.js';
import type { Arguments } from './arguments.js';

/** The commands that allow a subsearch in an expression, and the text that replaces one that finds nothing. */
const NO_RESULT = new Map([
  ['where', 'false()'],
  ['eval', 'null()'],
]);

/** Roughly the memory that one test in an expression uses once it is compiled. */
const TEST_BYTES = 1400;

const UP_TO_BRACKET = /[^"'|[\]]+|'[^']*'|'/y;

/** Parses a `where` or `eval` that contains a subsearch. For any other command, reads nothing and returns undefined. */
export function parseWithSubsearches(name: string, args: Arguments): Command | undefined {
  const noResult = NO_RESULT.get(name);
  if (noResult === undefined) return undefined;
  const { cursor, grammar } = args;
  const start = cursor.position;
  const parts: (string | Pipeline)[] = [name];
  for (let from = start; ; from = cursor.position) {
    while (cursor.quoted() !== undefined || cursor.match(UP_TO_BRACKET));
    parts.push(cursor.text.slice(from, cursor.position));
    // A bracket right after a word is part of a name, or a mistake that the command's own parser explains better.
    if (cursor.peek() !== '[' || /[\w}]/.test(cursor.text[cursor.position - 1])) break;
    parts.push(args.subsearch());
  }
  if (args.subsearches.length === 0) {
    cursor.position = start;
    return undefined;
  }

  const resolve = async (environment: Environment): Promise<Step> => {
    let text = '';
    for (const part of parts)
      text += typeof part === 'string' ? part : ((await resultText(part, environment)) ?? noResult);
    return parseResult(() => onlyStep(grammar.stepsText(text, NO_LENGTH_LIMIT)));
  };
  return {
    kind: 'sequential',
    requiredFields: requiringAll,
    start(environment) {
      let output: Output | undefined;
      return {
        columns: (before) => (output ? output.columns() : before),
        async *run(input) {
          output = runSteps([await resolve(environment)], input, environment);
          yield* output;
        },
      };
    },
  };
}

async function resultText(pipeline: Pipeline, environment: Environment): Promise<string | undefined> {
  let isSearchText = false;
  const texts = await subsearchTexts(pipeline, environment, TEST_BYTES, (row) => {
    isSearchText ||= row.has(SEARCH_FIELD);
    return rowText(row);
  });
  if (texts.size > 1) return `((${[...texts].join(') OR (')}))`;
  const [text] = texts;
  return text === undefined || isSearchText ? text : `(${text})`;
}

function onlyStep(steps: readonly Step[]): Step {
  if (steps.length === 1) return steps[0];
  throw new LogidxError('BAD_QUERY', {
    message: 'It holds a pipe, and the command after that will not be run.',
    remedy: 'Have the subsearch put a text value in double quotes.',
  });
}

/** The commands in the brackets of `foreach`. They stay text until their placeholders have been filled in. */

import { LogidxError } from '../../../base/errors.js';
import { escapeRegExp } from '../../../base/text.js';
import type { Environment, Step, StreamingStage } from '../../command.js';
import type { Arguments } from '../../parse/arguments.js';
import type { Row } from '../../rows/row.js';

/** Limits nesting, because each level multiplies the work by its number of fields. */
const MAX_TEMPLATE_DEPTH = 4;

export class CommandTemplate {
  private readonly open: number;
  readonly text: string;

  constructor(private readonly args: Arguments) {
    const { cursor } = args;
    this.open = args.next();
    if (!cursor.take('[')) args.fail('foreach needs commands in [brackets] here.');
    for (let depth = 1; cursor.peek() !== '' && !(depth === 1 && cursor.peek() === ']'); ) {
      if (cursor.quoted() !== undefined || cursor.match(/'[^'"]*'/y)) continue;
      const character = cursor.text[cursor.position++];
      depth += character === '[' ? 1 : character === ']' ? -1 : 0;
      if (depth > MAX_TEMPLATE_DEPTH)
        cursor.fail(`foreach nests more than ${MAX_TEMPLATE_DEPTH} brackets deep.`, 'Flatten it.');
    }
    this.text = cursor.text.slice(this.open + 1, cursor.position);
    cursor.close(']', this.open);
  }

  /** Replaces each placeholder by its text, and parses the resulting commands. */
  steps(substitutions: ReadonlyMap<string, string>): Step[] {
    const { cursor, grammar } = this.args;
    const placeholders = [...substitutions.keys()].sort((a, b) => b.length - a.length).map(escapeRegExp);
    const anyPlaceholder = new RegExp(placeholders.join('|'), 'g');
    const text = this.text.replace(anyPlaceholder, (placeholder) => substitutions.get(placeholder) as string);
    let steps: Step[];
    try {
      steps = grammar.stepsText(text);
    } catch (error) {
      if (!(error instanceof LogidxError) || error.code === 'LIMIT_EXCEEDED') throw error;
      return cursor.fail(`In [${text.trim()}]: ${error.message}`, error.remedy, this.open);
    }
    const unfit = steps.find(({ command, subsearches }) => command.kind !== 'streaming' || subsearches.length > 0);
    if (unfit)
      cursor.fail(
        `foreach cannot run "${unfit.text}".`,
        'It takes commands that work on one row at a time, such as eval, without subsearches.',
        this.open,
      );
    return steps;
  }
}

export async function startSteps(steps: readonly Step[], environment: Environment): Promise<StreamingStage[]> {
  return Promise.all(steps.flatMap(({ command }) => (command.kind === 'streaming' ? command.start(environment) : [])));
}

/** Runs rows through the stages. It loops, since `chainStages` would nest too deep for thousands of fields. */
export function runStages(stages: readonly StreamingStage[], input: Row[]): Row[] {
  let rows = input;
  for (const stage of stages) {
    const output: Row[] = [];
    const emit = (row: Row): void => void output.push(row);
    for (const row of rows) stage.step(row, emit);
    rows = output;
  }
  return rows;
}

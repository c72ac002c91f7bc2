/** In a chart, an expression of other functions' results, such as `eval(round(avg(ms) / 1000, 2))`. */

import { QueryCursor } from '../../match/cursor.js';
import { withErrorAt } from '../eval/error-position.js';
import { parseStatsExpression } from '../eval/index.js';
import type { Arguments } from '../parse/arguments.js';
import { type Aggregation, fieldsOf, named, parseAggregation, parseCall, type StatsCall } from './aggregation.js';
import { statsFunctionNamed } from './functions/index.js';
import type { Reducer } from './reducer.js';
import { type Cell, Summary } from './summary.js';

const EVAL = /eval\s*\(/iy;
/** Finds a possible stats call. `max(x)` and `max(eval(...))` are the stats function, but `max(x, y)` is eval's. */
const CALL = /([a-z_][\w.]*)\s*\((?:[^(),]*\)|\s*eval\s*\()|(count)\b/iy;
const TOKEN = /"(?:\\.|[^"\\])*"|'[^']*'|\w+|[<>=!]+|[^|]/y;

export function parseChartAggregation(args: Arguments): Aggregation {
  return args.cursor.sees(EVAL) ? named(args, parseFormula(args)) : parseAggregation(args);
}

function parseFormula(args: Arguments): StatsCall {
  const { cursor, grammar } = args;
  const start = cursor.mark();
  cursor.match(EVAL);
  const { text, parts } = takeCalls(args, cursor.position - 1);
  if (parts.length === 0) args.fail('This eval needs a stats function in it, as in eval(avg(ms) / 1000).', start);
  const expression = withErrorAt(cursor, start, () => {
    const inner = new QueryCursor(text);
    const parsed = parseStatsExpression({ cursor: inner, grammar });
    if (inner.peek() !== '') inner.fail('This expression has more after its end.', 'Join its parts with an operator.');
    return parsed;
  });
  const stray = expression.fields.find((field) => !parts.some(({ name }) => name === field));
  if (stray !== undefined) args.fail(`In this eval, "${stray}" must be inside a stats function.`, start);
  const source = cursor.text.slice(start, cursor.position);
  return {
    definition: (parts.find(({ definition }) => definition.isTimechartOnly) ?? parts[0]).definition,
    input: { kind: 'eval', fields: parts.flatMap(fieldsOf), evaluate: () => 1 },
    source,
    text: source,
    reducer(context): Reducer<Cell> {
      const summary = new Summary(parts, context, { by: [] });
      return {
        create: () => summary.create(),
        add: (cell, _value, row, rank) => summary.add(cell, row, rank),
        merge: (cell, other) => summary.merge(cell, other),
        result: (cell, seconds) => expression.evaluate(summary.write(cell, new Map(), seconds)),
      };
    },
  };
}

/** Reads up to the closing parenthesis, and replaces each stats call in the text by a field such as `'#0'`. */
function takeCalls(args: Arguments, open: number): { text: string; parts: Aggregation[] } {
  const { cursor } = args;
  const parts: Aggregation[] = [];
  let [text, depth] = ['', 0];
  while (depth > 0 || cursor.peek() !== ')') {
    const [end, start] = [cursor.position, cursor.mark()];
    const [, name, bare] = cursor.match(CALL) ?? [];
    cursor.position = start;
    if (start > end) text += ' ';
    if (statsFunctionNamed(name ?? bare ?? '')) {
      const call = parseCall(args);
      if (call.input.kind === 'wildcard') args.fail('A function inside eval cannot have a wildcard.', start);
      text += `'#${parts.length}'`;
      parts.push({ ...call, name: `#${parts.length}` });
      continue;
    }
    const token = cursor.match(TOKEN)?.[0];
    if (token === undefined) break;
    depth += token === '(' ? 1 : token === ')' ? -1 : 0;
    text += token;
  }
  cursor.close(')', open);
  return { text, parts };
}

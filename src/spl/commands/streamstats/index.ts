import { LogidxError } from '../../../base/errors.js';
import { type Condition, parseCondition, parseConditionText } from '../../eval/index.js';
import { type Arguments, BOOLEAN, COUNT } from '../../parse/arguments.js';
import { adding } from '../../rows/columns.js';
import { requiring } from '../../rows/required-fields.js';
import type { Pages, Row } from '../../rows/row.js';
import { rowKey } from '../../rows/row-key.js';
import { fieldsOf } from '../../stats/aggregation.js';
import { parseAggregations, parseBy } from '../../stats/clauses.js';
import { sparkline } from '../../stats/functions/sparkline.js';
import { microsOf, nominalMicros, TIME_SPAN } from '../../stats/span.js';
import type { CommandDefinition } from '../definition.js';
import { type RunningPlan, RunningStats } from './running-stats.js';

interface Resets {
  before?: Condition;
  after?: Condition;
  onChange?: boolean;
}

const RESET = /reset_(before|after)\s*=/iy;
/** Matches the form in Splunk's manual, which puts each parenthesis in its own quotes: "("a>1")". */
const QUOTED_PARENTHESES = /"\("((?:\\.|[^\\])*?)"\)"(?=[\s,|\]]|$)/y;
/** A page ends early at this many values, because a running `values` gives every row a long list. */
const MAX_PAGE_VALUES = 1_000_000;

export const streamstats: CommandDefinition = {
  name: 'streamstats',
  syntax:
    'streamstats [current=t] [window=0] [global=t] [time_window=] [allnum=f] [reset_on_change=f] [reset_before=(TEST)] [reset_after=(TEST)] FUNCTION(FIELD) [AS NAME]... [BY FIELD...]',
  summary: 'Adds to each row what stats would give for the rows so far, or for a window of them.',
  example: '* | streamstats window=5 avg(bytes) AS recent BY host',
  parse(args) {
    const options = args.options({
      current: BOOLEAN,
      window: COUNT,
      global: BOOLEAN,
      time_window: TIME_SPAN,
      allnum: BOOLEAN,
      reset_on_change: BOOLEAN,
    });
    const resets: Resets = {};
    const takeOther = (): boolean => {
      const when = args.cursor.match(RESET)?.[1].toLowerCase() as 'before' | 'after' | undefined;
      if (when) resets[when] = parseReset(args);
      return when !== undefined;
    };
    const start = args.next();
    const aggregations = parseAggregations(args, { takeOther });
    if (aggregations.some(({ definition }) => definition === sparkline))
      args.fail('sparkline does not work in streamstats.', start, 'Use stats or eventstats. ');
    const by = parseBy(args, { takeOther });
    args.end();
    const { current = true, global = true, allnum = false, window, time_window: span } = options;
    const windowMicros = span ? nominalMicros(span) : Infinity;
    const plan = { aggregations, by, current, global, allnum, windowRows: window || Infinity, windowMicros };
    const tested = [resets.before, resets.after].flatMap((condition) => condition?.fields ?? []);
    return {
      kind: 'sequential',
      requiredFields: (after) =>
        requiring([...by, ...aggregations.flatMap(fieldsOf), ...tested, ...(span ? ['_time'] : [])], after),
      start(environment) {
        const running = new RunningStats(plan, environment);
        const named = aggregations.filter(({ input }) => input.kind !== 'wildcard').map(({ name }) => name);
        return {
          run: (input) => run(input, running, plan, { ...resets, onChange: options.reset_on_change }),
          columns: adding(named.length === aggregations.length ? named : undefined),
        };
      },
    };
  },
};

function parseReset(args: Arguments): Condition {
  const { cursor } = args;
  const text = cursor.match(QUOTED_PARENTHESES)?.[1].replace(/\\"/g, '"') ?? cursor.quoted();
  return text === undefined ? parseCondition(args) : parseConditionText(text, args);
}

async function* run(input: Pages, running: RunningStats, { by, windowMicros }: RunningPlan, resets: Resets): Pages {
  const timeOf = Number.isFinite(windowMicros) ? orderedTimes() : () => 0;
  let lastKey: string | undefined;
  let hasLongLists = false;
  for await (const page of input) {
    let output: Row[] = [];
    let values = 0;
    for (const given of page) {
      // Once lists are long, results go into copies. Otherwise the input page would keep every list alive.
      const row = hasLongLists ? new Map(given) : given;
      const [key, micros] = [rowKey(row, by), timeOf(row)];
      if (resets.before?.test(row) || (resets.onChange && key !== undefined && key !== lastKey)) running.reset();
      if (key !== undefined && micros !== undefined) values += running.step(row, key, micros);
      if (resets.after?.test(row)) running.reset();
      lastKey = key ?? lastKey;
      output.push(row);
      if (values < MAX_PAGE_VALUES) continue;
      yield output;
      [output, values, hasLongLists] = [[], 0, true];
    }
    yield output;
  }
}

/** Returns a function that reads each row's time, and fails if the times change direction. */
function orderedTimes(): (row: Row) => number | undefined {
  let last: number | undefined;
  let direction = 0;
  return (row) => {
    const micros = microsOf(row.get('_time'));
    if (micros === undefined) return undefined;
    const step = Math.sign(micros - (last ?? micros));
    if (step * direction < 0) {
      throw new LogidxError('BAD_QUERY', {
        message: 'The time_window of streamstats needs rows in the order of _time, and these are not.',
        remedy: 'Put "| sort _time" before it.',
      });
    }
    [last, direction] = [micros, direction || step];
    return micros;
  };
}

import { formatCount } from '../../base/text.js';
import type { Arguments } from '../parse/arguments.js';
import { adding } from '../rows/columns.js';
import { requiring } from '../rows/required-fields.js';
import { numberOf, setField } from '../rows/row.js';
import { type Decimal, decimalOf, minus, plus, quotient, times, ZERO } from '../stats/decimal.js';
import { Queue } from '../stats/queue.js';
import type { CommandDefinition } from './definition.js';

const MAX_PERIOD = 10_000;
const NUMBER_BYTES = 80;
const CALL = /(sma|ema|wma)(\d+)\s*\(/iy;
const BARE_NAME = /'([^']*)'|(?:[^()|]|\([^()|]*\))+/y;

/** Takes the next number, and gives the average once a whole period has been seen. */
type Average = (number: number) => number | undefined;

interface Trend {
  readonly kind: string;
  readonly period: number;
  readonly field: string;
  readonly target: string;
}

export const trendline: CommandDefinition = {
  name: 'trendline',
  syntax: 'trendline smaN|emaN|wmaN(FIELD) [AS NAME]...',
  summary: 'Adds the simple, exponential or weighted moving average of the last N numbers in a field.',
  example: 'error | timechart count | trendline sma5(count) AS trend',
  parse(args) {
    const trends = [parseTrend(args)];
    while (!args.atEnd()) trends.push(parseTrend(args));
    return {
      kind: 'sequential',
      requiredFields: (after) =>
        requiring(
          trends.map(({ field }) => field),
          after,
        ),
      start: ({ memory }) => ({
        columns: adding(trends.map(({ target }) => target)),
        async *run(input) {
          const held = trends.reduce((sum, { period }) => sum + period, 0);
          memory.account('trendline', 'Give it shorter periods.').add(held * NUMBER_BYTES);
          const averages = trends.map(({ kind, period }) =>
            kind === 'ema' ? exponential(period) : windowed(period, kind === 'wma'),
          );
          for await (const page of input) {
            for (const row of page) {
              trends.forEach(({ field, target }, i) => {
                const number = numberOf(row.get(field));
                setField(row, target, number === undefined ? undefined : averages[i](number));
              });
            }
            yield page;
          }
        },
      }),
    };
  },
};

function parseTrend(args: Arguments): Trend {
  const { cursor } = args;
  const start = args.next();
  const [, name, digits] = cursor.match(CALL) ?? args.fail('trendline needs an average such as sma5(count) here.');
  const open = cursor.position - 1;
  const [kind, period] = [name.toLowerCase(), Number(digits)];
  if (period < 2 || period > MAX_PERIOD) args.fail(`The period must be from 2 to ${formatCount(MAX_PERIOD)}.`, start);
  const quoted = cursor.quoted();
  const bare = quoted === undefined ? cursor.match(BARE_NAME) : undefined;
  const field = quoted ?? bare?.[1] ?? bare?.[0].trim() ?? args.fail('trendline needs a field here.');
  cursor.close(')', open);
  return { kind, period, field, target: args.keyword('as') ? args.required('a name') : `${kind}${period}(${field})` };
}

/** The sums are exact, so that a number which has left the window leaves no rounding error behind. */
function windowed(period: number, isWeighted: boolean): Average {
  const window = new Queue<Decimal>();
  const weight = decimalOf(period);
  const divisor = decimalOf(isWeighted ? (period * (period + 1)) / 2 : period);
  let [sum, weightedSum] = [ZERO, ZERO];
  return (number) => {
    const term = decimalOf(number);
    // Each earlier number loses one of its weight, and the new one has the most.
    if (isWeighted) weightedSum = plus(minus(weightedSum, sum), times(term, weight));
    window.push(term);
    sum = plus(window.length > period ? minus(sum, window.shift()) : sum, term);
    return window.length < period ? undefined : quotient(isWeighted ? weightedSum : sum, divisor);
  };
}

function exponential(period: number): Average {
  const share = 2 / (period + 1);
  let [average, seen] = [0, 0];
  return (number) => {
    average = seen++ === 0 ? number : share * number + (1 - share) * average;
    return seen < period ? undefined : Number(average.toPrecision(15));
  };
}

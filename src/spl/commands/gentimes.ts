import { END_OF_YEAR_9999, MICROS_PER_SECOND } from '../../time/calendar.js';
import { addTime, relativeTime, type TimeUnit, timeUnit } from '../../time/relative-time.js';
import { strftime } from '../../time/strftime.js';
import { strptime } from '../../time/strptime.js';
import type { ParseContext } from '../context.js';
import type { OptionType } from '../parse/arguments.js';
import type { Row, Value } from '../rows/row.js';
import { pagesOf } from '../runtime/run.js';
import type { CommandDefinition } from './definition.js';

const COLUMNS = ['starttime', 'starthuman', 'endtime', 'endhuman'];
const FORMATS = ['%m/%d/%Y', '%m/%d/%y', '%m/%d'].flatMap((date) => [date, `${date}:%H:%M:%S`]);

interface Increment {
  readonly count: number;
  readonly unit: TimeUnit;
}

const DAY: Increment = { count: 1, unit: { scale: 'days', size: 1 } };

const INCREMENT: OptionType<Increment> = {
  expected: 'a length of time such as 30s, 5m, 1h or 1d',
  read(text) {
    const [, count, name] = /^(\d{1,9})([a-z]*)$/i.exec(text) ?? [];
    const unit = count === undefined ? undefined : timeUnit(name || 's');
    const isWhole = unit && (unit.scale !== 'micros' || unit.size >= MICROS_PER_SECOND);
    return isWhole && Number(count) > 0 ? { count: Number(count), unit } : undefined;
  },
};

export const gentimes: CommandDefinition = {
  name: 'gentimes',
  syntax: 'gentimes start=TIME [end=TIME] [increment=1d]',
  summary: 'Makes a row for each step from the start to the end, with starttime, starthuman, endtime and endhuman.',
  example: '| gentimes start=-7 increment=12h',
  parse(args) {
    const { context } = args;
    const time: OptionType<number> = {
      expected: 'a time such as 3/14/2026, 3/14/2026:09:00:00, or -5 for five days ago',
      read: (text) => readTime(text, context),
    };
    const options = args.options({ start: time, end: time, increment: INCREMENT });
    args.end();
    const start = options.start ?? args.fail('gentimes needs a start.');
    const { end = readTime('0', context) as number, increment = DAY } = options;
    return {
      kind: 'generating',
      view: 'table',
      start: (environment) => ({
        columns: () => COLUMNS,
        async *run() {
          if (start >= end)
            environment.warn('gentimes gave no rows, since its start is not before its end, by default last midnight.');
          for await (const page of pagesOf(steps(start, end, increment, environment))) {
            yield page;
            await environment.pause();
          }
        },
      }),
    };
  },
};

/** A small whole number counts days from last midnight. */
function readTime(text: string, context: ParseContext): number | undefined {
  const { now, zone } = context;
  if (/^[+-]?\d{1,6}$/.test(text)) return relativeTime(now, `@d${/^\d/.test(text) ? '+' : ''}${text}d`, zone);
  const readings = FORMATS.map((format) => strptime(format, now, zone, false)(text));
  const micros = readings.find((reading) => reading !== undefined) ?? context.parseTime(text);
  return micros && Math.floor(micros / MICROS_PER_SECOND) * MICROS_PER_SECOND;
}

/** Each step ends a second before the next starts. All count from the start, so that a short month shifts none. */
function* steps(start: number, end: number, { count, unit }: Increment, { zone }: ParseContext): Generator<Row> {
  const written = (micros: number): Value[] => [micros / MICROS_PER_SECOND, strftime('%c', micros, zone)];
  for (let [from, i] = [start, 1]; from < end; i++) {
    const reached = addTime(start, i * count, unit, zone);
    const next = reached < END_OF_YEAR_9999 * MICROS_PER_SECOND ? reached : end;
    const values = [...written(from), ...written(next - MICROS_PER_SECOND)];
    yield new Map(COLUMNS.map((name, column) => [name, values[column]]));
    from = next;
  }
}

import { LogidxError } from '../../base/errors.js';
import { MICROS_PER_SECOND } from '../../time/calendar.js';
import { addTime, type TimeUnit, timeUnit } from '../../time/relative-time.js';
import { strftime } from '../../time/strftime.js';
import type { Columns, Environment } from '../command.js';
import { nominalRange } from '../context.js';
import { type Arguments, type Options, oneOf, TEXT } from '../parse/arguments.js';
import { requiringAll } from '../rows/required-fields.js';
import { FIELD_BYTES, isInternal, type Row } from '../rows/row.js';
import { holdRows, type MemoryAccount } from '../runtime/memory.js';
import { pagesOf } from '../runtime/run.js';
import { isTimeSpan, microsOf, nominalMicros } from '../stats/span.js';
import type { CommandDefinition } from './definition.js';

const OPTIONS = { align: oneOf('end', 'now'), series: oneOf('relative', 'exact', 'short'), time_format: TEXT };
const UNIT_NAMES = ['second', 'minute', 'hour', 'day', 'week', 'month', 'quarter', 'year'];

interface Period {
  readonly text: string;
  readonly count: number;
  readonly unit: TimeUnit;
  readonly unitName: string;
}

type Plan = Options<typeof OPTIONS> & { readonly period: Period };

/** A row, with how many periods it is before the latest, and the time in the latest that it corresponds to. */
interface Wrapped {
  readonly row: Row;
  readonly age: number;
  readonly micros: number;
}

export const timewrap: CommandDefinition = {
  name: 'timewrap',
  syntax: 'timewrap PERIOD [align=end|now] [series=relative|exact|short] [time_format="FORMAT"]',
  summary: 'Lays the periods of a time chart over the latest one, with a column for each.',
  example: 'error | timechart span=1h count | timewrap 1d',
  parse(args) {
    const options = args.options(OPTIONS);
    const period = parsePeriod(args);
    args.end();
    return {
      kind: 'sequential',
      view: 'timechart',
      requiredFields: () => requiringAll(new Set(['_time'])),
      start(environment) {
        let columns: Columns = ['_time'];
        return {
          columns: () => columns,
          async *run(input) {
            const memory = environment.memory.account('timewrap', 'Give timechart a longer span, or fewer series.');
            const rows = await holdRows(input, memory);
            const names = input.columns() ?? new Set(rows.flatMap((row) => [...row.keys()]));
            const series = [...names].filter((name) => !isInternal(name));
            const table = tableOf(rows, series, { ...options, period }, environment, memory);
            columns = table.columns;
            yield* pagesOf(table.rows);
          },
        };
      },
    };
  },
};

/** Here `m` is a month, as it is in Splunk's timewrap. */
function parsePeriod(args: Arguments): Period {
  const start = args.next();
  const text = args.required('a period such as 1d or 1week');
  const [, digits, name = ''] = /^(\d*)([a-z]+)$/i.exec(text) ?? [];
  const unit = timeUnit(name.toLowerCase() === 'm' ? 'month' : name);
  const unitName = UNIT_NAMES.find((it) => timeUnit(it)?.scale === unit?.scale && timeUnit(it)?.size === unit?.size);
  const period = unit && unitName ? { text, count: Number(digits || 1), unit, unitName } : undefined;
  return period && isTimeSpan(period)
    ? period
    : args.fail(`"${text}" is not a period such as 1h, 1d, 1w or 1mon.`, start);
}

function tableOf(
  rows: readonly Row[],
  series: readonly string[],
  plan: Plan,
  environment: Environment,
  memory: MemoryAccount,
): { columns: string[]; rows: Row[] } {
  const wrapped = wrap(rows, plan, environment).sort((a, b) => a.micros - b.micros);
  const ages = [...new Set(wrapped.map(({ age }) => age))].sort((a, b) => b - a);
  const labels = new Map(ages.map((age) => [age, labelOf(age, wrapped[0].micros, plan, environment)]));
  if (new Set(labels.values()).size < ages.length) {
    throw new LogidxError('BAD_QUERY', {
      message: 'The time_format of timewrap gives two periods the same name.',
      remedy: 'Put more of the date and time in it.',
    });
  }
  const columnOf = (name: string, age: number): string => `${series.length > 1 ? `${name}_` : ''}${labels.get(age)}`;
  const made: Row[] = [];
  /** The position of each period's last row. */
  const lastOf = new Map<number, number>();
  let first = 0;
  for (const [i, { row, age, micros }] of wrapped.entries()) {
    if (micros !== wrapped[i - 1]?.micros) first = made.length;
    // A longer month or a repeated hour has two bins for one time. The second gets a row of its own.
    const at = Math.max(first, (lastOf.get(age) ?? -1) + 1);
    lastOf.set(age, at);
    made[at] ??= new Map([['_time', micros / MICROS_PER_SECOND]]);
    for (const [name, value] of row) if (!isInternal(name)) made[at].set(columnOf(name, age), value);
    memory.add(2 * FIELD_BYTES * row.size);
  }
  memory.add(FIELD_BYTES * ages.length * series.length);
  return { columns: ['_time', ...ages.flatMap((age) => series.map((name) => columnOf(name, age)))], rows: made };
}

function wrap(rows: readonly Row[], { period, align }: Plan, { now, range, zone }: Environment): Wrapped[] {
  const times = rows.map((row) => microsOf(row.get('_time')) ?? refuseUntimed());
  const last = times.reduce((a, b) => Math.max(a, b), Number.NEGATIVE_INFINITY);
  const asked = align === 'now' ? now : nominalRange(range).latest;
  // The latest period holds the last row, if the search has no end or the row is after it.
  const end = Number.isFinite(asked) && asked > last ? asked : last + 1;
  const moved = (micros: number, periods: number): number => addTime(micros, periods * period.count, period.unit, zone);
  return rows.map((row, i) => {
    let age = Math.floor((end - times[i]) / nominalMicros(period));
    while (age > 0 && times[i] >= moved(end, -age)) age--;
    while (times[i] < moved(end, -age - 1)) age++;
    return { row, age, micros: moved(times[i], age) };
  });
}

/** `start` is the first time in the latest period. */
function labelOf(age: number, start: number, { period, series, time_format }: Plan, { zone }: Environment): string {
  const { count, unit, unitName } = period;
  if (series === 'short') return `s${age}`;
  if (series === 'exact') {
    const format = time_format ?? (unit.scale === 'micros' ? '%Y-%m-%d %H:%M:%S' : '%Y-%m-%d');
    return strftime(format, addTime(start, -age * count, unit, zone), zone);
  }
  if (age === 0) return count === 1 ? `latest_${unitName}` : `latest_${count}${unitName}s`;
  return `${age * count}${unitName}${age * count > 1 ? 's' : ''}_before`;
}

function refuseUntimed(): never {
  throw new LogidxError('BAD_QUERY', {
    message: 'timewrap was given a row that has no _time.',
    remedy: 'Put it after timechart.',
  });
}

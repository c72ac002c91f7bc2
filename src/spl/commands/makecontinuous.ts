import { LogidxError } from '../../base/errors.js';
import { formatCount } from '../../base/text.js';
import type { Environment } from '../command.js';
import { requiring } from '../rows/required-fields.js';
import { numberOf, type Row, type Value } from '../rows/row.js';
import { holdRows } from '../runtime/memory.js';
import { pagesOf } from '../runtime/run.js';
import { BIN_OPTIONS, type Binner, type BinOptions, binnerFor, checkBinOptions, RANGE } from '../stats/binning.js';
import { difference } from '../stats/decimal.js';
import { SPAN } from '../stats/span.js';
import { DEFAULT_BINS, MAX_BINS } from '../stats/time-axis.js';
import type { CommandDefinition } from './definition.js';

/** The units in which the step between times is looked for, largest first. */
const TIME_UNITS = ['1mon', '1d', '1s'];

/** Bins, of which every `step`th should have a row. */
interface Axis {
  readonly binner: Binner;
  readonly step: number;
}

export const makecontinuous: CommandDefinition = {
  name: 'makecontinuous',
  syntax: 'makecontinuous [FIELD] [span= | bins= minspan=] [start=] [end=] [aligntime=]',
  summary: 'Orders the rows by a field, by default _time, and adds a row for each bin that has none.',
  example: 'error | bin _time span=1h | stats count BY _time | makecontinuous span=1h | fillnull count',
  parse(args) {
    const options = args.options(BIN_OPTIONS);
    const field = args.atEnd() ? '_time' : args.required('a field');
    args.end();
    checkBinOptions(args, field, options);
    return {
      kind: 'sequential',
      requiredFields: (after) => requiring([field], after),
      start: (environment) => ({
        async *run(input) {
          const rows = await holdRows(input, environment.memory.account('makecontinuous'));
          yield* pagesOf(continuous(rows, field, options, environment));
        },
      }),
    };
  },
};

/** The rows that exist keep their values. Those with no number in the field come last. */
function* continuous(
  rows: readonly Row[],
  field: string,
  options: BinOptions,
  environment: Environment,
): Generator<Row> {
  const placed = rows
    .flatMap((row) => {
      const number = numberIn(row.get(field));
      return number === undefined ? [] : [{ row, number }];
    })
    .sort((a, b) => a.number - b.number);
  if (placed.length === 0 && rows.length > 0) environment.warn(`makecontinuous found no number in "${field}".`);
  const range = placed.map(({ row }) => RANGE.exec(String(row.get(field)))).find(Boolean);
  const width = range ? SPAN.read(String(difference(Number(range[2]), Number(range[1])))) : undefined;
  const numbers = placed.map(({ number }) => number);
  const { binner, step } = axisFor(field, { ...options, span: options.span ?? width }, numbers, environment);

  const indexOf = (number: number | undefined): number | undefined =>
    number === undefined ? undefined : binner.indexOf(number);
  const known = [options.start, options.end, ...numbers].flatMap((number) => indexOf(number) ?? []);
  const last = known.reduce((a, b) => Math.max(a, b), Number.NEGATIVE_INFINITY);
  let next = known.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
  if ((last - next) / step >= MAX_BINS) {
    throw new LogidxError('LIMIT_EXCEEDED', {
      message: `makecontinuous would make more than ${formatCount(MAX_BINS)} bins of "${field}".`,
      remedy: 'Give it a larger span.',
    });
  }
  function* emptyBefore(index: number): Generator<Row> {
    for (; next < index; next += step) {
      const label = binner.labelOf(next);
      yield new Map([[field, range ? label : (numberIn(label) as number)]]);
    }
  }
  for (const { row, number } of placed) {
    const index = indexOf(number);
    if (index !== undefined) yield* emptyBefore(index);
    if (index !== undefined) next = index + step;
    yield row;
  }
  yield* emptyBefore(last + 1);
  yield* rows.filter((row) => numberIn(row.get(field)) === undefined);
}

/** A range such as 10-20, which `bin` makes, counts as its start. */
function numberIn(value: Value | undefined): number | undefined {
  return numberOf(typeof value === 'string' ? (RANGE.exec(value)?.[1] ?? value) : value);
}

/** With no options, values that are binned already show their own step. */
function axisFor(field: string, options: BinOptions, numbers: readonly number[], environment: Environment): Axis {
  const isOpen = (options.span ?? options.bins ?? options.minspan) === undefined;
  const ends = [options.start ?? [], options.end ?? []].flat();
  const all = [...numbers, ...ends];
  for (const unit of !isOpen ? [] : field === '_time' ? TIME_UNITS : ['1']) {
    const binner = binnerFor(field, { span: SPAN.read(unit) }, environment);
    const indexes = all.map((number) => binner.indexOf(number) ?? Number.NaN);
    if (!indexes.every((index, i) => !Number.isNaN(index) && numberIn(binner.labelOf(index)) === all[i])) continue;
    const step = indexes.reduce((common, index) => commonDivisor(common, Math.abs(index - indexes[0])), 0) || 1;
    // The times of events have no step in common but the second.
    const isOfEvents = unit === '1s' && step === 1 && indexes.some((index) => index - indexes[0] >= DEFAULT_BINS);
    if (!isOfEvents) return { binner, step };
  }
  return { binner: binnerFor(field, options, environment, all), step: 1 };
}

function commonDivisor(a: number, b: number): number {
  return b === 0 ? a : commonDivisor(b, a % b);
}

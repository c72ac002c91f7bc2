import { MICROS_PER_SECOND } from '../../time/calendar.js';
import type { Aggregate, Counter, Environment } from '../command.js';
import { ALL_TIME, nominalRange } from '../context.js';
import { BOOLEAN } from '../parse/arguments.js';
import { requiring } from '../rows/required-fields.js';
import { type Aggregation, fieldsOf } from '../stats/aggregation.js';
import { axisOptions, BIN_OPTIONS, type BinOptions, checkBinOptions } from '../stats/binning.js';
import { parseAggregations, refuseClash } from '../stats/clauses.js';
import { parseChartAggregation } from '../stats/formula.js';
import { type ChartShape, Split } from '../stats/series.js';
import { parseChartBy, parseSeriesTest, SERIES_OPTIONS, type SeriesOptions } from '../stats/series-options.js';
import { microsOf } from '../stats/span.js';
import { type Cell, Summary } from '../stats/summary.js';
import { TimeAxis } from '../stats/time-axis.js';
import { type Timeline, Timelines } from '../stats/timeline.js';
import type { CommandDefinition } from './definition.js';

interface Plan extends BinOptions, SeriesOptions {
  readonly aggregations: readonly Aggregation[];
  readonly by: readonly string[];
  readonly cont?: boolean;
  readonly fixedrange?: boolean;
  readonly partial?: boolean;
}

const ADVICE = 'Give a longer span, split by a field with fewer distinct values, or narrow the search.';

export const timechart: CommandDefinition = {
  name: 'timechart',
  syntax:
    'timechart [span=1h | bins=100 minspan=] [aligntime=] [cont=t] [fixedrange=t] [partial=t] [limit=10] [useother=t] [usenull=t] FUNCTION(FIELD) [AS NAME]... [BY FIELD [span=N] [WHERE sum IN top5]]',
  summary: 'Sums up the rows for each bin of time, with a column for each value of the BY field.',
  example: 'error | timechart span=5m count BY host',
  parse(args) {
    const options = args.options({
      ...BIN_OPTIONS,
      ...SERIES_OPTIONS,
      cont: BOOLEAN,
      fixedrange: BOOLEAN,
      partial: BOOLEAN,
    });
    const aggregations = parseAggregations(args, { isTimechart: true, parse: parseChartAggregation });
    const start = args.next();
    const { by, spans } = parseChartBy(args, ['where']);
    if (by.length > 1) args.fail('timechart splits by one field.', start, 'Join them first: eval key=a.":".b. ');
    const where = parseSeriesTest(args);
    args.end();
    refuseClash(args, aggregations, ['_time']);
    checkBinOptions(args, '_time', options);
    const span = options.span ?? (options.cont === false ? undefined : 'fitted');
    return {
      kind: 'mergeable',
      view: 'timechart',
      grouping: span && { fields: ['_time'], span },
      requiredFields: () => requiring(['_time', ...by, ...aggregations.flatMap(fieldsOf)]),
      start: (environment) =>
        startTimechart({ ...options, aggregations, by, where, seriesSpan: spans.get(by[0]) }, environment),
    };
  },
};

function startTimechart(plan: Plan, environment: Environment): Aggregate {
  const { by, cont = true, fixedrange = true, partial = true } = plan;
  const { zone, range } = environment;
  const context = { environment, memory: environment.memory.account('timechart', ADVICE) };
  const summary = new Summary(plan.aggregations, context, plan);
  const axis = new TimeAxis(axisOptions(plan, environment), zone, fixedrange ? range : ALL_TIME);
  const timelines = new Timelines(axis, summary, context.memory, cont);
  let micros: number | undefined;
  const layout: ChartShape<Timeline<Cell>, number> = {
    create: () => timelines.create(),
    add: (timeline, row, rank) => summary.add(timelines.cellAt(timeline, micros as number), row, rank),
    merge: (timeline, other) => timelines.merge(timeline, other),
    cellsOf: (timeline) => timelines.finish(timeline),
    secondsAt: (index) => (axis.bins.startOf(index + 1) - axis.bins.startOf(index)) / MICROS_PER_SECOND,
  };
  const split = new Split({ ...plan, x: '_time', field: by[0] }, layout, summary, context);
  const counter: Counter = {
    isOneBin: (earliest, latest) => latest < axis.cellAround(earliest)[1],
    add(time, count) {
      if (count > 0) summary.addRows(timelines.cellAt(split.rest.line, time), count);
    },
  };
  const { earliest, latest } = nominalRange(range);
  // With an open range, bins after the present hold events from fast clocks. Only the last of them is partial.
  const isWhole = (index: number, position: number, { length }: readonly number[]): boolean =>
    axis.bins.startOf(index) >= earliest &&
    (axis.bins.startOf(index + 1) <= latest || (latest < range.latest && position < length - 1));
  let columns: readonly string[] = [];
  return {
    add(row, rank) {
      micros = microsOf(row.get('_time'));
      if (micros !== undefined) split.add(row, rank);
      else environment.warn('timechart left out rows that have no _time. An earlier command may have dropped it.');
    },
    state: () => split.state(),
    merge: (state) => split.merge(state),
    finish() {
      const chart = split.finish();
      columns = chart.columns;
      const isBounded = Number.isFinite(earliest) && Number.isFinite(latest);
      if (columns.length === 0 || (chart.keys.size === 0 && !isBounded)) return [];
      return (cont ? axis.indexes() : [...chart.keys].sort((a, b) => a - b))
        .filter((index, position, all) => partial || isWhole(index, position, all))
        .map((index) => chart.write(index, new Map([['_time', axis.bins.startOf(index) / MICROS_PER_SECOND]])));
    },
    columns: () => ['_time', ...columns],
    counter: by.length === 0 && summary.onlyCountsRows ? counter : undefined,
  };
}

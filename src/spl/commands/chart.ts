import { LogidxError } from '../../base/errors.js';
import { compareText, detached, formatCount } from '../../base/text.js';
import type { Aggregate, Environment } from '../command.js';
import { BOOLEAN } from '../parse/arguments.js';
import { automaticKey, compareKeys } from '../rows/compare.js';
import { requiring } from '../rows/required-fields.js';
import { numberOf, valuesOf } from '../rows/row.js';
import { type Aggregation, fieldsOf } from '../stats/aggregation.js';
import { BIN_OPTIONS, type Binner, type BinOptions, binnerFor, checkBinOptions, RANGE } from '../stats/binning.js';
import { groupField, parseAggregations, refuseClash } from '../stats/clauses.js';
import { parseChartAggregation } from '../stats/formula.js';
import { FEWER_GROUPS } from '../stats/groups.js';
import { ENTRY_BYTES } from '../stats/reducer.js';
import { type ChartShape, Split } from '../stats/series.js';
import { parseChartBy, parseSeriesTest, SERIES_OPTIONS, type SeriesOptions } from '../stats/series-options.js';
import { type Cell, Summary } from '../stats/summary.js';
import { MAX_BINS } from '../stats/time-axis.js';
import type { CommandDefinition } from './definition.js';
import { statsCommand } from './stats.js';

interface Plan extends BinOptions, SeriesOptions {
  readonly aggregations: readonly Aggregation[];
  /** The x-axis field, and then the field that splits the series, if there is one. */
  readonly by: readonly string[];
  readonly cont?: boolean;
}

/** A position on the x-axis: the index of a bin, or a value that is not binned. */
type XValue = number | string;
type Line = Map<XValue, Cell>;

export const chart: CommandDefinition = {
  name: 'chart',
  syntax:
    'chart [limit=10] [useother=t] [usenull=t] FUNCTION(FIELD) [AS NAME]... [OVER X [span= | bins=] [cont=t]] [BY Y [span=N] [WHERE sum IN top5]]',
  summary: 'Sums up the rows, with a row for each value of X and a column for each value of Y. "BY X Y" is the same.',
  example: '* | chart count OVER host BY status',
  parse(args) {
    const options = args.options({ ...BIN_OPTIONS, ...SERIES_OPTIONS, cont: BOOLEAN });
    const aggregations = parseAggregations(args, { until: ['over', 'by'], parse: parseChartAggregation });
    const start = args.next();
    const over = (): string[] => (args.keyword('over') ? [groupField(args)] : []);
    const [before, { by: listed, spans }, after] = [over(), parseChartBy(args, ['where', 'over']), over()];
    const by = [...before, ...after, ...listed];
    if (by.length > 2) args.fail('chart groups by two fields at most.', start, 'stats takes any number. ');
    const where = parseSeriesTest(args);
    args.end();
    if (by.length === 0) return { ...statsCommand('chart', { aggregations, by }), view: 'chart' };
    if (by.length === 1) refuseClash(args, aggregations, by);
    const plan = {
      ...options,
      aggregations,
      by,
      where,
      span: spans.get(by[0]) ?? options.span,
      seriesSpan: spans.get(by[1]),
    };
    checkBinOptions(args, by[0], plan);
    const isTraced = plan.span ? by[0] === '_time' : (plan.bins ?? plan.minspan) === undefined;
    return {
      kind: 'mergeable',
      view: 'chart',
      grouping: isTraced ? { fields: [by[0]], span: plan.span } : undefined,
      requiredFields: () => requiring([...by, ...aggregations.flatMap(fieldsOf)]),
      start: (environment) => startChart(plan, environment),
    };
  },
};

function startChart(plan: Plan, environment: Environment): Aggregate {
  const [x, field] = plan.by;
  const context = { environment, memory: environment.memory.account('chart', FEWER_GROUPS) };
  const summary = new Summary(plan.aggregations, context, plan);
  // With bins= or minspan=, the bin size depends on the values. So the distinct ones are kept, and binned at the end.
  const isFitted = !plan.span && (plan.bins ?? plan.minspan) !== undefined;
  const distinct = new Set<string>();
  let binner = plan.span ? binnerFor(x, plan, environment) : undefined;

  const cellAt = (line: Line, xValue: XValue): Cell => {
    let cell = line.get(xValue);
    if (!cell) {
      const kept = typeof xValue === 'string' ? detached(xValue) : xValue;
      context.memory.add(2 * ENTRY_BYTES + String(kept).length);
      if (isFitted && !binner) distinct.add(String(kept));
      cell = summary.create();
      line.set(kept, cell);
    }
    return cell;
  };
  const xValueOf = (xValue: XValue): XValue =>
    typeof xValue === 'string' ? (binner?.indexOf(xValue) ?? xValue) : xValue;
  const merge = (line: Line, other: Line): Line => {
    for (const [xValue, cell] of other) summary.merge(cellAt(line, xValueOf(xValue)), cell);
    return line;
  };
  const layout: ChartShape<Line, XValue> = {
    create() {
      context.memory.add(4 * ENTRY_BYTES);
      return new Map();
    },
    add(line, row, rank) {
      const values = valuesOf(row.get(x));
      for (const text of plan.dedup_splitvals ? new Set(values) : values)
        summary.add(cellAt(line, xValueOf(text)), row, rank);
    },
    merge,
    cellsOf: (line) => (isFitted ? merge(new Map(), line) : line),
  };
  const split = new Split({ ...plan, x, field }, layout, summary, context);
  let columns: readonly string[] = [];
  return {
    add(row, rank) {
      if (row.has(x)) split.add(row, rank);
    },
    state: () => split.state(),
    merge: (state) => split.merge(state),
    finish() {
      if (isFitted) binner = binnerFor(x, plan, environment, distinct);
      const table = split.finish();
      columns = table.columns;
      const labelOf = (xValue: XValue): XValue =>
        typeof xValue === 'string' ? xValue : (binner as Binner).labelOf(xValue);
      const keys = [...table.keys];
      const ordered = plan.span?.logBase ? inLogOrder(keys) : inOrder(keys, plan.cont ?? true);
      return ordered.map((xValue) => table.write(xValue, new Map([[x, labelOf(xValue)]])));
    },
    columns: () => [x, ...columns],
  };
}

/** Orders the x-axis: bins first, then other values as `sort` would. A label such as 10-20 sorts by its start. */
function inOrder(xValues: readonly XValue[], fillsGaps: boolean): XValue[] {
  const indexes = xValues.filter((xValue) => typeof xValue === 'number').sort((a, b) => a - b);
  const texts = xValues
    .filter((xValue) => typeof xValue === 'string')
    .map((text) => ({ text, key: automaticKey(RANGE.exec(text)?.[1] ?? text) }))
    .sort((a, b) => compareKeys(a.key, b.key) || compareText(a.text, b.text))
    .map(({ text }) => text);
  if (!fillsGaps || indexes.length === 0) return [...indexes, ...texts];
  const length = indexes[indexes.length - 1] - indexes[0] + 1;
  if (length > MAX_BINS) {
    throw new LogidxError('LIMIT_EXCEEDED', {
      message: `This span makes more than ${formatCount(MAX_BINS)} bins.`,
      remedy: 'Give a larger span, or add cont=f to leave out the empty bins.',
    });
  }
  return [...Array.from({ length }, (_, i) => indexes[0] + i), ...texts];
}

/** Zero and negative numbers have no logarithm, and so no bin. They come before the bins, whose gaps are not filled. */
function inLogOrder(xValues: readonly XValue[]): XValue[] {
  const isBelow = (xValue: XValue): boolean => typeof xValue === 'string' && numberOf(xValue) !== undefined;
  const ordered = inOrder(xValues, false);
  return [...ordered.filter(isBelow), ...ordered.filter((xValue) => !isBelow(xValue))];
}

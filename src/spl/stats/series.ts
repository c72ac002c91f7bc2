/** Splits a chart's rows by a field, and makes columns of the series that rank highest. */

import { compareText, formatCount } from '../../base/text.js';
import type { Rank } from '../command.js';
import { numberOf, type Row } from '../rows/row.js';
import { binnerFor, rowBinner } from './binning.js';
import { type NamedFunction, statsFunctionNamed } from './functions/index.js';
import { Groups } from './groups.js';
import { addValue, ENTRY_BYTES, type ReducerContext, type RowReducer } from './reducer.js';
import { type Limit, type SeriesOptions, seriesColumn } from './series-options.js';
import type { Span } from './span.js';
import type { Cell, Summary } from './summary.js';

const DEFAULT_LIMIT: Limit = { end: 'top', count: 10 };
/** A temporary field for the BY field's bin. The functions may still need the BY field's original value. */
const BIN_FIELD = '_series_bin';

/** Collects one series' rows into a `Line`, which has a cell for each position (`Key`) on the x-axis. */
export interface ChartShape<Line, Key> extends RowReducer<Line> {
  cellsOf(line: Line): Map<Key, Cell>;
  secondsAt?(key: Key): number;
}

export interface Chart<Key> {
  /** The names of the series' columns, without the x-axis column. */
  readonly columns: readonly string[];
  /** Every position on the x-axis that has rows. */
  readonly keys: ReadonlySet<Key>;
  write(key: Key, row: Row): Row;
}

interface Counted<Line> {
  rows: number;
  readonly line: Line;
}

interface Series<Key> {
  readonly name: string;
  readonly rows: number;
  readonly cells: Map<Key, Cell>;
}

export interface SplitPlan extends SeriesOptions {
  readonly x: string;
  readonly field: string | undefined;
}

export class Split<Line, Key> {
  /** The rows that lack the BY field, or all rows if there is no BY field. */
  readonly rest: Counted<Line>;
  private readonly rowReducer: RowReducer<Counted<Line>>;
  private readonly groups: Groups<Counted<Line>>;
  private readonly withBin: ((row: Row) => Row) | undefined;

  constructor(
    private readonly plan: SplitPlan,
    private readonly layout: ChartShape<Line, Key>,
    private readonly summary: Summary,
    private readonly context: ReducerContext,
  ) {
    this.rowReducer = counted(layout);
    this.rest = this.rowReducer.create();
    const { field = '', seriesSpan } = plan;
    this.withBin = seriesSpan && seriesBinner(field, seriesSpan, context);
    this.groups = new Groups([seriesSpan ? BIN_FIELD : field], this.rowReducer, context.memory, plan.dedup_splitvals);
  }

  add(row: Row, rank: Rank): void {
    const { field, usenull = true } = this.plan;
    if (field !== undefined && row.has(field)) this.groups.add(this.withBin?.(row) ?? row, rank);
    else if (field === undefined || usenull) this.rowReducer.add(this.rest, row, rank);
  }

  state(): unknown {
    return [this.rest, this.groups.states];
  }

  merge(state: unknown): void {
    const [rest, states] = state as [Counted<Line>, unknown];
    this.rowReducer.merge(this.rest, rest);
    this.groups.merge(states);
  }

  finish(): Chart<Key> {
    const { plan, layout, summary } = this;
    const results = summary.names();
    const seriesOf = (name: string, { rows, line }: Counted<Line>): Series<Key> => ({
      name,
      rows,
      cells: layout.cellsOf(line),
    });
    const rest = seriesOf(plan.nullstr ?? 'NULL', this.rest);
    // As in Splunk, usenull=f also drops a value that is spelt as the null series is, such as one from fillnull.
    const all = this.groups
      .sorted()
      .filter(({ values }) => plan.usenull !== false || values[0] !== rest.name)
      .map(({ values, state }) => seriesOf(values[0], state));
    const keys = new Set(rest.cells.keys());
    for (const { cells } of all) for (const key of cells.keys()) keys.add(key);

    const shown = plan.field === undefined ? [rest] : this.shown(all, rest, results);
    const columnOf = (result: string, { name }: Series<Key>): string =>
      plan.field === undefined ? result : results.length === 1 ? name : seriesColumn(result, name, plan);
    const columns = results.map((result) => shown.map((series) => columnOf(result, series)));
    const empty = summary.create();
    return {
      columns: columns.flat(),
      keys,
      write: (key, row) => {
        const parts = shown.map(({ cells }) =>
          summary.write(cells.get(key) ?? empty, new Map(), layout.secondsAt?.(key)),
        );
        results.forEach((result, i) => {
          parts.forEach((part, j) => {
            const value = part.get(result);
            if (value !== undefined) row.set(columns[i][j], value);
          });
        });
        this.context.memory.add(ENTRY_BYTES * (row.size + 2));
        return row;
      },
    };
  }

  private shown(all: readonly Series<Key>[], rest: Series<Key>, results: readonly string[]): Series<Key>[] {
    const { x, limit, where, useother = true, otherstr = 'OTHER' } = this.plan;
    const chosen = new Set(this.chosen(all, results));
    const others = all.filter((series) => !chosen.has(series));
    const extras = rest.rows > 0 ? [rest] : [];
    if (others.length > 0 && useother) extras.push(this.merged(otherstr, others));
    else if (others.length > 0 && !limit && !where) {
      this.context.environment.warn(
        `The chart shows ${DEFAULT_LIMIT.count} of its ${formatCount(all.length)} series. Add limit=0 to see them all.`,
      );
    }
    const taken = new Set([x, ...extras.map(({ name }) => name)]);
    const withFreeName = (series: Series<Key>): Series<Key> => {
      let name = /^(?:_|$)/.test(series.name) ? `VALUE${series.name}` : series.name;
      while (taken.has(name)) name = `VALUE_${name}`;
      taken.add(name);
      return { ...series, name };
    };
    return [...all.filter((series) => chosen.has(series)).map(withFreeName), ...extras];
  }

  private chosen(all: readonly Series<Key>[], results: readonly string[]): readonly Series<Key>[] {
    const { where, agg, limit = DEFAULT_LIMIT } = this.plan;
    if (!where && (limit.count === 0 || all.length <= limit.count)) return all;
    const scoreOf = this.scorer(where?.score ?? agg, results);
    const scored = all.map((series) => ({ series, score: scoreOf(series) }));
    if (where && 'bound' in where) {
      const passes = (score: number): boolean => (where.kind === '<' ? score < where.bound : score > where.bound);
      return scored.filter(({ score }) => passes(score)).map(({ series }) => series);
    }
    const { end, count } = where?.limit ?? limit;
    const sign = end === 'top' ? -1 : 1;
    const ranked = scored
      .sort((a, b) => sign * (a.score - b.score) || compareText(a.series.name, b.series.name))
      .map(({ series }) => series);
    return where?.kind === 'notin' ? ranked.slice(count) : ranked.slice(0, count);
  }

  /** Scores a series for ranking: by a function of its results (default sum), or by row count if it has several. */
  private scorer(score: NamedFunction | undefined, results: readonly string[]): (series: Series<Key>) => number {
    if (results.length !== 1) return ({ rows }) => rows;
    const { definition, percent = 0 } = score ?? (statsFunctionNamed('sum') as NamedFunction);
    const reducer = definition.reducer({ ...this.context, memory: { add() {} } }, percent);
    const row: Row = new Map();
    return ({ rows, cells }) => {
      // "where count > 5" means more than five rows, not more than five non-empty bins.
      if (definition.name === 'count') return rows;
      const state = reducer.create();
      for (const [key, cell] of cells) {
        row.clear();
        const value = this.summary.write(cell, row, this.layout.secondsAt?.(key)).get(results[0]);
        if (value !== undefined) addValue(reducer, state, value, row, [0, 0, 0, 0]);
      }
      return numberOf(reducer.result(state)) ?? -Infinity;
    };
  }

  private merged(name: string, others: readonly Series<Key>[]): Series<Key> {
    const cells = new Map<Key, Cell>();
    for (const series of others) {
      for (const [key, cell] of series.cells) {
        const held = cells.get(key);
        if (held) this.summary.merge(held, cell);
        else cells.set(key, cell);
      }
    }
    return { name, rows: 0, cells };
  }
}

function seriesBinner(field: string, span: Span, { environment }: ReducerContext): (row: Row) => Row {
  const withBin = rowBinner(binnerFor(field, { span }, environment), field, BIN_FIELD);
  const warning = `span=${span.text} after BY ${field} bins that field, in which some values are not numbers. A span of time needs a unit, as in 60s.`;
  return (row) => {
    const value = row.get(field);
    if (typeof value === 'string' && numberOf(value) === undefined) environment.warn(warning);
    return withBin(row);
  };
}

function counted<Line>(rowReducer: RowReducer<Line>): RowReducer<Counted<Line>> {
  return {
    create: () => ({ rows: 0, line: rowReducer.create() }),
    add(state, row, rank) {
      state.rows++;
      rowReducer.add(state.line, row, rank);
    },
    merge(state, other) {
      state.rows += other.rows;
      rowReducer.merge(state.line, other.line);
    },
  };
}

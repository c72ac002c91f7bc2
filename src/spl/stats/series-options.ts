/** Parses the options of chart and timechart that choose which series to show, and how to name them. */

import { parseNumber } from '../../base/text.js';
import { type Arguments, BOOLEAN, type Options, type OptionType, TEXT } from '../parse/arguments.js';
import { parseBy } from './clauses.js';
import { type NamedFunction, statsFunctionNamed } from './functions/index.js';
import { SPAN, type Span } from './span.js';

export interface Limit {
  readonly end: 'top' | 'bottom';
  /** How many series to show. 0 means all. */
  readonly count: number;
}

/** The WHERE clause after the BY field, such as `sum in top5` or `avg > 100`. */
export type SeriesTest = { readonly score: NamedFunction } & (
  | { readonly kind: 'in' | 'notin'; readonly limit: Limit }
  | { readonly kind: '<' | '>'; readonly bound: number }
);

const LIMIT: OptionType<Limit> = {
  expected: 'a whole number, topN or bottomN',
  read(text) {
    const [found, end = 'top', count] = /^(top|bottom)?\s*(\d{1,15})$/.exec(text.toLowerCase()) ?? [];
    return found ? { end: end as Limit['end'], count: Number(count) } : undefined;
  },
};

const SCORES = 'count dc sum sumsq avg min max range stdev stdevp var varp median perc exactperc mode'.split(' ');

const SCORE: OptionType<NamedFunction> = {
  expected: 'a stats function such as sum, avg or max',
  read(text) {
    const found = statsFunctionNamed(text);
    const isScore = SCORES.includes(found?.definition.name ?? '');
    return isScore && (!found?.definition.takesPercent || (found.percent ?? Infinity) <= 100) ? found : undefined;
  },
};

export const SERIES_OPTIONS = {
  limit: LIMIT,
  agg: SCORE,
  useother: BOOLEAN,
  usenull: BOOLEAN,
  otherstr: TEXT,
  nullstr: TEXT,
  sep: TEXT,
  format: TEXT,
  dedup_splitvals: BOOLEAN,
};

export type SeriesOptions = Options<typeof SERIES_OPTIONS> & {
  readonly where?: SeriesTest;
  /** If set, the BY field's numbers are binned by this span, and each bin is a series. */
  readonly seriesSpan?: Span;
};

const WHERE = /([\w.]+)(?:\([^()|]*\))?\s*(?:(in|not\s*in)\s+((?:top|bottom)\s*\d+)|([<>])\s*([^\s|\]]+))/iy;

const SPAN_OPTION = /span\s*=\s*"?([^\s,|\]"]+)"?/iy;

/** Reads a chart's BY fields. A `span=` right after a field bins that field, unless the span has a time unit. */
export function parseChartBy(args: Arguments, until: readonly string[]): { by: string[]; spans: Map<string, Span> } {
  const spans = new Map<string, Span>();
  const afterField = (field: string): void => {
    const text = args.cursor.ahead(SPAN_OPTION)?.[1];
    const span = text === undefined ? undefined : SPAN.read(text);
    if (!span || span.unit) return;
    args.cursor.match(SPAN_OPTION);
    spans.set(field, span);
  };
  return { by: parseBy(args, { until, afterField }), spans };
}

export function parseSeriesTest(args: Arguments): SeriesTest | undefined {
  if (!args.keyword('where')) return undefined;
  const start = args.cursor.mark();
  const [, name = '', membership, limitText = '', comparison, boundText = ''] = args.cursor.match(WHERE) ?? [];
  const [score, limit, bound] = [SCORE.read(name), LIMIT.read(limitText), parseNumber(boundText)];
  if (score && limit) return { score, kind: membership.length === 2 ? 'in' : 'notin', limit };
  if (score && bound !== undefined) return { score, kind: comparison as '<' | '>', bound };
  return args.fail('This WHERE must read like "sum in top5", "max notin bottom10" or "avg > 100".', start);
}

/** Names the column for one result of one series, for a chart that has several results. */
export function seriesColumn(result: string, series: string, { sep = ': ', format }: SeriesOptions): string {
  if (format === undefined) return result + sep + series;
  return format.replace(/\$(AGG|VAL)\$/g, (_, part) => (part === 'AGG' ? result : series));
}

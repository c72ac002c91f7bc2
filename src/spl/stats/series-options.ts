/** Parses what chart and timechart say about their series: how many to show, and what to call them. */

import { parseNumber } from '../../base/text.js';
import { type Arguments, BOOLEAN, type Options, type OptionType, TEXT } from '../parse/arguments.js';
import { parseBy } from './clauses.js';
import { type NamedFunction, statsFunctionNamed } from './functions/index.js';
import { SPAN, type Span } from './span.js';

export interface Limit {
  readonly end: 'top' | 'bottom';
  /** 0 is all. */
  readonly count: number;
}

/** A WHERE after the BY field. */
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
  /** Makes each bin of the BY field's numbers a series. */
  readonly seriesSpan?: Span;
};

const WHERE = /([\w.]+)(?:\([^()|]*\))?\s*(?:(in|not\s*in)\s+((?:top|bottom)\s*\d+)|([<>])\s*([^\s|\]]+))/iy;

const SPAN_OPTION = /span\s*=\s*"?([^\s,|\]"]+)"?/iy;

/** The BY fields of a chart. A span straight after one bins its numbers, unless it is a length of time with a unit. */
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

/** The column for one result of one series, if there are several results. */
export function seriesColumn(result: string, series: string, { sep = ': ', format }: SeriesOptions): string {
  if (format === undefined) return result + sep + series;
  return format.replace(/\$(AGG|VAL)\$/g, (_, part) => (part === 'AGG' ? result : series));
}

/** Finds the events behind a table's row. A row that cannot be traced exactly is not traced at all. */

import type { FoundRow, Outline } from '../search/browse/requests.js';
import type { TimeRange } from '../spl/context.js';
import { valuesOf } from '../spl/rows/row.js';
import { nominalMicros, type Span, timeBins } from '../spl/stats/span.js';
import { automaticSpans } from '../spl/stats/time-axis.js';
import type { Zone } from '../time/zone.js';
import type { FieldValue } from './query-edit.js';
import { timeIn, valueIn } from './rows.js';

type Traced = Pick<Outline, 'grouping'>;

export interface Group {
  readonly values: readonly FieldValue[];
  readonly period?: TimeRange;
}

/** Makes a function that gives what a row's events have in common. `rows` are consecutive rows of the table. */
export function groupFinder(
  outline: Traced,
  rows: readonly FoundRow[],
  zone: Zone,
): (row: FoundRow) => Group | undefined {
  const { fields = [], other } = outline.grouping ?? {};
  const endOf = binEnder(outline, rows, zone);
  return (row) => {
    if (fields.length === 0 || fields.some((field) => valueIn(row, field) === undefined)) return undefined;
    const values = fields
      .filter((field) => field !== '_time')
      .flatMap((field) => valuesOf(valueIn(row, field)).map((value) => ({ field, value })));
    if (values.some(({ value }) => value === other)) return undefined;
    if (!fields.includes('_time')) return { values };
    const earliest = timeIn(row);
    return earliest === undefined || !endOf ? undefined : { values, period: { earliest, latest: endOf(earliest) } };
  };
}

/** Makes a function from a row's time to the end of its bin. Undefined if the span is not known. */
export function binEnder(
  { grouping }: Traced,
  rows: readonly FoundRow[],
  zone: Zone,
): ((start: number) => number) | undefined {
  if (!grouping?.fields.includes('_time')) return undefined;
  if (!grouping.span) return (start) => start + 1;
  const [first, second] = [timeIn(rows[0]), timeIn(rows[1])];
  const fits = (span: Span): boolean => first !== undefined && binEnd(first, span, zone) === second;
  const span = grouping.span === 'fitted' ? automaticSpans().find(fits) : grouping.span;
  return span && ((start) => binEnd(start, span, zone));
}

function binEnd(start: number, span: Span, zone: Zone): number {
  // `aligntime` can move bins of a fixed length, so those count from their own start.
  if ((span.unit?.scale ?? 'micros') === 'micros') return start + nominalMicros(span);
  const bins = timeBins(span, zone);
  return bins.startOf(bins.indexOf(start) + 1);
}

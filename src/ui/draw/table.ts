/** The rows that commands make, as a table or a chart. */

import { namesIn, rowOf } from '../../explore/rows.js';
import { drawChart } from '../../render/chart.js';
import { type RowTable, tableWithBars } from '../../render/results.js';
import type { FoundRow } from '../../search/browse/requests.js';
import type { Results } from '../state/results.js';
import { cut, inverted, type Pen } from './pen.js';

/** Column widths are measured on a few blocks of this many rows around the cursor. */
const SAMPLE_ROWS = 100;

interface Made<T> {
  readonly key: string;
  readonly value: T;
}

const tables = new WeakMap<readonly FoundRow[], Made<RowTable>>();
const charts = new WeakMap<readonly FoundRow[], Made<string[] | undefined>>();

function remembered<T>(made: WeakMap<object, Made<T>>, rows: readonly FoundRow[], key: string, make: () => T): T {
  const known = made.get(rows);
  if (known?.key === key) return known.value;
  const value = make();
  made.set(rows, { key, value });
  return value;
}

export function drawTable(results: Results, sideways: number, pen: Pen, height: number): string[] {
  const { pager, outline } = results;
  const { rows, cursor } = pager;
  const inner = pen.within(pen.width - 2);
  if (results.showsChart) {
    const chart = remembered(charts, rows, `${pen.width} ${height}`, () =>
      drawChart(pager.columns ?? namesIn(rows), rows.map(rowOf), inner, { height }),
    );
    if (chart) return results.chart.visible(chart, height).lines.map((line) => ` ${line}`);
    // Rows that are not numbers over time cannot be charted, so the table is shown instead.
    if (!pager.isLoading) results.showsChart = false;
  }
  const block = Math.floor(cursor.index / SAMPLE_ROWS);
  const table = remembered(tables, rows, `${pen.width} ${block}`, () => {
    const sample = rows.slice(Math.max(block - 1, 0) * SAMPLE_ROWS, (block + 2) * SAMPLE_ROWS);
    const view = outline.view === 'timechart' ? 'chart' : outline.view;
    return tableWithBars(view, pager.columns ?? namesIn(sample), sample.map(rowOf), inner);
  });
  const available = Math.max(height - table.heading.length, 1);
  const drawn = new Map<number, string[]>();
  const linesOf = (i: number): string[] => {
    if (!drawn.has(i)) drawn.set(i, table.draw([rowOf(rows[i])]).slice(0, available));
    return drawn.get(i) as string[];
  };
  const shown = (line: string): string => cut(line, pen.width - 1, sideways);
  const body = cursor
    .visible(available, (i) => linesOf(i).length)
    .flatMap((i) =>
      linesOf(i).map((line) => {
        // Only the text before the first escape code is inverted, so that a coloured bar stays as it is.
        const painted = i === cursor.index ? line.replace(/^[^\x1b]*[^\x1b ]/, inverted) : line;
        return pen.gutter(i === cursor.index) + shown(painted);
      }),
    );
  return [...table.heading.map((line) => ` ${shown(line)}`), ...body];
}

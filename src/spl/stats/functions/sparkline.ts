/** The `sparkline` function: another function's results over time, as one multivalue. */

import { textOf } from '../../rows/row.js';
import type { Reducer, ReducerContext, StatsFunction } from '../reducer.js';
import { microsOf, type Span } from '../span.js';
import { TimeAxis } from '../time-axis.js';
import { type Timeline, Timelines } from '../timeline.js';
import { COUNTING } from './count.js';

/** The first value of every sparkline, as in Splunk. Renderers recognise it, and draw the remaining values. */
export const SPARKLINE_MARK = '##__SPARKLINE__##';

const POINT_BYTES = 16;

export function sparklineOf<Cell>(inner: Reducer<Cell>, context: ReducerContext, span?: Span): Reducer<Timeline<Cell>> {
  const { environment, memory } = context;
  const axis = new TimeAxis({ span }, environment.zone, environment.range);
  const timelines = new Timelines(axis, inner, memory);
  return {
    create: () => timelines.create(),
    add(timeline, value, row, rank) {
      const micros = microsOf(row.get('_time'));
      if (micros !== undefined) inner.add(timelines.cellAt(timeline, micros), value, row, rank);
    },
    merge: (timeline, other) => timelines.merge(timeline, other),
    result(timeline) {
      const cells = timelines.finish(timeline);
      const points = axis.indexes().map((index) => {
        const cell = cells.get(index);
        return textOf((cell === undefined ? undefined : inner.result(cell)) ?? 0);
      });
      memory.add(points.length * POINT_BYTES);
      return points.length === 0 ? undefined : [SPARKLINE_MARK, ...points];
    },
  };
}

export const sparkline: StatsFunction = {
  name: 'sparkline',
  syntax: 'sparkline, sparkline(FUNCTION(FIELD)[, SPAN])',
  summary: 'The function, by default count, for each bin of time; 0 for an empty bin.',
  needsTime: true,
  reducer: (context) => sparklineOf(COUNTING, context),
};

/** The histogram: errors at the foot of each bar, then warnings, then the rest, over an axis of round times. */

import { formatCount } from '../../base/text.js';
import type { Bars, Counts, Histogram } from '../../explore/histogram.js';
import { floored, roundStep, stepText } from '../../explore/time-range.js';
import { RISING } from '../../render/chart.js';
import { MICROS_PER_DAY } from '../../time/calendar.js';
import { filled, type Pen, type Styles } from './pen.js';

const MARGIN = 7;
const LABEL_CELLS = 9;
const COLOURS = ['red', 'yellow', 'blue'] as const;
const BACKGROUNDS = ['bgRed', 'bgYellow', 'bgBlue'] as const;
/** Without colours, a cell that is mostly errors or warnings has a texture. */
const TEXTURES = ['▓', '▒'];

/** `height` includes the axis. `selected` is a time to point at. */
export function drawHistogram(
  histogram: Histogram | undefined,
  selected: number | undefined,
  pen: Pen,
  height: number,
): string[] {
  const available = pen.width - MARGIN - 2;
  const bars = histogram?.bars(available);
  if (!bars) return [...filled([], height - 1), pen.dim(`${' '.repeat(MARGIN)}└${'─'.repeat(available)}`)];
  // Bars of equal width are easier to compare, so they are used unless they would leave much of the width empty.
  const evenWidth = available - (available % bars.counts.length);
  const width = evenWidth >= available * 0.75 ? evenWidth : available;
  const top = bars.counts.reduce((most, { all }) => Math.max(most, all), 0);
  const rows = height - 1;
  const stacks = bars.counts.map((counts) => stackOf(counts, top, rows * 8));
  const lines = Array.from({ length: rows }, (_, line) => {
    const cells = stacks.map((stack) => cellOf(stack, (rows - 1 - line) * 8, pen.hasColours));
    const label = line === 0 ? shortCount(top) : line === 1 ? `/${stepText(bars.step).replace(' ', '')}` : '';
    let text = pen.dim(`${label.padStart(MARGIN - 1)} ${line === 0 ? '┤' : '│'}`);
    for (const [i, { glyph, style }] of cells.entries()) {
      const columns = Math.ceil(((i + 1) * width) / cells.length) - Math.ceil((i * width) / cells.length);
      text += pen.paint(style, glyph.repeat(columns));
    }
    return text;
  });
  return [...lines, axis(bars, selected, width, pen)];
}

/** Where the errors, the warnings and the bar end, in eighths of a cell. A part that is not empty always shows. */
function stackOf({ error, warn, all }: Counts, top: number, eighths: number): number[] {
  let [count, end] = [0, 0];
  return [error, warn, all - error - warn].map((part) => {
    count += part;
    if (part > 0) end = Math.max(Math.round((count / top) * eighths), end + 1);
    return end;
  });
}

/** Picks a cell's glyph and style. A cell can have two colours only if the bar fills it. */
function cellOf(stack: readonly number[], floor: number, hasColours: boolean): { glyph: string; style?: Styles } {
  const ends = stack.map((end) => Math.min(Math.max(end - floor, 0), 8));
  const height = ends[2];
  if (height === 0) return { glyph: ' ' };
  const lowest = ends.findIndex((end) => end > 0);
  const highest = ends.indexOf(height);
  if (!hasColours) return { glyph: (height > 4 && TEXTURES[ends.findIndex((end) => end > 4)]) || RISING[height] };
  if (height === 8 && lowest !== highest) {
    return { glyph: RISING[ends[lowest]], style: [COLOURS[lowest], BACKGROUNDS[highest]] };
  }
  return { glyph: RISING[height], style: COLOURS[ends.findIndex((end) => end * 2 >= height)] };
}

function axis({ earliest, latest, step }: Bars, selected: number | undefined, width: number, pen: Pen): string {
  const exactColumn = (time: number): number => ((time - earliest) / (latest - earliest)) * width;
  const tick = roundStep(((latest - earliest) * LABEL_CELLS) / width, step);
  const clock = tick < 60e6 ? '%T' : '%H:%M';
  const cells = Array<string>(width).fill('─');
  const pointer = selected === undefined ? -1 : Math.floor(exactColumn(selected));
  let [free, lastDay] = [0, ''];
  for (let near = earliest; near < latest + tick; near += tick) {
    const time = floored(near, tick, pen.zone);
    const day = pen.time(tick > 365 * MICROS_PER_DAY ? '%Y' : tick > 30 * MICROS_PER_DAY ? '%b %Y' : '%b %-d', time);
    const label = `┴${tick >= MICROS_PER_DAY ? day : `${day === lastDay ? '' : `${day} `}${pen.time(clock, time)}`} `;
    const column = Math.ceil(exactColumn(time));
    const isUnderPointer = pointer > column && pointer < column + label.length - 1;
    if (time < earliest || column < free || column + label.length > width || isUnderPointer) continue;
    cells.splice(column, label.length, ...label);
    [free, lastDay] = [column + label.length, day];
  }
  const start = `${pen.time('%Y', earliest).padStart(MARGIN - 1)} └`;
  if (!(pointer in cells)) return pen.dim(start + cells.join(''));
  const [before, after] = [cells.slice(0, pointer).join(''), cells.slice(pointer + 1).join('')];
  return pen.dim(start + before) + pen.paint(['bold', 'cyan'], '▲') + pen.dim(after);
}

function shortCount(count: number): string {
  if (count < 100_000) return formatCount(count);
  return count < 1e7 ? `${Math.round(count / 1e3)}k` : `${formatCount(count / 1e6)}M`;
}

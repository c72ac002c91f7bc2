/** The query, what is known of its results, and what shows under it while it is typed. */

import { formatBytes, formatCount, formatDuration, formatShare, plural } from '../../base/text.js';
import { topLevelOf } from '../../search/browse/query-parts.js';
import type { App } from '../state/app.js';
import type { Editor } from '../state/editor.js';
import type { Results } from '../state/results.js';
import type { SearchBar } from '../state/search-bar.js';
import { cellsIn, cut, fitted, inverted, oneLine, type Pen, type Styles, wrap } from './pen.js';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
export const SPIN_MILLISECONDS = 120;
const PROMPT_CELLS = 3;
const SYNTAX = /(?<=\|\s{0,9})\w+|\||\b(?:AND|OR|NOT|IN)\b|\b(?:earliest|latest)=\S*/g;

export interface EditedLine {
  readonly line: string;
  readonly column: number;
  /** Cells of the text that are scrolled out of sight. */
  readonly from: number;
}

function paintedQuery(query: string, pen: Pen, faultAt?: number): string {
  const faultEnd = faultAt === undefined ? 0 : faultAt + (/^\S*/.exec(query.slice(faultAt))?.[0].length ?? 0);
  const marks = Array.from(topLevelOf(query).matchAll(SYNTAX), ({ index, 0: word }) => ({
    start: index,
    end: index + word.length,
    style: (word.includes('=') ? 'green' : /^[A-Z]+$/.test(word) ? 'magenta' : 'cyan') as Styles,
  })).filter(({ start, end }) => faultAt === undefined || end <= faultAt || start >= faultEnd);
  if (faultAt !== undefined) marks.push({ start: faultAt, end: faultEnd, style: ['bold', 'red', 'underline'] });
  let [line, done] = ['', 0];
  for (const { start, end, style } of marks.sort((a, b) => a.start - b.start)) {
    line += pen.paint('bold', oneLine(query.slice(done, start))) + pen.paint(style, oneLine(query.slice(start, end)));
    done = end;
  }
  return line + pen.paint('bold', oneLine(query.slice(done)));
}

/** Scrolls to keep the cursor in sight. */
export function editedLine(lead: string, editor: Editor, painted: string, pen: Pen): EditedLine {
  const room = pen.width - cellsIn(lead) - 1;
  const before = cellsIn(oneLine(editor.text.slice(0, editor.at)));
  const from = Math.max(before - room + 1, 0);
  const text = cut(editor.isSelected ? inverted(painted) : painted, room, from);
  return { line: lead + text, column: cellsIn(lead) + before - from, from };
}

export function drawTyping(bar: SearchBar, pen: Pen): EditedLine {
  const lead = ` ${pen.paint(['bold', 'cyan'], '❯')} `;
  const edited = editedLine(lead, bar.editor, paintedQuery(bar.editor.text, pen, bar.faultAt), pen);
  if (bar.editor.text !== '') return edited;
  return { ...edited, line: lead + pen.dim('words, "a phrase", field=value, NOT noise | top field') };
}

/** The completions, or else the syntax error. */
export function drawAdvice(bar: SearchBar, { from }: EditedLine, pen: Pen, height: number): string[] {
  const { offers, taken, fault, faultAt, editor } = bar;
  const columnOf = (offset: number): number =>
    Math.min(Math.max(cellsIn(oneLine(editor.text.slice(0, offset))) - from, 0) + PROMPT_CELLS, pen.width - 1);
  if (offers.length > 0) {
    const first = Math.max(taken - height + 1, 0);
    const shown = offers.slice(first, first + height);
    const width = Math.min(Math.max(...shown.map(({ text }) => cellsIn(oneLine(text)))), pen.width >> 1);
    const margin = ' '.repeat(Math.max(Math.min(columnOf(bar.wordStart), pen.width - width - 24) - 1, 0));
    return shown.map(({ text, note }, i) => {
      const word = fitted(oneLine(text), width);
      const more = i === height - 1 && offers.length > first + height ? `+${offers.length - first - height} ` : '';
      const line = `${margin}${pen.gutter(first + i === taken)}${first + i === taken ? inverted(word) : pen.paint('cyan', word)}  ${pen.dim(note)}`;
      return pen.spread(cut(line, pen.width - more.length - 1), pen.dim(more));
    });
  }
  if (!fault) return [];
  const caret = faultAt === undefined ? [] : [' '.repeat(columnOf(faultAt)) + pen.paint(['bold', 'red'], '^')];
  return [...caret, ...pen.paragraph(fault.message, 'red'), ...pen.paragraph(fault.remedy ?? '')];
}

/** The query takes a second line before any of it is cut. */
export function drawQuery(app: App, pen: Pen): string[] {
  const status = statusOf(app, pen);
  const query = paintedQuery(app.results?.query ?? app.host.query, pen);
  const room = pen.width - PROMPT_CELLS - cellsIn(status) - 2;
  const lead = ` ${pen.dim('❯')} `;
  if (cellsIn(query) <= room) return [pen.spread(lead + query, status)];
  const [first, ...others] = wrap(query, pen.width - PROMPT_CELLS - 1, 2);
  const rest = others.length > 0 ? cut(query, Number.MAX_SAFE_INTEGER, cellsIn(first)) : '';
  // Filters are added at the end, so that is the part to keep in sight.
  const excess = cellsIn(rest) - room;
  return [lead + first, pen.spread(`   ${excess > 0 ? `…${cut(rest, room, excess + 1)}` : rest}`, status)];
}

function statusOf(app: App, pen: Pen): string {
  const { results, store } = app;
  const isBusy = app.isBusy || !results;
  const spinner = isBusy ? pen.paint('cyan', SPINNER[Math.floor(Date.now() / SPIN_MILLISECONDS) % SPINNER.length]) : '';
  const mode = store.filling
    ? pen.paint('cyan', `ingesting ${ingestText(store.filling)}`)
    : app.isTailing
      ? pen.paint(['bold', 'green'], '● live')
      : store.unseenEvents > 0 && pen.paint('green', `${formatCount(store.unseenEvents)} new: r`);
  return `${[mode, spinner, results && foundText(results, pen)].filter(Boolean).join(' ')} `;
}

function ingestText({ bytesDone, bytesTotal }: { bytesDone: number; bytesTotal: number }): string {
  return bytesTotal > 0 ? formatShare(Math.min(bytesDone / bytesTotal, 1)) : formatBytes(bytesDone);
}

function foundText({ outline, pager, histogram, funnel, milliseconds, isStopped }: Results, pen: Pen): string {
  if (isStopped) return pen.paint('yellow', 'stopped');
  if (pager.fault) return pen.paint('red', 'failed');
  if (milliseconds === undefined) return funnel ? `${formatCount(funnel.stats.events.matched)} so far` : '';
  const took = pen.dim(`in ${formatDuration(milliseconds)}`);
  if (outline.isTimeline) return `${plural(histogram?.total.all ?? 0, 'event')} ${took}`;
  const count = (pager.rows.at(-1)?.place[0] ?? -1) + 1;
  return `${pager.hasMore[1] ? 'over ' : ''}${plural(count, outline.view === 'events' ? 'event' : 'row')} ${took}`;
}

/** Draws the search bar: the query, the status of its results, and the completions or error under it. */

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
  /** How many cells of the text are scrolled off to the left. */
  readonly from: number;
}

function paintedQuery(query: string, pen: Pen, errorAt?: number): string {
  const errorEnd = errorAt === undefined ? 0 : errorAt + (/^\S*/.exec(query.slice(errorAt))?.[0].length ?? 0);
  const marks = Array.from(topLevelOf(query).matchAll(SYNTAX), ({ index, 0: word }) => ({
    start: index,
    end: index + word.length,
    style: (word.includes('=') ? 'green' : /^[A-Z]+$/.test(word) ? 'magenta' : 'cyan') as Styles,
  })).filter(({ start, end }) => errorAt === undefined || end <= errorAt || start >= errorEnd);
  if (errorAt !== undefined) marks.push({ start: errorAt, end: errorEnd, style: ['bold', 'red', 'underline'] });
  let [line, done] = ['', 0];
  for (const { start, end, style } of marks.sort((a, b) => a.start - b.start)) {
    line += pen.paint('bold', oneLine(query.slice(done, start))) + pen.paint(style, oneLine(query.slice(start, end)));
    done = end;
  }
  return line + pen.paint('bold', oneLine(query.slice(done)));
}

/** Draws an editor's line, scrolled to keep the cursor visible. */
export function editedLine(lead: string, editor: Editor, painted: string, pen: Pen): EditedLine {
  const available = pen.width - cellsIn(lead) - 1;
  const before = cellsIn(oneLine(editor.text.slice(0, editor.at)));
  const from = Math.max(before - available + 1, 0);
  const text = cut(editor.isSelected ? inverted(painted) : painted, available, from);
  return { line: lead + text, column: cellsIn(lead) + before - from, from };
}

export function drawTyping(bar: SearchBar, pen: Pen): EditedLine {
  const lead = ` ${pen.paint(['bold', 'cyan'], '❯')} `;
  const edited = editedLine(lead, bar.editor, paintedQuery(bar.editor.text, pen, bar.errorAt), pen);
  if (bar.editor.text !== '') return edited;
  return { ...edited, line: lead + pen.dim('words, "a phrase", field=value, NOT noise | top field') };
}

/** The completions, or else the syntax error. */
export function drawBelowQuery(bar: SearchBar, { from }: EditedLine, pen: Pen, height: number): string[] {
  const { suggestions, chosen, error, errorAt, editor } = bar;
  const columnOf = (offset: number): number =>
    Math.min(Math.max(cellsIn(oneLine(editor.text.slice(0, offset))) - from, 0) + PROMPT_CELLS, pen.width - 1);
  if (suggestions.length > 0) {
    const first = Math.max(chosen - height + 1, 0);
    const shown = suggestions.slice(first, first + height);
    const width = Math.min(Math.max(...shown.map(({ text }) => cellsIn(oneLine(text)))), pen.width >> 1);
    const margin = ' '.repeat(Math.max(Math.min(columnOf(bar.wordStart), pen.width - width - 24) - 1, 0));
    return shown.map(({ text, note }, i) => {
      const word = fitted(oneLine(text), width);
      const more =
        i === height - 1 && suggestions.length > first + height ? `+${suggestions.length - first - height} ` : '';
      const line = `${margin}${pen.gutter(first + i === chosen)}${first + i === chosen ? inverted(word) : pen.paint('cyan', word)}  ${pen.dim(note)}`;
      return pen.spread(cut(line, pen.width - more.length - 1), pen.dim(more));
    });
  }
  if (!error) return [];
  const caret = errorAt === undefined ? [] : [' '.repeat(columnOf(errorAt)) + pen.paint(['bold', 'red'], '^')];
  return [...caret, ...pen.paragraph(error.message, 'red'), ...pen.paragraph(error.remedy ?? '')];
}

/** Draws the query and its status. A long query takes a second line before any of it is cut. */
export function drawQuery(app: App, pen: Pen): string[] {
  const status = statusOf(app, pen);
  const query = paintedQuery(app.results?.query ?? app.host.query, pen);
  const available = pen.width - PROMPT_CELLS - cellsIn(status) - 2;
  const lead = ` ${pen.dim('❯')} `;
  if (cellsIn(query) <= available) return [pen.spread(lead + query, status)];
  const [first, ...others] = wrap(query, pen.width - PROMPT_CELLS - 1, 2);
  const rest = others.length > 0 ? cut(query, Number.MAX_SAFE_INTEGER, cellsIn(first)) : '';
  // Filters are added at the end of the query, so the end is the part to keep visible.
  const excess = cellsIn(rest) - available;
  return [lead + first, pen.spread(`   ${excess > 0 ? `…${cut(rest, available, excess + 1)}` : rest}`, status)];
}

function statusOf(app: App, pen: Pen): string {
  const { results, store } = app;
  const isBusy = app.isBusy || !results;
  const spinner = isBusy ? pen.paint('cyan', SPINNER[Math.floor(Date.now() / SPIN_MILLISECONDS) % SPINNER.length]) : '';
  const mode = store.ingesting
    ? pen.paint('cyan', `ingesting ${ingestText(store.ingesting)}`)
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
  if (pager.error) return pen.paint('red', 'failed');
  if (milliseconds === undefined) return funnel ? `${formatCount(funnel.stats.events.matched)} so far` : '';
  const took = pen.dim(`in ${formatDuration(milliseconds)}`);
  if (outline.isTimeline) return `${plural(histogram?.total.all ?? 0, 'event')} ${took}`;
  const count = (pager.rows.at(-1)?.place[0] ?? -1) + 1;
  return `${pager.hasMore[1] ? 'over ' : ''}${plural(count, outline.view === 'events' ? 'event' : 'row')} ${took}`;
}

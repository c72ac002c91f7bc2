/** Draws the whole screen, as a line for each of its rows. */

import { formatCount, plural } from '../../base/text.js';
import { SAMPLE_EVENTS } from '../../explore/query-edit.js';
import { textIn, timeIn } from '../../explore/rows.js';
import { type App, TABS } from '../state/app.js';
import { type ErrorInfo, errorText } from '../state/host.js';
import { scopeOf } from '../state/keymap.js';
import type { Results } from '../state/results.js';
import { drawBuckets, drawFunnel } from './buckets.js';
import { drawDetail } from './detail.js';
import { drawEvents, originText } from './events.js';
import { drawHints, drawScopeHints, helpLines } from './help.js';
import { drawHistogram } from './histogram.js';
import { cellsIn, cut, filled, oneLine, type Pen } from './pen.js';
import { drawBelowQuery, drawQuery, drawTyping, editedLine } from './search-bar.js';
import { drawFields, drawPatterns } from './summaries.js';
import { drawTable } from './table.js';

export interface Frame {
  readonly lines: readonly string[];
  /** The cursor's position, while text is being typed. */
  readonly cursor?: { readonly row: number; readonly column: number };
}

const [MIN_WIDTH, MIN_HEIGHT] = [50, 14];
const TALL = 36;
const MAX_MESSAGE_LINES = 3;
const OVERLAY_TITLES = {
  detail: 'Detail',
  source: 'In its file',
  marks: 'Marks',
  help: 'Keys',
  notes: 'Notes',
} as const;

export function drawFrame(app: App, pen: Pen, height: number): Frame {
  const finished = (lines: readonly string[]): string[] => filled(lines, height).map((line) => cut(line, pen.width));
  if (pen.width < MIN_WIDTH || height < MIN_HEIGHT) {
    return { lines: finished(pen.paragraph(`Make the terminal at least ${MIN_WIDTH}x${MIN_HEIGHT}, or press q.`)) };
  }
  const { results, bar, prompt } = app;
  const typing = bar && drawTyping(bar, pen);
  const query = typing ? [typing.line] : drawQuery(app, pen);
  // On a small screen, an overlay or a chart takes the histogram's rows.
  const needsHeight = app.overlay !== undefined || (app.tab === 'results' && results?.showsChart === true);
  const isHidden = !bar && (!app.showsHistogram || (needsHeight && height < TALL));
  const chartHeight = isHidden ? 0 : height >= TALL ? 7 : 4;
  const below = bar && typing ? drawBelowQuery(bar, typing, pen, chartHeight) : [];
  const pointed = app.tab === 'results' && !results?.showsChart ? timeIn(app.pager?.selected) : undefined;
  const chart =
    below.length > 0 || chartHeight === 0 ? below : drawHistogram(results?.histogram, pointed, pen, chartHeight);
  const bucket = app.tab === 'buckets' ? app.buckets.cursor.index : undefined;
  const top = [
    ...query,
    ...filled(chart, chartHeight),
    ...drawFunnel(results?.funnel, results?.isScanning ?? true, bucket, pen),
    drawTabs(app, pen),
  ];
  const asking =
    prompt &&
    editedLine(` ${pen.paint(['bold', 'cyan'], `${prompt.label}:`)} `, prompt.editor, oneLine(prompt.editor.text), pen);
  const foot = asking ? [pen.spread(asking.line, pen.dim(`${prompt.hint} `))] : drawFoot(app, pen);
  const available = height - top.length - 1;
  const body = filled(drawBody(app, pen, available), available + 1 - foot.length);
  const cursor = typing ? { row: 0, column: typing.column } : asking && { row: height - 1, column: asking.column };
  return { lines: finished([...top, ...body, ...foot]), cursor };
}

function drawTabs(app: App, pen: Pen): string {
  const { results, overlay } = app;
  const first = (results?.outline.view ?? 'events') === 'events' ? 'Events' : results?.showsChart ? 'Chart' : 'Table';
  const titles = [first, 'Fields', 'Patterns', 'Buckets'];
  const tabs = titles.map((title, i) =>
    TABS[i] === app.tab && !overlay
      ? pen.paint(['bold', 'inverse'], ` ${i + 1} ${title} `)
      : `${pen.dim(` ${i + 1}`)} ${title} `,
  );
  const left =
    pen.dim('─') + (overlay ? pen.paint(['bold', 'inverse'], ` ${OVERLAY_TITLES[overlay.kind]} `) : tabs.join(''));
  const notes = app.notes.length > 0 ? ` ${pen.paint('yellow', `! ${plural(app.notes.length, 'note')}`)}` : '';
  const about = aboutBody(app, pen, pen.width - cellsIn(left) - cellsIn(notes) - 4);
  return pen.spread(left, about || notes ? `${about && ` ${about}`}${notes} ${pen.dim('─')}` : '', '─');
}

function aboutBody({ overlay, summary, results, pager, tab, labels }: App, pen: Pen, available: number): string {
  if ((overlay && overlay.kind !== 'detail' && overlay.kind !== 'source') || (!overlay && tab === 'buckets')) return '';
  const total = results?.histogram?.total;
  if (summary && !overlay) {
    const isSample = !summary.coversAll && (total?.all ?? Number.POSITIVE_INFINITY) > SAMPLE_EVENTS;
    if (isSample) return pen.paint('yellow', cut(`newest ${formatCount(SAMPLE_EVENTS)}; a: all`, available));
    return pen.dim(summary.isCut ? `the first ${formatCount(summary.items.length)}` : 'of all events');
  }
  const levels = [
    total?.error && pen.paint('red', plural(total.error, 'error')),
    total?.warn && pen.paint('yellow', plural(total.warn, 'warning')),
  ].filter(Boolean);
  const row = results?.outline.view === 'events' ? pager?.selected : undefined;
  const originIn = (width: number): string => (row ? originText(row, width, labels.ofFiles) : '');
  // Where the selected event is from matters more than the counts, which the histogram shows too.
  const least = row
    ? Math.min(cellsIn(`${labels.ofFiles.of(textIn(row, 'source'))}:${textIn(row, '_line')}`), available) + 2
    : 0;
  while (levels.length > 0 && (overlay || cellsIn(levels.join(' ')) > available - least)) levels.pop();
  const counts = levels.join(' ');
  return [pen.dim(originIn(available - (counts ? cellsIn(counts) + 2 : 0))), counts].filter(Boolean).join('  ');
}

function drawBody(app: App, pen: Pen, height: number): string[] {
  const { overlay, results, summary } = app;
  if (overlay?.kind === 'detail') return drawDetail(overlay, results?.outline.marked, pen, height);
  if (overlay?.kind === 'source') {
    const { pager, marked, origin } = overlay;
    if (pager.error) return errorLines(pager.error, pen);
    return drawEvents(app, pager, { marked, line: origin.line }, pen, height);
  }
  if (overlay?.kind === 'marks') {
    const { rows, cursor } = overlay;
    if (rows?.length) return drawEvents(app, { rows, cursor }, { marked: undefined }, pen, height);
    return [
      '',
      ...pen.paragraph(
        rows ? 'None of these events is marked. Press m on one, or M to give it a note.' : 'Searching …',
        'dim',
      ),
    ];
  }
  if (overlay) {
    const notes = app.notes.length > 0 ? app.notes : ['Nothing has been noted.'];
    const lines = overlay.kind === 'help' ? helpLines(pen) : notes.flatMap((note) => pen.paragraph(note));
    return overlay.scroll.visible(lines, height).lines;
  }
  if (!results) return [];
  if (app.tab === 'buckets')
    return results.funnel?.ids.length ? drawBuckets(app.buckets, results.funnel, pen, height) : [];
  const { error } = summary ?? results.pager;
  if (error) return errorLines(error, pen);
  if ((summary?.items ?? results.pager.rows).length === 0) {
    const reasons = [...results.reasons, ...(app.staleness ? [app.staleness] : [])].flatMap((reason) => [
      ...pen.paragraph(reason),
      '',
    ]);
    return ['', ...reasons, ...pen.paragraph(emptyText(app, results), 'dim')];
  }
  if (app.tab === 'fields') return drawFields(app.fields, pen, height);
  if (app.tab === 'patterns') return drawPatterns(app.patterns, app.sideways, pen, height);
  if (results.outline.view !== 'events') return drawTable(results, app.sideways, pen, height);
  return drawEvents(app, results.pager, { marked: results.outline.marked }, pen, height);
}

function errorLines(error: ErrorInfo, pen: Pen): string[] {
  return ['', ...pen.paragraph(errorText(error), 'red')];
}

function emptyText({ summary, store, storeEvents }: App, { pager, outline, isStopped }: Results): string {
  if ((summary ?? pager).isLoading) return 'Searching …';
  if (isStopped) return 'The search was stopped. Press r to run it again.';
  if (summary && outline.eventParts === 0) return 'This search reads no events.';
  if (storeEvents === 0) return store.ingesting ? 'Reading the logs …' : 'The store has no events yet.';
  const hasRange = outline.earliest !== undefined || outline.latest !== undefined;
  return `No results. Press ${hasRange ? '0 for all time, ' : ''}u for the search before, or / to change it.`;
}

function drawFoot(app: App, pen: Pen): string[] {
  const { message, bar } = app;
  if (message) return pen.paragraph(message.text, message.isWarning ? 'yellow' : undefined).slice(0, MAX_MESSAGE_LINES);
  if (!bar) return [drawScopeHints(scopeOf(app), app.overlay !== undefined, pen)];
  const hints: [string, string][] = [
    ['Enter', 'search'],
    bar.editor.isSelected ? ['Space', 'add to it'] : ['Tab', 'complete'],
    bar.editor.isSelected ? ['Type', 'to replace it'] : ['^U', 'clear'],
    ['↑ ↓', 'history'],
    ['Esc', 'cancel'],
  ];
  return [drawHints(hints, 1, pen)];
}

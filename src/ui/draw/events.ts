/** Draws a list of events. Time, level and source are in the same columns for all formats, followed by the text. */

import { escapeRegExp, formatCount, plural } from '../../base/text.js';
import { rowOf, textIn, timeIn } from '../../explore/rows.js';
import type { Clause } from '../../match/clause.js';
import type { Labels } from '../../render/labels.js';
import { marker } from '../../render/marks.js';
import type { FoundRow } from '../../search/browse/requests.js';
import { rawOf } from '../../search/results/result-page.js';
import type { App } from '../state/app.js';
import type { Cursor } from '../state/cursor.js';
import { jsonLine } from './json-line.js';
import { cellsIn, cut, fitted, inverted, oneLine, type Pen, type Styles, wrap } from './pen.js';
import { labelOf, shortened, sourceStyle } from './source-labels.js';

const FOLDED_LINES = 3;
const WIDE = 120;
const LEVEL_STYLES: Readonly<Record<string, Styles>> = {
  fatal: ['bold', 'red', 'inverse'],
  error: ['bold', 'red'],
  warn: ['bold', 'yellow'],
};
const MAX_COLUMN_CELLS = 24;
/** Stand-ins for a highlight's start and end. They are safe, because `printable` escapes both in the text itself. */
const [MARK_START, MARK_END] = ['\x01', '\x02'];
const SPELLED_CONTROL = /\\x1b\[[\d;]{0,40}[A-Za-z]|\\x[01][\da-f]/g;

export function levelStyle(level: string): Styles {
  return LEVEL_STYLES[level] ?? 'dim';
}

/** Makes a function that splits a text into lines, escaped for the terminal and with the search's terms highlighted. */
export function markedLines(clause: Clause | undefined, pen: Pen, found = ''): (text: string) => string[] {
  const regex = found ? new RegExp(escapeRegExp(found).replaceAll('\\*', '.*?'), 'gi') : undefined;
  const mark = marker(
    { clause, regex },
    { ...pen, minute: String, paint: (_style, text) => MARK_START + text + MARK_END },
  );
  const style: Styles = pen.hasColours ? ['black', 'bgYellow'] : ['bold', 'underline'];
  const painted = (part: string, i: number): string =>
    i % 2 === 1
      ? part.replace(/[^\n]+/g, (line) => pen.paint(style, line))
      : part.replace(SPELLED_CONTROL, (control) => pen.dim(control));
  return (text) =>
    mark(text.replaceAll('\r\n', '\n').replaceAll('\t', '    '))
      .split(/[\x01\x02]/)
      .map(painted)
      .join('')
      .split('\n');
}

export interface ListStyle {
  readonly marked: Clause | undefined;
  /** The line at which a source view was opened. If set, events show their line numbers and their whole text. */
  readonly line?: number;
}

export interface EventList {
  readonly rows: readonly FoundRow[];
  readonly cursor: Cursor;
}

export function drawEvents(
  app: App,
  { rows, cursor }: EventList,
  style: ListStyle,
  pen: Pen,
  available: number,
): string[] {
  const mark = markedLines(style.marked, pen, app.found);
  const headOf =
    style.line === undefined ? timelineHead(rows, app.labels.ofLogs, pen) : lineHead(rows, style.line, pen);
  const widths = app.columns.map((name) => columnWidth(name, rows));
  const cellsOf = (textOf: (name: string) => string): string =>
    app.columns.map((name, i) => `${fitted(textOf(name), widths[i])}  `).join('');
  const titles = cellsOf((name) => pen.paint('bold', oneLine(name)));
  const header = titles && rows.length > 0 ? [' '.repeat(cellsIn(headOf(rows[0])) + 1) + titles] : [];
  const height = available - header.length;
  const drawn = new Map<number, string[]>();
  const linesOf = (index: number): string[] => {
    const lines = drawn.get(index) ?? withMark(rows[index], index === cursor.index);
    drawn.set(index, lines);
    return lines;
  };

  function withMark(row: FoundRow, isSelected: boolean): string[] {
    const lines = drawEvent(row, isSelected);
    const note = app.marks.noteOf(row);
    if (note) lines.push(`   ${pen.paint('magenta', cut(`✎ ${oneLine(note)}`, pen.width - 4))}`);
    const gutter = (i: number): string =>
      i === 0 && note !== undefined ? pen.paint(['bold', 'magenta'], '◆') : pen.gutter(isSelected);
    return lines.map((line, i) => gutter(i) + line);
  }

  function drawEvent(row: FoundRow, isSelected: boolean): string[] {
    const head = headOf(row);
    const cells = cellsOf((name) => mark(textIn(row, name).slice(0, MAX_COLUMN_CELLS + 1))[0]);
    const start = (isSelected ? inverted(head.slice(0, -1)) + head.slice(-1) : head) + cells;
    const isUnfolded = app.unfolded.has(row.place.join()) !== app.unfoldsAll;
    const wraps = app.wraps === 'all' || (app.wraps === 'selected' && (isSelected || isUnfolded));
    const indent = pen.width >= WIDE || style.line !== undefined ? cellsIn(head) : 3;
    const isInShort = row.headline && !isUnfolded && !app.showsRawJson;
    const raw = isInShort ? '' : style.line === undefined ? withoutStamp(row) : rawOf(rowOf(row));
    const most = isUnfolded ? height - 1 : Math.min(FOLDED_LINES, height);
    const available = pen.width - 1 - indent;
    const texts = raw.split('\n');
    // Only the text that can be shown is highlighted, to save time.
    const shown = texts
      .slice(0, isUnfolded ? most : 1)
      .map((text) => text.slice(0, app.sideways + available * (most + 1)));
    const marked = isInShort ? [jsonLine(row, app.columns, (text) => mark(text)[0], pen)] : mark(shown.join('\n'));
    const margin = ' '.repeat(indent);
    const lines = marked.flatMap((text, i) => {
      const lead = i === 0 ? start : margin;
      const first = pen.width - 1 - cellsIn(lead);
      if (!wraps) return lead + cut(text, first, app.sideways);
      return wrap(text, available, most + 1, first).map((part, n) => (n === 0 ? lead : margin) + part);
    });
    const kept = lines.slice(0, most);
    const hidden = texts.length - shown.length;
    if (hidden > 0 || lines.length > most) {
      const rest = hidden > 0 && !isUnfolded && !row.isCut ? plural(hidden, 'more line') : 'more';
      const hint = isUnfolded ? ': Enter shows all' : hidden > 0 ? `  ${oneLine(causeIn(texts))}` : '';
      const count = pen.paint('cyan', `▸${row.isCut ? '' : formatCount(hidden)}`);
      const fold = pen.paint('cyan', `▸ ${rest}`);
      if (wraps || isUnfolded) kept.push(margin + cut(fold + (isUnfolded ? pen.dim(hint) : mark(hint)[0]), available));
      else kept[0] = `${cut(kept[0], pen.width - 2 - cellsIn(count))} ${count}`;
    }
    return kept;
  }

  const lines = cursor.visible(height, (index) => linesOf(index).length).flatMap(linesOf);
  return [...header, ...lines.slice(0, height)];
}

/** The time has a column of its own. */
function withoutStamp(row: FoundRow): string {
  const raw = rawOf(rowOf(row));
  return row.stamp ? raw.slice(0, row.stamp[0]) + raw.slice(row.stamp[1]) : raw;
}

function columnWidth(name: string, rows: readonly FoundRow[]): number {
  const widest = rows.reduce((most, row) => Math.max(most, textIn(row, name).length), cellsIn(oneLine(name)));
  return Math.min(widest, MAX_COLUMN_CELLS);
}

/** The most useful line of a folded stack trace: its last exception, or else its second line. */
function causeIn(texts: readonly string[]): string {
  const starts = texts.slice(1).map((text) => text.slice(0, 300));
  return (starts.findLast((text) => /^\S[^\n]*(?:Exception|Error)\b|^panic:/.test(text)) ?? starts[0]).trim();
}

function levelLetter(row: FoundRow, pen: Pen): string {
  const level = textIn(row, '_level');
  return pen.paint(levelStyle(level), oneLine(level.charAt(0).toUpperCase()) || ' ');
}

function timelineHead(rows: readonly FoundRow[], labels: Labels, pen: Pen): (row: FoundRow) => string {
  const isWide = pen.width >= WIDE;
  const samples = new Map(rows.map((row) => [`${textIn(row, 'host')}\n${textIn(row, 'source')}`, row]));
  for (const row of samples.values()) labels.learn(textIn(row, 'source'), textIn(row, 'host'));
  // A label that names a machine may be wider, since it has more to tell apart.
  const widthOf = (label: string): number =>
    Math.min(cellsIn(label), (isWide ? 16 : 8) + (label.includes('/') ? 8 : 0));
  const width = Math.max(...Array.from(samples.values(), (row) => widthOf(labelOf(row, labels))));
  return (row) => {
    const time = timeIn(row);
    const timestamp = time === undefined ? '' : pen.time(isWide ? '%F %T.%3N' : '%m-%d %T', time);
    const label = labelOf(row, labels);
    return `${pen.dim(timestamp)} ${levelLetter(row, pen)} ${pen.paint(sourceStyle(label), fitted(shortened(label, width), width))} `;
  };
}

function lineHead(rows: readonly FoundRow[], line: number, pen: Pen): (row: FoundRow) => string {
  const width = formatCount(rows.at(-1)?.place[0] ?? 0).length;
  return (row) => {
    const isOrigin = row.place[0] === line;
    const number = formatCount(row.place[0]).padStart(width);
    return `${pen.paint(isOrigin ? ['bold', 'cyan'] : 'dim', `${isOrigin ? '▶' : ' '}${number}`)} ${levelLetter(row, pen)} `;
  };
}

const HERE = `${process.cwd()}/`;

export function shortSource(source: string): string {
  return source.startsWith(HERE) ? source.slice(HERE.length) : source;
}

/** `source:line`. If the path is too long, it is the source's label, and then that is shortened from its start. */
export function originText(row: FoundRow, width: number, labels?: Labels): string {
  const [source, line] = [textIn(row, 'source'), textIn(row, '_line')];
  const names = [shortSource(source), ...(labels ? [labels.of(source)] : [])];
  const texts = names.map((name) => oneLine(name + (line && `:${line}`)));
  const text = texts.find((text) => cellsIn(text) <= width) ?? texts[texts.length - 1];
  const excess = cellsIn(text) - width;
  return excess > 0 ? `…${cut(text, width + 1, excess + 1)}` : text;
}

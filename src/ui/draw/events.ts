/** Draws a list of events. Time, level and source are in the same columns for all formats, followed by the text. */

import { basename, dirname } from 'node:path';
import { formatCount, plural } from '../../base/text.js';
import type { Clause } from '../../match/clause.js';
import { marker } from '../../render/marks.js';
import type { FoundRow } from '../../search/browse/requests.js';
import { rawOf } from '../../search/results/result-page.js';
import type { App } from '../state/app.js';
import type { Pager } from '../state/pager.js';
import { rowOf, textIn, timeIn } from '../state/rows.js';
import { cellsIn, cut, fitted, inverted, oneLine, type Pen, type Styles, wrap } from './pen.js';

const FOLDED_LINES = 3;
const WIDE = 120;
const LEVEL_STYLES: Readonly<Record<string, Styles>> = {
  fatal: ['bold', 'red', 'inverse'],
  error: ['bold', 'red'],
  warn: ['bold', 'yellow'],
};
const SOURCE_STYLES: readonly Styles[] = ['cyan', 'magenta', 'green', 'blue'];
/** Stand-ins for a highlight's start and end. They are safe, because `printable` escapes both in the text itself. */
const [MARK_START, MARK_END] = ['\x01', '\x02'];
const SPELLED_CONTROL = /\\x1b\[[\d;]{0,40}[A-Za-z]|\\x[01][\da-f]/g;

export function levelStyle(level: string): Styles {
  return LEVEL_STYLES[level] ?? 'dim';
}

/** Makes a function that splits a text into lines, escaped for the terminal and with the search's terms highlighted. */
export function markedLines(clause: Clause | undefined, pen: Pen): (text: string) => string[] {
  const mark = marker({ clause }, { ...pen, minute: String, paint: (_style, text) => MARK_START + text + MARK_END });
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

/** A file's name without what rotation adds to it. */
function sourceLabel(source: string): string {
  const name = basename(source)
    .slice(0, 200)
    .replace(/(?:\.(?:log|txt|out|jsonl?|csv|gz|bz2|xz|zst|\d+))+$/i, '')
    .replace(/[-_.]?\d{4}-?\d\d-?\d\d.*/, '');
  return oneLine(/\p{L}/u.test(name) ? name : basename(dirname(source)) || source);
}

/** Each new source gets the next colour, so that the few that are visible differ. */
const sourceStyles = new Map<string, Styles>();

function sourceStyle(label: string): Styles {
  if (!sourceStyles.has(label)) sourceStyles.set(label, SOURCE_STYLES[sourceStyles.size % SOURCE_STYLES.length]);
  return sourceStyles.get(label);
}

export interface ListStyle {
  readonly marked: Clause | undefined;
  /** The line at which a source view was opened. If set, events show their line numbers and their whole text. */
  readonly line?: number;
}

export function drawEvents(app: App, pager: Pager, style: ListStyle, pen: Pen, height: number): string[] {
  const { rows, cursor } = pager;
  const mark = markedLines(style.marked, pen);
  const headOf = style.line === undefined ? timelineHead(rows, pen) : lineHead(rows, style.line, pen);
  const drawn = new Map<number, string[]>();
  const linesOf = (index: number): string[] => {
    const lines = drawn.get(index) ?? drawEvent(rows[index], index === cursor.index);
    drawn.set(index, lines);
    return lines;
  };

  function drawEvent(row: FoundRow, isSelected: boolean): string[] {
    const head = headOf(row);
    const indent = pen.width >= WIDE || style.line !== undefined ? cellsIn(head) : 3;
    const raw = rawOf(rowOf(row)).slice(style.line === undefined ? row.stampLength : 0);
    const isUnfolded = app.unfolded.has(row.place.join()) !== app.unfoldsAll;
    const most = isUnfolded ? height - 1 : Math.min(FOLDED_LINES, height);
    const available = pen.width - 1 - indent;
    const texts = raw.split('\n');
    // Only the text that can be shown is highlighted, to save time.
    const shown = texts
      .slice(0, isUnfolded ? most : 1)
      .map((text) => text.slice(0, app.sideways + available * (most + 1)));
    const marked = mark(shown.join('\n'));
    const start = isSelected ? inverted(head.slice(0, -1)) + head.slice(-1) : head;
    const margin = ' '.repeat(indent);
    const lines = marked.flatMap((text, i) => {
      const lead = i === 0 ? start : margin;
      const first = pen.width - 1 - cellsIn(lead);
      if (!app.wraps) return lead + cut(text, first, app.sideways);
      return wrap(text, available, most + 1, first).map((part, n) => (n === 0 ? lead : margin) + part);
    });
    const kept = lines.slice(0, most);
    const hidden = texts.length - shown.length;
    if (hidden > 0 || lines.length > most) {
      const rest = hidden > 0 && !isUnfolded && !row.isCut ? plural(hidden, 'more line') : 'more';
      const hint = isUnfolded ? ': Enter shows all' : hidden > 0 ? `  ${oneLine(causeIn(texts))}` : '';
      const fold = pen.paint('cyan', `▸ ${rest}`);
      if (app.wraps || isUnfolded)
        kept.push(margin + cut(fold + (isUnfolded ? pen.dim(hint) : mark(hint)[0]), available));
      else kept[0] = `${cut(kept[0], pen.width - 2 - cellsIn(fold))} ${fold}`;
    }
    return kept.map((line) => pen.gutter(isSelected) + line);
  }

  return cursor
    .visible(height, (index) => linesOf(index).length)
    .flatMap(linesOf)
    .slice(0, height);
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

function timelineHead(rows: readonly FoundRow[], pen: Pen): (row: FoundRow) => string {
  const isWide = pen.width >= WIDE;
  const labels = new Map<string, string>();
  for (const row of rows) {
    const source = textIn(row, 'source');
    if (!labels.has(source)) labels.set(source, sourceLabel(source));
  }
  const width = Math.min(Math.max(...[...labels.values()].map(cellsIn)), isWide ? 16 : 8);
  return (row) => {
    const time = timeIn(row);
    const timestamp = time === undefined ? '' : pen.time(isWide ? '%F %T.%3N' : '%m-%d %T', time);
    const label = labels.get(textIn(row, 'source')) ?? '';
    return `${pen.dim(timestamp)} ${levelLetter(row, pen)} ${pen.paint(sourceStyle(label), fitted(label, width))} `;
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

/** `source:line`, shortened from its start. */
export function originText(row: FoundRow, width: number): string {
  const [source, line] = [textIn(row, 'source'), textIn(row, '_line')];
  const text = oneLine(shortSource(source) + (line && `:${line}`));
  const excess = cellsIn(text) - width;
  return excess > 0 ? `…${cut(text, width + 1, excess + 1)}` : text;
}

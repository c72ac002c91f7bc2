/** Draws one event in full: its text, its fields, and its neighbours in its source. */

import { formatCount, plural } from '../../base/text.js';
import { prettyJson } from '../../explore/pretty-json.js';
import { rowOf, textIn, timeIn } from '../../explore/rows.js';
import type { Clause } from '../../match/clause.js';
import type { FoundRow } from '../../search/browse/requests.js';
import { rawOf } from '../../search/results/result-page.js';
import type { Detail } from '../state/overlays.js';
import { levelStyle, markedLines, originText } from './events.js';
import { cellsIn, cut, filled, fitted, inverted, oneLine, type Pen, wrap } from './pen.js';

const SIDE_BY_SIDE = 120;
const MAX_NAME_WIDTH = 24;
const MAX_VALUE_CHARACTERS = 1000;
/** Laying out a longer text would delay the response to keys. */
const MAX_TEXT_CHARACTERS = 300_000;

/** Caches an event's wrapped lines, because an event can be long. */
const laidOut = new WeakMap<FoundRow, { readonly width: number; readonly lines: string[] }>();

export function drawDetail(detail: Detail, marked: Clause | undefined, pen: Pen, height: number): string[] {
  const isWide = pen.width >= SIDE_BY_SIDE;
  const main = pen.within(isWide ? Math.floor(pen.width * 0.62) : pen.width);
  const text = textLines(detail.row, marked, main);
  const leastNear = detail.before.length + detail.after.length > 0 ? 4 : 0;
  const wantedByFields = isWide ? 0 : detail.entries.length + 1;
  const available = height - 1 - leastNear;
  const textHeight = Math.min(text.length, Math.max(available - wantedByFields, Math.ceil(available / 2)));
  const fieldsHeight = Math.min(wantedByFields, available - textHeight);
  const { lines, below } = detail.text.visible(text, textHeight);
  const top = [heading(detail.row, below, main), ...lines];
  const near = neighbours(detail, main, height - top.length - fieldsHeight);
  if (!isWide) return [...top, ...filled(fields(detail, pen, fieldsHeight), fieldsHeight), ...near];
  return main.beside([...top, ...near], fields(detail, pen.within(pen.width - main.width - 1), height), height);
}

function heading(row: FoundRow, below: number, pen: Pen): string {
  const [time, level] = [timeIn(row), oneLine(textIn(row, '_level'))];
  const timestamp = time === undefined ? '' : pen.time(`%a %F %T.%${time % 1000 === 0 ? 3 : 6}N %:z`, time);
  const more = below > 0 ? pen.paint('cyan', `${plural(below, 'more line')}: Space `) : '';
  return pen.spread(` ${pen.paint('bold', timestamp)}  ${pen.paint(levelStyle(level), level)}`, more);
}

function textLines(row: FoundRow, marked: Clause | undefined, pen: Pen): string[] {
  const known = laidOut.get(row);
  if (known?.width === pen.width) return known.lines;
  const raw = rawOf(rowOf(row));
  const pretty = prettyJson(raw);
  const withKey = (line: string): string =>
    line.replace(/^( +)("[^"\x1b]*")(?=: )/, (_, indent, key) => indent + pen.paint('cyan', key));
  const text = pretty ?? raw;
  const linesOf = markedLines(marked, pen);
  const lines = linesOf(text.slice(0, MAX_TEXT_CHARACTERS))
    .flatMap((line) => wrap(pretty ? withKey(line) : line, pen.width - 2))
    .map((line) => ` ${line}`);
  const left = text.length - MAX_TEXT_CHARACTERS;
  if (left > 0) lines.push(pen.paint('cyan', ` ▸ ${plural(left, 'more character')}: Y copies it all, and s saves it`));
  laidOut.set(row, { width: pen.width, lines });
  return lines;
}

function fields({ entries, cursor }: Detail, pen: Pen, height: number): string[] {
  const visible = cursor.visible(height - 1);
  const nameOf = (i: number): string => oneLine(entries[i].field ?? '(in text)');
  const measured = [...entries.slice(0, 200).keys(), ...visible];
  const widest = measured.reduce((most, i) => Math.max(most, cellsIn(nameOf(i))), 0);
  const width = Math.min(widest, MAX_NAME_WIDTH);
  const note =
    visible.length < entries.length ? `${formatCount(cursor.index + 1)} of ${formatCount(entries.length)}` : '';
  return [
    pen.rule('Fields', note),
    ...visible.map((i) => {
      const value = cut(oneLine(entries[i].value.slice(0, MAX_VALUE_CHARACTERS)), pen.width - width - 3);
      const name = pen.paint(entries[i].field === undefined ? 'dim' : 'cyan', fitted(nameOf(i), width));
      return `${pen.gutter(i === cursor.index)}${name}  ${i === cursor.index ? inverted(value) : value}`;
    }),
  ];
}

function neighbours({ row, before, after }: Detail, pen: Pen, height: number): string[] {
  if (height < 2 || before.length + after.length === 0) return [];
  const available = height - 2;
  const earlier = Math.min(before.length, Math.max(available >> 1, available - after.length));
  const rows = [...before.slice(before.length - earlier), row, ...after.slice(0, available - earlier)];
  const width = textIn(rows[rows.length - 1], '_line').length;
  return [
    pen.rule(originText(row, pen.width - 6)),
    ...rows.map((it) => {
      const number = oneLine(textIn(it, '_line')).padStart(width);
      const text = oneLine(textIn(it, '_raw').slice(0, pen.width).split('\n')[0]);
      return it === row ? ` ${pen.paint(['bold', 'cyan'], `▶${number}`)} ${text}` : pen.dim(`  ${number} ${text}`);
    }),
  ];
}

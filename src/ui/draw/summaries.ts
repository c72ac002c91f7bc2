/** The fields with their top values, and the patterns. */

import { formatCount, formatShare, plural } from '../../base/text.js';
import { drawBar } from '../../render/chart.js';
import type { FieldSummary, Fields, Patterns } from '../state/summaries.js';
import { shortSource } from './events.js';
import { cut, filled, fitted, inverted, oneLine, type Pen } from './pen.js';

const MAX_SHOWN_CHARACTERS = 1000;
const EXAMPLE_LINES = 3;

/** The package of a class, as in org.example.app.Main. */
const PACKAGE = /(?<![\w.])(?:[a-z]\w{0,40}\.){3,20}(?=[A-Z])/g;

const shareText = (share: number): string => (share < 0.001 ? '<0.1%' : formatShare(share));

export function drawFields(fields: Fields, pen: Pen, height: number): string[] {
  const { items, cursor, selected } = fields;
  const list = pen.within(Math.min(Math.max(Math.floor(pen.width * 0.4), 30), 48));
  const nameWidth = list.width - 16;
  const all = items.reduce((most, { count }) => Math.max(most, count), 1);
  const names = cursor.visible(height - 1).map((i) => {
    const { name, count, distinct, isExact } = items[i];
    const isSelected = i === cursor.index;
    const shown = fitted(oneLine(name), nameWidth);
    const figures = `${`${isExact ? '' : '~'}${formatCount(distinct)}`.padStart(8)} ${shareText(count / all).padStart(5)}`;
    const painted =
      isSelected && !fields.isOnValues ? inverted(shown) : pen.paint(isSelected ? ['bold', 'cyan'] : 'cyan', shown);
    return pen.gutter(isSelected) + painted + pen.dim(figures);
  });
  const heading = pen.dim(` ${fitted('field', nameWidth)}  values    in`);
  const values = selected ? drawValues(fields, selected, pen.within(pen.width - list.width - 1), height) : [];
  return list.beside([heading, ...names], values, height);
}

function drawValues({ valueCursor, isOnValues }: Fields, field: FieldSummary, pen: Pen, height: number): string[] {
  const { values, numbers, count } = field;
  const figure = (value: number): string => String(Number(value.toFixed(2)));
  const about = numbers
    ? `min ${figure(numbers.min)}  mean ${figure(numbers.mean)}  max ${figure(numbers.max)}`
    : `in ${plural(count, 'event')}`;
  const sampled = field.isExact ? '' : '; a sample of the values';
  const countWidth = formatCount(values[0]?.count ?? 0).length;
  const barWidth = Math.min(Math.floor(pen.width / 5), 30);
  const shown = (value: string): string => (field.name === 'source' ? shortSource(value) : value);
  const texts = values.map(({ value }) => oneLine(shown(value).slice(0, MAX_SHOWN_CHARACTERS)) || '""');
  const width = Math.min(Math.max(...texts.map(({ length }) => length), 8) + 1, pen.width - countWidth - barWidth - 10);
  return [
    cut(` ${pen.paint('bold', oneLine(field.name))}  ${pen.dim(about + sampled)}`, pen.width),
    ...valueCursor.visible(height - 1).map((i) => {
      const isSelected = isOnValues && i === valueCursor.index;
      const text = fitted(texts[i], width);
      const share = pen.dim(shareText(values[i].count / count).padStart(6));
      const bar = pen.paint('blue', drawBar((values[i].count / values[0].count) * barWidth));
      return `${pen.gutter(isSelected)}${isSelected ? inverted(text) : text} ${formatCount(values[i].count).padStart(countWidth)}${share} ${bar}`;
    }),
  ];
}

export function drawPatterns(
  { items, cursor, selected }: Patterns,
  sideways: number,
  pen: Pen,
  height: number,
): string[] {
  if (!selected) return [];
  const total = items.reduce((sum, { count }) => sum + count, 0);
  const most = items[0].count;
  const barWidth = pen.width >= 120 ? 12 : 4;
  const available = Math.max(height - EXAMPLE_LINES - 1, 1);
  const rows = cursor.visible(available).map((i) => {
    const { pattern, count } = items[i];
    const figures = `${formatCount(count).padStart(formatCount(most).length)} ${shareText(count / total).padStart(6)}`;
    const bar = pen.paint('blue', fitted(drawBar((count / most) * barWidth), barWidth));
    const isTooLong = pattern.length > pen.width - figures.length - barWidth - 3;
    const text = oneLine(isTooLong ? pattern.replace(PACKAGE, '…') : pattern).replaceAll('<*>', pen.dim('<*>'));
    const isSelected = i === cursor.index;
    return `${pen.gutter(isSelected)}${isSelected ? inverted(figures) : figures} ${bar} ${cut(text, pen.width - figures.length - barWidth - 3, sideways)}`;
  });
  const seen = (time: string): string => time.slice(0, 19).replace('T', ' ');
  return [
    ...filled(rows, available),
    pen.rule('Example', `first ${seen(selected.first)}, last ${seen(selected.last)}`),
    ...pen.paragraph(selected.example),
  ];
}

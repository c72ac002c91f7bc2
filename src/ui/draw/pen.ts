/**
 * Paints and fits the lines of a full screen. Log text reaches a line only through `printable`, so every escape code
 * in one is the pen's own. Only the terminal's sixteen colours are used, which its theme keeps readable.
 */

import { inspect } from 'node:util';
import { printable } from '../../base/text.js';
import { fittingLength, widthOf } from '../../render/cells.js';
import type { Screen, Style } from '../../render/screen.js';
import { strftime } from '../../time/strftime.js';
import type { Zone } from '../../time/zone.js';

export type Styles = Style | undefined;

const RESET = '\x1b[0m';
const CODES = /\x1b\[[\d;]*m/g;
const COLOURLESS = ['bold', 'dim', 'inverse', 'underline'];

export class Pen implements Screen {
  readonly isTerminal = true;
  readonly isStyled = true;

  constructor(
    readonly width: number,
    readonly zone: Zone,
    readonly hasColours: boolean,
  ) {}

  within(width: number): Pen {
    return new Pen(width, this.zone, this.hasColours);
  }

  /** Styles a text, which must not be styled already: the reset code at its end would end the outer style too. */
  paint(style: Styles, text: string): string {
    const names = [style ?? []].flat().filter((name) => this.hasColours || COLOURLESS.includes(name));
    if (names.length === 0 || text === '') return text;
    return `\x1b[${names.map((name) => inspect.colors[name]?.[0]).join(';')}m${text}${RESET}`;
  }

  dim(text: string): string {
    return this.paint('dim', text);
  }

  minute(micros: number): string {
    return this.time('%F %H:%M', micros);
  }

  time(format: string, micros: number): string {
    return strftime(format, micros, this.zone);
  }

  /** The first column of a list, which marks the selected item. */
  gutter(isSelected: boolean): string {
    return isSelected ? this.paint(['bold', 'cyan'], '▌') : ' ';
  }

  /** Aligns one text to the left and one to the right. The right one is left out if both do not fit. */
  spread(left: string, right: string, filler = ' '): string {
    const gap = this.width - cellsIn(left) - cellsIn(right);
    if (gap < 1 && right !== '') return this.spread(left, '', filler);
    return left + this.paint(filler === ' ' ? undefined : 'dim', filler.repeat(Math.max(gap, 0))) + right;
  }

  rule(title: string, note = ''): string {
    const left = `${this.dim('─')} ${this.paint('bold', title)} `;
    return this.spread(left, note && ` ${this.dim(note)} ${this.dim('─')}`, '─');
  }

  /** Wraps plain text of any length, indented as a list is. */
  paragraph(text: string, style?: Styles): string[] {
    return wrap(oneLine(text), this.width - 2).map((line) => ` ${this.paint(style, line)}`);
  }

  /** Puts two columns side by side. The left one has this pen's width. */
  beside(left: readonly string[], right: readonly string[], height: number): string[] {
    const divider = this.dim('│');
    return Array.from({ length: height }, (_, i) => fitted(left[i] ?? '', this.width) + divider + (right[i] ?? ''));
  }
}

/** Escapes a text for the terminal, and puts it on one line. */
export function oneLine(text: string): string {
  return printable(text).replace(/[\t\n\u2028\u2029]/g, ' ');
}

export function cellsIn(line: string): number {
  return widthOf(line.replace(CODES, ''));
}

/** The same line in reverse video, without its colours. */
export function inverted(line: string): string {
  return `\x1b[7m${line.replace(CODES, '')}${RESET}`;
}

/** Splits a line after `width` cells. Both parts keep their styles. */
function split(line: string, width: number): [string, string] {
  let paint = RESET;
  let available = width;
  for (let at = 0; at < line.length; ) {
    const code = line.indexOf('\x1b', at);
    const text = line.slice(at, code < 0 ? line.length : code);
    const length = fittingLength(text, available);
    if (length < text.length) {
      const [head, rest] = [line.slice(0, at + length), line.slice(at + length)];
      return paint === RESET ? [head, rest] : [head + RESET, paint + rest];
    }
    if (code < 0) break;
    available -= widthOf(text);
    at = line.indexOf('m', code) + 1 || line.length;
    paint = line.slice(code, at);
  }
  return [line, ''];
}

/** At most `width` cells of a line, starting at the cell `from`, with an ellipsis if the end was cut off. */
export function cut(line: string, width: number, from = 0): string {
  const shown = from > 0 ? split(line, from)[1] : line;
  return split(shown, width)[1] === '' ? shown : `${split(shown, width - 1)[0]}…`;
}

/** Cuts or pads a line to exactly `width` cells. */
export function fitted(line: string, width: number): string {
  const shown = cut(line, width);
  return shown + ' '.repeat(Math.max(width - cellsIn(shown), 0));
}

/** Wraps a line into at most `most` lines. It breaks after a space, if there is one in a line's second half. */
export function wrap(line: string, width: number, most = Number.POSITIVE_INFINITY, firstWidth = width): string[] {
  // Looking only this far ahead keeps the time linear in a line of megabytes.
  const reach = Math.max(width, 2) * 40;
  const lines: string[] = [];
  let carried = '';
  for (let at = 0; lines.length < most; ) {
    const available = Math.max(lines.length === 0 ? firstWidth : width, 2);
    let end = Math.min(Math.max(at + reach - carried.length, at), line.length);
    const lastCode = line.slice(at, end).lastIndexOf('\x1b');
    if (lastCode >= 0) end = Math.max(end, line.indexOf('m', at + lastCode) + 1);
    const ahead = carried + line.slice(at, end);
    at = end;
    let [head, rest] = split(ahead, available);
    if (rest !== '') {
      const plain = head.replace(CODES, '');
      const space = plain.lastIndexOf(' ') + 1;
      if (space > plain.length / 2) [head, rest] = split(ahead, widthOf(plain.slice(0, space)));
    }
    lines.push(head);
    carried = rest;
    if (rest === '' && at === line.length) break;
  }
  return lines;
}

/** Cuts or pads a list to exactly `height` lines. */
export function filled(lines: readonly string[], height: number): string[] {
  return Array.from({ length: Math.max(height, 0) }, (_, i) => lines[i] ?? '');
}

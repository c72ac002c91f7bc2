/** Prints results as the text of their events. `text` frames are passed on as they are. */

import { basename } from 'node:path';
import { printable } from '../../base/text.js';
import type { Clause } from '../../match/clause.js';
import { marker } from '../../render/marks.js';
import type { Screen } from '../../render/screen.js';
import { CONTEXT, rawOf } from '../../search/results/result-page.js';
import { MATCHED } from '../../search/scan/added-fields.js';
import { type Row, valuesOf } from '../../spl/rows/row.js';
import type { Printer } from './printer.js';

export interface EventStyle {
  /** What goes before each event: `source:line`, with the source's whole path or its last part. */
  readonly origin: 'path' | 'name' | 'none';
  /** The clause whose terms are marked. */
  readonly marked: Clause | undefined;
}

export function eventPrinter({ origin, marked }: EventStyle, screen: Screen): Printer {
  const mark = marker(marked, screen);
  const originOf = (row: Row): string => {
    const [source, line] = [row.get('source'), row.get('_line')];
    if (origin === 'none' || source === undefined) return '';
    const isNeighbour = row.has(CONTEXT);
    // As in grep, a neighbour has dashes where a match has colons.
    const sign = isNeighbour ? '-' : ':';
    const place = `${origin === 'name' ? basename(String(source)) : source}${line === undefined ? '' : `${sign}${line}`}`;
    if (!screen.isTerminal) return place + sign;
    return `${screen.paint(isNeighbour ? 'dim' : 'magenta', printable(place))} `;
  };
  const textOf = (row: Row): string => {
    if (!screen.isTerminal) return rawOf(row);
    return row.has(CONTEXT) ? screen.paint('dim', printable(rawOf(row))) : mark(rawOf(row), valuesOf(row.get(MATCHED)));
  };
  return async function* (frames) {
    let isFirst = true;
    for await (const frame of frames) {
      if (frame.kind === 'text') yield frame.text;
      if (frame.kind !== 'rows') continue;
      const lines = frame.rows.map((row) => `${originOf(row)}${textOf(row)}\n`);
      yield (frame.startsGroup && !isFirst ? '--\n' : '') + lines.join('');
      isFirst = false;
    }
  };
}

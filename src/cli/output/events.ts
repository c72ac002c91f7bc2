/** Results as the text of their events. */

import { basename } from 'node:path';
import { printable } from '../../base/text.js';
import type { Clause } from '../../match/clause.js';
import { marker } from '../../render/marks.js';
import type { Screen } from '../../render/screen.js';
import { CONTEXT, PassagePage, rawOf } from '../../search/results/result-page.js';
import { MATCHED } from '../../search/scan/added-fields.js';
import type { SearchRun } from '../../search/search.js';
import type { RequiredFields } from '../../spl/rows/required-fields.js';
import { type Row, valuesOf } from '../../spl/rows/row.js';
import type { Printable, Printer } from './printer.js';

export function shownFields({ session }: SearchRun): RequiredFields {
  return new Set(['source', '_line', '_raw', ...(session.settings.terms ? [MATCHED] : [])]);
}

/** The bytes as they were read. */
export async function* rawPrinter({ pages }: Printable): AsyncGenerator<Uint8Array> {
  for await (const page of pages) yield page.text();
}

export interface EventStyle {
  /** What goes before each event: `source:line`, with the source's whole path or its last part. */
  readonly origin: 'path' | 'name' | 'none';
  /** The clause whose terms are marked. */
  readonly marked: Clause | undefined;
  readonly fields: RequiredFields;
}

export function eventPrinter({ origin, marked, fields }: EventStyle, screen: Screen): Printer {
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
  return async function* ({ pages }) {
    let isFirst = true;
    for await (const page of pages) {
      const lines = page.rows(fields).map((row) => `${originOf(row)}${textOf(row)}\n`);
      yield (page instanceof PassagePage && !isFirst ? '--\n' : '') + lines.join('');
      isFirst = false;
    }
  };
}

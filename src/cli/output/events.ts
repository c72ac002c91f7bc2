/** Results as the text of their events. */

import { basename } from 'node:path';
import { printable } from '../../base/text.js';
import type { Clause } from '../../match/clause.js';
import { rawOf } from '../../search/result-page.js';
import type { Row } from '../../spl/row.js';
import { marker } from '../../ui/text/marks.js';
import type { Screen } from '../../ui/text/screen.js';
import type { Printable, Printer } from './printer.js';

const SHOWN_FIELDS = new Set(['source', '_line', '_raw']);

/** The bytes as they were read. */
export async function* rawPrinter({ pages }: Printable): AsyncGenerator<Uint8Array> {
  for await (const page of pages) yield page.text();
}

export interface EventStyle {
  /** What goes before each event: `source:line`, with the source's whole path or its last part. */
  readonly origin: 'path' | 'name' | 'none';
  /** The clause whose terms are marked. */
  readonly marked: Clause | undefined;
}

export function eventPrinter({ origin, marked }: EventStyle, screen: Screen): Printer {
  const mark = screen.isTerminal ? marker(marked, screen) : (text: string): string => text;
  const originOf = (row: Row): string => {
    const [source, line] = [row.get('source'), row.get('_line')];
    if (origin === 'none' || source === undefined) return '';
    const place = `${origin === 'name' ? basename(String(source)) : source}${line === undefined ? '' : `:${line}`}`;
    return screen.isTerminal ? `${screen.paint('magenta', printable(place))} ` : `${place}:`;
  };
  return async function* ({ pages }) {
    for await (const page of pages) {
      yield page
        .rows(SHOWN_FIELDS)
        .map((row) => `${originOf(row)}${mark(rawOf(row))}\n`)
        .join('');
    }
  };
}

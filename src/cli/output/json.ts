/** Results as JSON Lines. */

import { outputValue } from '../../search/result.js';
import type { Columns } from '../../spl/command.js';
import type { Row } from '../../spl/row.js';
import type { Printable } from './printer.js';

export async function* jsonPrinter({ pages, columns }: Printable): AsyncGenerator<string> {
  for await (const page of pages) {
    const first = columns();
    yield page
      .rows()
      .map((row) => jsonLine(row, first))
      .join('');
  }
}

/** Written by hand only because an object would move names such as "404" to the front. */
function jsonLine(row: Row, first: Columns): string {
  const members: string[] = [];
  for (const name of first ? new Set([...first, ...row.keys()]) : row.keys()) {
    const value = row.get(name);
    if (value !== undefined) members.push(`${JSON.stringify(name)}:${JSON.stringify(outputValue(name, value))}`);
  }
  return `{${members.join(',')}}\n`;
}

/** Writes a JSON event on one line: what it says, and then its other fields. */

import { fieldsBesideHeadline } from '../../explore/json-fields.js';
import type { FoundRow } from '../../search/browse/requests.js';
import { textOf } from '../../spl/rows/row.js';
import { oneLine, type Pen } from './pen.js';

const MAX_FIELDS = 40;
const MAX_CHARACTERS = 2000;

/** `mark` escapes and highlights a text. The fields that it highlights come first, so that the match is seen. */
export function jsonLine(row: FoundRow, columns: readonly string[], mark: (text: string) => string, pen: Pen): string {
  const { headline = [] } = row;
  const pairs = fieldsBesideHeadline(row)
    .filter(([name]) => !columns.includes(name))
    .slice(0, MAX_FIELDS)
    .map(([name, value]) => {
      const text = textOf(value).slice(0, MAX_CHARACTERS).replaceAll('\n', ' ');
      const marked = mark(text);
      return { isMatch: marked !== oneLine(text), text: pen.dim(`${oneLine(name)}=`) + marked };
    })
    .sort((a, b) => Number(b.isMatch) - Number(a.isMatch));
  const message = mark(headline.join(' ').slice(0, MAX_CHARACTERS).replaceAll('\n', ' '));
  return [message, pairs.map(({ text }) => text).join(' ')].filter(Boolean).join('  ');
}

/** A page of a search's results. Its events are turned into rows or bytes only when a reader asks for them. */

import type { Columns } from '../../spl/command.js';
import { ALL_FIELDS, type RequiredFields } from '../../spl/rows/required-fields.js';
import { type Row, textOf } from '../../spl/rows/row.js';
import type { FieldReaders } from '../scan/field-readers.js';
import { MatchPage } from '../scan/page.js';
import { resultOf } from './result.js';

export class ResultPage {
  /** With neighbours shown, marks the first page of each group of consecutive events. */
  startsGroup = false;

  /** `content` is either events that no command has touched, or the rows that commands have made. */
  constructor(
    readonly content: MatchPage | Row[],
    private readonly search: { readonly fields: FieldReaders },
    readonly columns?: Columns,
  ) {}

  get length(): number {
    return this.content.length;
  }

  /** Naming the fields that are wanted saves extracting the others. The rows may have more. */
  rows(fields: RequiredFields = ALL_FIELDS): Row[] {
    const { content } = this;
    if (!(content instanceof MatchPage)) return content;
    return content.rows(this.search.fields.rowMaker(fields));
  }

  /** Each row's `_raw`, with a line feed. */
  text(): Uint8Array {
    const { content } = this;
    return content instanceof MatchPage
      ? content.text()
      : Buffer.from(content.map((row) => `${rawOf(row)}\n`).join(''));
  }

  first(count: number): ResultPage {
    return count >= this.length ? this : new ResultPage(this.content.slice(0, count), this.search, this.columns);
  }

  reversed(): ResultPage {
    return new ResultPage(this.content.toReversed(), this.search, this.columns);
  }
}

/** The field that tells a neighbouring event from a match. */
export const CONTEXT = '_context';

/** Stops reading at the limit. With `onMore`, it first goes just far enough to tell whether any were left out. */
export async function* limited(
  pages: AsyncIterable<ResultPage>,
  limit: number,
  onMore?: () => void,
): AsyncGenerator<ResultPage> {
  let left = limit;
  for await (const page of pages) {
    if (left > 0) yield page.first(left);
    left -= page.length;
    if (left < 0) onMore?.();
    if (left < 0 || (left === 0 && !onMore)) return;
  }
}

/** A row that has no `_raw` is shown as its fields. */
export function rawOf(row: Row): string {
  const raw = row.get('_raw');
  if (raw !== undefined) return textOf(raw);
  return Object.entries(resultOf(row))
    .map(([name, value]) => `${name}=${/^[^\s"]+$/.test(textOf(value)) ? value : JSON.stringify(value)}`)
    .join(' ');
}

/** Makes strings of a column's values. */

import { isAscii } from 'node:buffer';
import type { Page } from './block-head.js';

/** Making one string of the pages, and cutting it up, pays if at least this share of their values is wanted. */
const MANY_VALUES = 1 / 16;

/** Only the text of `pages` has been decoded, and each of the ids is in one of them. By default, all are wanted. */
export function stringsOf(text: Buffer, offsets: Uint32Array, pages: readonly Page[], ids?: Int32Array): string[] {
  if (pages.length === 0) return [];
  const [from, to] = [pages[0].from, pages[pages.length - 1].to];
  const count = ids ? ids.length : to;
  const isWhole =
    count >= (to - from) * MANY_VALUES &&
    pages.every((page) => isAscii(text.subarray(offsets[page.from], offsets[page.to])));
  const start = offsets[from];
  const whole = isWhole ? text.toString('latin1', start, offsets[to]) : undefined;
  const values: string[] = new Array(count);
  for (let i = 0; i < count; i++) {
    const id = ids ? ids[i] : i;
    values[i] = whole
      ? whole.slice(offsets[id] - start, offsets[id + 1] - 1 - start)
      : text.toString('utf8', offsets[id], offsets[id + 1] - 1);
  }
  return values;
}

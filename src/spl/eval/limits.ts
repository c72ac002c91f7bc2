/** Limits on the size of a computed value. Without them, a few doublings would exhaust memory. */

import { LogidxError } from '../../base/errors.js';
import { formatCount } from '../../base/text.js';
import { valueBytes } from '../rows/row.js';
import { heapLimit, trackAllocation } from '../runtime/heap-guard.js';

export const MAX_TEXT_LENGTH = 100_000_000;
/** A lower limit for small heaps: V8 aborts the process if one object takes a thread 16 MiB past its heap limit. */
const MAX_TEXT_LENGTH_IN_LIMITED_HEAP = 8_000_000;
const LIMITED_HEAP_BYTES = 1024 ** 3;
export const MAX_VALUES = 1_000_000;

export function checkLength(length: number): void {
  if (length <= MAX_TEXT_LENGTH_IN_LIMITED_HEAP) return;
  const most = heapLimit() < LIMITED_HEAP_BYTES ? MAX_TEXT_LENGTH_IN_LIMITED_HEAP : MAX_TEXT_LENGTH;
  if (length > most) refuse(`be longer than ${formatCount(most)} characters`);
}

export function checkedText(text: string): string {
  checkLength(text.length);
  trackAllocation(text.length);
  return text;
}

export function checkedTexts(texts: readonly string[]): readonly string[] {
  checkValueCount(texts.length);
  checkLength(texts.reduce((length, text) => length + text.length, 0));
  trackAllocation(valueBytes(texts));
  return texts;
}

export function checkValueCount(count: number): void {
  if (count > MAX_VALUES) refuse(`have more than ${formatCount(MAX_VALUES)} values`);
}

function refuse(excess: string): never {
  throw new LogidxError('LIMIT_EXCEEDED', {
    message: `A field that the query computes would ${excess}.`,
    remedy: 'Build a smaller one, or spread it over several rows.',
  });
}

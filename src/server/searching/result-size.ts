/** Measures what a search's process is about to send, so that no one message can fill the server's own heap. */

import { LogidxError } from '../../base/errors.js';
import { formatBytes } from '../../base/text.js';
import { MAX_ROW_BYTES } from '../limits.js';

const VALUE_BYTES = 8;
/** The bytes that an escape such as `\u001b` or `&quot;` adds. */
const ESCAPE_BYTES = 5;
/** A smaller message is harmless however it is escaped. */
const MIN_BYTES_TO_SCAN = 1024 * 1024;
const IS_ESCAPED = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(/[\0-\x1f"&<>\\]/.test(String.fromCharCode(code))),
);

/** Estimates the length of some data as JSON, counting a byte for each character. */
export function sizeOf(value: unknown, sizeOfText = (text: string): number => text.length): number {
  if (typeof value === 'string') return VALUE_BYTES + sizeOfText(value);
  if (typeof value !== 'object' || value === null) return VALUE_BYTES;
  let size = 0;
  for (const member of Array.isArray(value) || value instanceof Map ? value : Object.entries(value))
    size += sizeOf(member, sizeOfText);
  return size;
}

/** Returns the value's size with escapes, and throws if that is past the limit. */
export function checkedSize(value: unknown, what: string): number {
  let size = sizeOf(value);
  if (size > MIN_BYTES_TO_SCAN && size <= MAX_ROW_BYTES) size = sizeOf(value, escapedLength);
  if (size <= MAX_ROW_BYTES) return size;
  throw new LogidxError('LIMIT_EXCEEDED', {
    message: `${what} is larger than the ${formatBytes(MAX_ROW_BYTES)} that the server sends in one piece.`,
    remedy: 'Keep fewer fields with "| fields", or spread the values over several rows.',
  });
}

function escapedLength(text: string): number {
  let escapes = 0;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code < IS_ESCAPED.length) escapes += IS_ESCAPED[code];
  }
  return text.length + escapes * ESCAPE_BYTES;
}

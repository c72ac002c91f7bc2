/** Looks for a needle in a block's literals and values. The kernel takes ASCII, and the tokenizer's own rules the rest. */

import { cutsToken, foldCase, tokenize } from '../../terms/tokenizer.js';
import type { Needle } from '../columns.js';
import type { Page } from './block-head.js';
import { MATCH_CASE, OPEN_AFTER, OPEN_BEFORE } from './codes.js';
import type { Decoder } from './decoder.js';

export function hasNeedle(value: string, needle: Needle): boolean {
  const { text, isOpenBefore, isOpenAfter, size } = needle;
  const folded = needle.matchCase ? value : foldCase(value);
  for (let at = folded.indexOf(text); at >= 0; at = folded.indexOf(text, at + 1)) {
    if (needle.isAddress) return true;
    if (!isOpenBefore && cutsToken(folded, at)) continue;
    if (size ? tokenBytes(folded, at, size) === size : isOpenAfter || !cutsToken(folded, at + text.length)) return true;
  }
  return false;
}

/** The size of the token at `start`, if that is not much above `limit`. */
function tokenBytes(text: string, start: number, limit: number): number {
  const rest = text.slice(start, start + limit + 2);
  return Buffer.byteLength(rest.slice(0, tokenize(rest)[0]?.end));
}

/** Leaves the kernel's picks set for the values of these pages that have the needle. Returns whether there are any. */
export function pickValues(decoder: Decoder, column: number, pages: readonly Page[], needle: Needle): boolean {
  const { exports, kernel, head } = decoder;
  decoder.openText(column, pages);
  const bytes = Buffer.from(needle.text);
  const needleAt = decoder.put(bytes);
  const { isOpenBefore, isOpenAfter, matchCase, size = 0 } = needle;
  const flags = (isOpenBefore ? OPEN_BEFORE : 0) | (isOpenAfter ? OPEN_AFTER : 0) | (matchCase ? MATCH_CASE : 0);
  const { memory } = kernel;
  const picks = exports.PICKS.value;
  const [text, offsets] = [exports.textOf(column), exports.offsetsOf(column)];
  const startOf = (value: number): number => text + memory.readUInt32LE(offsets + value * 4);
  memory.fill(0, picks, picks + head.columns[column].values);
  let picked = 0;
  for (const page of pages) {
    const { from, to } = page;
    if (bytes.length === needle.text.length)
      picked += exports.findInValues(column, from, to, needleAt, bytes.length, flags, size);
    if (!decoder.unicodePages.has(page)) continue;
    for (let i = exports.nextUnicodeValue(column, from, to); i < to; i = exports.nextUnicodeValue(column, i + 1, to)) {
      memory[picks + i] = Number(hasNeedle(memory.toString('utf8', startOf(i), startOf(i + 1) - 1), needle));
      picked += memory[picks + i];
    }
  }
  exports.freeFrom(needleAt);
  return picked > 0;
}

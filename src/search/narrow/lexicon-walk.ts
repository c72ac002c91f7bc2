/** Finds the terms of a lexicon that a wildcard can stand for. */

import type { TokenShape } from '../../bucket/lexicon.js';
import type { Posting } from '../../bucket/reader-kernel.js';
import type { Tsidx } from '../../bucket/tsidx.js';
import type { ValueTest } from '../../match/value-match.js';
import { EVEN_HEX_KEY, FIRST_TEXT_BYTE, LONG_KEY, MAX_TOKEN_BYTES, ODD_HEX_KEY } from '../../terms/key-kinds.js';
import { fieldKey, isHex, keyOfKind } from '../../terms/keys.js';

const FIRST_TEXT_KEY = Uint8Array.of(FIRST_TEXT_BYTE);
const LAST_TEXT_KEY = Uint8Array.of(0xff);

export async function tokensLike(
  tsidx: Tsidx,
  place: TokenShape['place'],
  text: string,
  size?: number,
): Promise<Posting[]> {
  const bytes = Buffer.from(text);
  const shape = { place, text: bytes, size };
  const isPrefix = place === 'prefix';
  const found: Posting[] = [];
  const keep = (term: Posting): void => void found.push(term);

  // Ids are most of a lexicon, and a text with any other letter in it passes them all by.
  for (const hexKind of isHex(text) && text.length <= MAX_TOKEN_BYTES ? [EVEN_HEX_KEY, ODD_HEX_KEY] : []) {
    const bound = (padding: string): Buffer => keyOfKind(hexKind, Buffer.from(isPrefix ? text + padding : '', 'hex'));
    await tsidx.walk(bound('0'), bound('f'), keep, shape);
  }
  // Only the start of a long token is known, so it may end with anything.
  const longStart = keyOfKind(LONG_KEY, isPrefix ? bytes.subarray(0, MAX_TOKEN_BYTES) : undefined);
  await tsidx.walk(longStart, longStart, keep);
  await tsidx.walk(isPrefix ? bytes : FIRST_TEXT_KEY, isPrefix ? bytes : LAST_TEXT_KEY, keep, shape);
  return found;
}

export async function valuesLike(tsidx: Tsidx, field: string, test: ValueTest): Promise<Posting[]> {
  const prefix = fieldKey(field, '');
  const found: Posting[] = [];
  await tsidx.walk(prefix, prefix, (term) => {
    if (test(term.key.toString('utf8', prefix.length))) found.push(term);
  });
  return found;
}

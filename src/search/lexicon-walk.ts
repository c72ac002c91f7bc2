/** Finds the terms of a lexicon that a wildcard can stand for. */

import type { LexiconCursor, Posting } from '../bucket/lexicon.js';
import type { Tsidx } from '../bucket/tsidx.js';
import type { ValueTest } from '../match/value-match.js';
import { EVEN_HEX_KEY, FIRST_TEXT_BYTE, LONG_KEY, MAX_TOKEN_BYTES, ODD_HEX_KEY } from '../terms/key-kinds.js';
import { fieldKey, isHex, keyOfKind } from '../terms/keys.js';

const HEX_DIGITS = Buffer.from('0123456789abcdef');
const FIRST_TEXT_KEY = Uint8Array.of(FIRST_TEXT_BYTE);
const LAST_TEXT_KEY = Uint8Array.of(0xff);

/** The token of a packed key. */
const digits = Buffer.alloc(MAX_TOKEN_BYTES);

function unpackHex({ key, keyLength }: LexiconCursor): number {
  for (let i = 1; i < keyLength; i++) {
    digits[i * 2 - 2] = HEX_DIGITS[key[i] >> 4];
    digits[i * 2 - 1] = HEX_DIGITS[key[i] & 15];
  }
  return (keyLength - 1) * 2 - (key[0] === ODD_HEX_KEY ? 1 : 0);
}

function occursAt(token: Uint8Array, at: number, text: Uint8Array): boolean {
  for (let i = 0; i < text.length; i++) if (token[at + i] !== text[i]) return false;
  return true;
}

type TokenTest = (token: Uint8Array, length: number, text: Uint8Array) => boolean;

const TESTS: Readonly<Record<'prefix' | 'suffix' | 'infix', TokenTest>> = {
  prefix: (token, length, text) => length >= text.length && occursAt(token, 0, text),
  suffix: (token, length, text) => length >= text.length && occursAt(token, length - text.length, text),
  infix(token, length, text) {
    for (let at = 0; at + text.length <= length; at++)
      if (token[at] === text[0] && occursAt(token, at, text)) return true;
    return false;
  },
};

export async function tokensLike(
  tsidx: Tsidx,
  kind: keyof typeof TESTS,
  text: string,
  size?: number,
): Promise<Posting[]> {
  const bytes = Buffer.from(text);
  const fits = TESTS[kind];
  const test: TokenTest = size ? (token, length, part) => length === size && fits(token, length, part) : fits;
  const isPrefix = kind === 'prefix';
  const found: Posting[] = [];

  // Ids are most of a lexicon, and a text with any other letter in it passes them all by.
  for (const hexKind of isHex(text) && text.length <= MAX_TOKEN_BYTES ? [EVEN_HEX_KEY, ODD_HEX_KEY] : []) {
    const bound = (padding: string): Buffer => keyOfKind(hexKind, Buffer.from(isPrefix ? text + padding : '', 'hex'));
    await tsidx.walk(bound('0'), bound('f'), (term) => {
      if (test(digits, unpackHex(term), bytes)) found.push(term.posting());
    });
  }
  // Only the start of a long token is known, so it may end with anything.
  const longStart = keyOfKind(LONG_KEY, isPrefix ? bytes.subarray(0, MAX_TOKEN_BYTES) : undefined);
  await tsidx.walk(longStart, longStart, (term) => void found.push(term.posting()));
  await tsidx.walk(isPrefix ? bytes : FIRST_TEXT_KEY, isPrefix ? bytes : LAST_TEXT_KEY, (term) => {
    if (test(term.key, term.keyLength, bytes)) found.push(term.posting());
  });
  return found;
}

export async function valuesLike(tsidx: Tsidx, field: string, test: ValueTest): Promise<Posting[]> {
  const prefix = fieldKey(field, '');
  const found: Posting[] = [];
  await tsidx.walk(prefix, prefix, (term) => {
    if (test(term.key.toString('utf8', prefix.length, term.keyLength))) found.push(term.posting());
  });
  return found;
}

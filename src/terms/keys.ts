/** Encodes terms as the keys that the Bloom filter and the lexicon hold. `key-kinds.ts` lists the kinds. */

import {
  ADDRESS_KEY,
  EVEN_HEX_KEY,
  FIELD_KEY,
  LONG_KEY,
  MAX_TOKEN_BYTES,
  MIN_ID_DIGITS,
  ODD_HEX_KEY,
} from './key-kinds.js';
import { foldCase } from './tokenizer.js';

/** The indexed field that ties each event to its source. No query can spell this name. */
export const SOURCE_ID_FIELD = '\0source';

export function isHex(text: string): boolean {
  return /^[0-9a-f]+$/.test(text);
}

export function isLongToken(token: string): boolean {
  return Buffer.byteLength(token) > MAX_TOKEN_BYTES;
}

/** The key of a token whose case is already folded. */
export function tokenKey(token: string): Buffer {
  if (isLongToken(token)) return keyOfKind(LONG_KEY, Buffer.from(token).subarray(0, MAX_TOKEN_BYTES));
  if (!isHex(token)) return Buffer.from(token);
  const odd = token.length % 2 === 1;
  return keyOfKind(odd ? ODD_HEX_KEY : EVEN_HEX_KEY, Buffer.from(odd ? `${token}0` : token, 'hex'));
}

export function addressKey(octets: readonly number[]): Buffer {
  return Buffer.from([ADDRESS_KEY, ...octets]);
}

/** Field names keep their case; values do not. */
export function fieldKey(name: string, value: string): Buffer {
  return keyOfKind(FIELD_KEY, Buffer.from(`${name}::${foldCase(value)}`));
}

export function keyOfKind(kind: number, payload: Uint8Array = new Uint8Array()): Buffer {
  return Buffer.concat([Uint8Array.of(kind), payload]);
}

/** Decodes a key into its term. For a long token, this gives only the start. */
export function keyText(key: Buffer): string {
  switch (key[0]) {
    case ADDRESS_KEY:
      return key.subarray(1).join('.');
    case EVEN_HEX_KEY:
      return key.toString('hex', 1);
    case ODD_HEX_KEY:
      return key.toString('hex', 1).slice(0, -1);
    case FIELD_KEY:
    case LONG_KEY:
      return key.toString('utf8', 1);
    default:
      return key.toString();
  }
}

/** Whether a token, in lower case, is one that `key-kinds.ts` calls an id. */
export function isId(token: string): boolean {
  return token.length >= MIN_ID_DIGITS && token.length <= MAX_TOKEN_BYTES && isHex(token) && /\d/.test(token);
}

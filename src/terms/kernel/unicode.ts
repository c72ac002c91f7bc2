/** Tokenises a text that is not all ASCII. This is the slow path of `scan.ts`. */

import { Region } from '../../base/kernel/region';
import { MAX_TOKEN_BYTES } from '../key-kinds';
import { addAddressAt } from './address';
import { firstBytes, isAsciiWord, isDigit } from './ascii';
import { foldedToken } from './keys';
import { addFoldedToken, addToken } from './postings';

/** Imported from JavaScript, so that both use the tokenizer's rules. Returns `foldedCodePoint << 2 | class`. */
declare function describeCodePoint(codePoint: u32): u32;

const SEPARATOR: u32 = 0;
const MARK: u32 = 2;
const ALONE: u32 = 3;
const DESCRIBED: u32 = 1 << 31;

const descriptions = new Region();

/** A byte that is not valid UTF-8 separates tokens, as the U+FFFD that it decodes to does. */
export function scanUnicode(start: usize, end: usize): void {
  let length: u32 = 0;
  for (let at = start; at < end; ) {
    const lead = load<u8>(at) as u32;
    let description: u32 = SEPARATOR;
    let size: usize = 1;
    if (lead >= 0x80) {
      size = sequenceSize(at, end);
      if (size > 1) description = describe(decode(at, size));
    } else if (isAsciiWord(lead)) {
      description = ((lead | 0x20) << 2) | 1;
      if (isDigit(lead) && (at === start || !isAsciiWord(load<u8>(at - 1)))) addAddressAt(at, end);
    }
    at += size;

    const kind = description & 3;
    if (kind === SEPARATOR || kind === ALONE) {
      endToken(length);
      length = 0;
      if (kind === ALONE) endToken(encode(description >> 2, foldedToken));
    } else if ((kind !== MARK || length > 0) && length <= (MAX_TOKEN_BYTES as u32)) {
      length += encode(description >> 2, foldedToken + length);
    }
  }
  endToken(length);
}

function describe(codePoint: u32): u32 {
  const entry = descriptions.reserve(0x110000 << 2) + ((codePoint as usize) << 2);
  if (load<u32>(entry) === 0) store<u32>(entry, describeCodePoint(codePoint) | DESCRIBED);
  return load<u32>(entry) & ~DESCRIBED;
}

/** The size of the well-formed UTF-8 sequence at `at`, or 1 if there is none. */
function sequenceSize(at: usize, end: usize): usize {
  const lead = load<u8>(at) as u32;
  if (lead < 0xc2 || lead > 0xf4) return 1;
  const size: usize = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (at + size > end) return 1;
  for (let i: usize = 1; i < size; i++) if ((load<u8>(at + i) & 0xc0) !== 0x80) return 1;
  const codePoint = decode(at, size);
  if (size === 3 && (codePoint < 0x800 || (codePoint & 0xf800) === 0xd800)) return 1;
  return size === 4 && (codePoint < 0x10000 || codePoint > 0x10ffff) ? 1 : size;
}

function decode(at: usize, size: usize): u32 {
  let codePoint = (load<u8>(at) as u32) & (0x7f >> (size as u32));
  for (let i: usize = 1; i < size; i++) codePoint = (codePoint << 6) | (load<u8>(at + i) & 0x3f);
  return codePoint;
}

function encode(codePoint: u32, to: usize): u32 {
  if (codePoint < 0x80) {
    store<u8>(to, codePoint);
    return 1;
  }
  const size: u32 = codePoint < 0x800 ? 2 : codePoint < 0x10000 ? 3 : 4;
  store<u8>(to, (0xff00 >> size) | (codePoint >> (6 * (size - 1))));
  for (let i: u32 = 1; i < size; i++) store<u8>(to + i, 0x80 | ((codePoint >> (6 * (size - 1 - i))) & 0x3f));
  return size;
}

function endToken(length: u32): void {
  if (length > 16) addFoldedToken(length);
  else if (length > 0) addToken(firstBytes(v128.load(foldedToken), length), length);
}

/**
 * Shortens a text to about 2,400 bytes with the same CRC-32, several times quicker than Node's zlib can sum it.
 *
 * x^300 + x^155 + x^117 + x^89 + 1 is a multiple of the CRC's polynomial, and so is its 64th power. So the text can be
 * divided by that, which takes only XORs of bytes that lie 8 * (145, 183, 211 and 300) apart, and the remainder kept.
 */

import { Region } from '../../../base/kernel/region';
import { CRC_FOLD_BYTES } from '../layout';

const SPAN: usize = CRC_FOLD_BYTES;
const quotient = new Region();

function carriedTo(at: usize): v128 {
  const near = v128.xor(v128.load(at - 8 * 145), v128.load(at - 8 * 183));
  return v128.xor(near, v128.xor(v128.load(at - 8 * 211), v128.load(at - SPAN)));
}

/**
 * Folds a text, which must be longer than `CRC_FOLD_BYTES`. The remainder overwrites the text's end, from the returned
 * offset. Its CRC must be computed from a register of zero.
 */
export function foldForCrc(text: usize, bytes: usize): usize {
  const start = quotient.reserve(SPAN + bytes) + SPAN;
  memory.fill(start - SPAN, 0, SPAN);
  store<u32>(text, ~load<u32>(text));
  const folded = (bytes - SPAN) & ~15;
  let i: usize = 0;
  for (; i < folded; i += 16) v128.store(start + i, v128.xor(v128.load(text + i), carriedTo(start + i)));
  for (; i < bytes; i += 16) {
    v128.store(text + i, v128.xor(v128.load(text + i), carriedTo(start + i)));
    v128.store(start + i, i8x16.splat(0));
  }
  return folded;
}

/** A quick hash of any text, for the builder's own tables. No stored byte depends on it. */

import { firstBytes } from '../../../terms/kernel/ascii';
import { hashOf } from '../../../terms/kernel/table';

export function hashBytes(start: usize, length: u32): u32 {
  let state = i32x4.splat(length);
  let at = start;
  for (const end = start + length; at + 16 < end; at += 16) {
    const mixed = i32x4.mul(v128.xor(state, v128.load(at)), i32x4.splat(0x2545f491));
    state = v128.xor(mixed, i32x4.shr_u(mixed, 15));
  }
  return hashOf(v128.xor(state, firstBytes(v128.load(at), (start + length - at) as u32)));
}

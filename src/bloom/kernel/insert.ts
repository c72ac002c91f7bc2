/** Builds a split-block Bloom filter with SIMD. `../split-block.ts` describes the filter, and calls this. */

import { Region } from '../../base/kernel/region';

const input = new Region();
const filter = new Region();

/** Returns the address at which the caller writes the eight salts, and then the 64-bit hashes. */
export function inputBuffer(bytes: usize): usize {
  return input.reserve(bytes);
}

/** Starts an empty filter, and returns its address. */
export function clearFilter(blocks: usize): usize {
  memory.fill(filter.reserve(blocks << 5), 0, blocks << 5);
  return filter.start;
}

/** Inserts the input's `count` hashes in the filter, which has `blocks` blocks. */
export function insertAll(count: usize, blocks: usize): void {
  const start = filter.start;
  const salts = input.start;
  for (let at = salts + 32, end = at + (count << 3); at < end; at += 8) {
    const block = start + (((((load<u32>(at, 4) as u64) * (blocks as u64)) >> 32) as usize) << 5);
    const low = v128.load32_splat(at);
    setBits(block, i32x4.mul(low, v128.load(salts)));
    setBits(block + 16, i32x4.mul(low, v128.load(salts, 16)));
  }
}

/** Sets one bit in each of four words. The top five bits of a lane choose it: two for the byte, three for the bit. */
function setBits(words: usize, products: v128): void {
  const bit = i8x16.swizzle(i32x4.shr_u(products, 27), i8x16(0, 0, 0, 0, 4, 4, 4, 4, 8, 8, 8, 8, 12, 12, 12, 12));
  const inByte = i8x16.sub(bit, i32x4.splat(0x18100800));
  // A swizzle gives 0 for an index that is not in its table, and this table's upper half is 0.
  v128.store(words, v128.or(v128.load(words), i8x16.swizzle(i64x2(0x8040201008040201, 0), inByte)));
}

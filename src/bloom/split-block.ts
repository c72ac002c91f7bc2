/**
 * The split-block Bloom filter that the Parquet format specifies. A hash picks one block of eight 32-bit words and one
 * bit in each, so a probe reads 32 bytes however large the filter is.
 *
 * Invariant: a hash that was inserted is always found. A false negative would skip a bucket that has matches.
 */

import { countBits } from '../base/bytes.js';
import { WasmModule } from '../base/wasm.js';
import { KERNEL_BASE64 } from './insert-binary.js';

export const BLOCK_BYTES = 32;
export const DEFAULT_FALSE_POSITIVE_RATE = 0.001;

const WORDS = 8;
const SALTS = Int32Array.of(
  0x47b6137b,
  0x44974d91,
  0x8824ad5b,
  0xa2b7289d,
  0x705495c7,
  0x2df1424b,
  0x9efc4947,
  0x5c6bfb31,
);

/** The top 32 bits of `hashHigh * blockCount`. It multiplies in two halves if the product could exceed 2^53. */
export function blockOf(hashHigh: number, blockCount: number): number {
  if (blockCount < 2 ** 21) return ((hashHigh * blockCount) / 2 ** 32) | 0;
  const carry = Math.floor(((hashHigh & 0xffff) * blockCount) / 0x10000);
  return Math.floor(((hashHigh >>> 16) * blockCount + carry) / 0x10000);
}

const kernel = new WasmModule<{
  inputBuffer(bytes: number): number;
  clearFilter(blocks: number): number;
  insertAll(count: number, blocks: number): void;
}>(KERNEL_BASE64);

/** The kernel never frees memory, so it takes the hashes a few at a time. */
const HALVES_PER_CALL = 64 * 1024;

/** Builds a filter from hashes, each given as its low and high half. The result is valid until the next call. */
export function filterOf(hashes: Uint32Array, blockCount: number): Buffer {
  const at = kernel.exports.clearFilter(blockCount);
  for (let from = 0; from < hashes.length; from += HALVES_PER_CALL) {
    const some = hashes.subarray(from, from + HALVES_PER_CALL);
    const inputAt = kernel.exports.inputBuffer(SALTS.byteLength + some.byteLength);
    const input = new Uint32Array(kernel.memory.buffer, inputAt);
    input.set(SALTS);
    input.set(some, SALTS.length);
    kernel.exports.insertAll(some.length / 2, blockCount);
  }
  return kernel.memory.subarray(at, at + blockCount * BLOCK_BYTES);
}

/** Tests the block that starts at `offset` of `bytes`. */
export function blockMayContain(bytes: Uint8Array, offset: number, hashLow: number): boolean {
  for (let word = 0; word < WORDS; word++) {
    const bit = Math.imul(hashLow, SALTS[word]) >>> 27;
    if ((bytes[offset + word * 4 + (bit >> 3)] & (1 << (bit & 7))) === 0) return false;
  }
  return true;
}

/** The fewest blocks that hold `termCount` distinct terms at the given false-positive rate. */
export function blocksFor(termCount: number, rate: number): number {
  let tooFew = 0;
  let enough = 1;
  while (falsePositiveRate(termCount, enough) > rate) [tooFew, enough] = [enough, enough * 2];
  while (enough - tooFew > 1) {
    const middle = Math.floor((tooFew + enough) / 2);
    if (falsePositiveRate(termCount, middle) > rate) tooFew = middle;
    else enough = middle;
  }
  return enough;
}

/** With more terms than this in a block, practically every bit is set. */
const SATURATED_LOAD = 500;

/** Blocks fill unevenly, so this sums the rate at each load, weighted by that load's Poisson probability. */
export function falsePositiveRate(termCount: number, blockCount: number): number {
  const meanLoad = termCount / blockCount;
  if (meanLoad > SATURATED_LOAD) return 1;
  let rate = 0;
  let probability = Math.exp(-meanLoad);
  for (let load = 1; load < meanLoad * 2 + 50; load++) {
    probability *= meanLoad / load;
    rate += probability * (1 - (31 / 32) ** load) ** WORDS;
  }
  return rate;
}

/** The share of the bits that are set. */
export function fillOf(filter: Int32Array): number {
  return filter.reduce((set, word) => set + countBits(word), 0) / (filter.length * 32);
}

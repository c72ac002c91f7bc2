import { expect, test } from 'vitest';
import {
  BLOCK_BYTES,
  blockMayContain,
  blockOf,
  blocksFor,
  falsePositiveRate,
  filterOf,
} from '../../src/bloom/split-block.js';
import { hashKey } from '../../src/terms/kernel.js';

const TERMS = 100_000;
const hashesOf = (prefix, count) => Array.from({ length: count }, (_, i) => hashKey(Buffer.from(`${prefix}${i}`)));
const present = hashesOf('present', TERMS);
const absent = hashesOf('absent', 400_000);

test.each([
  [10.5, 0.01],
  [16.9, 0.001],
])("at %d bits a term there is no false negative, and Parquet's rate of %d", (bits, rate) => {
  const blocks = Math.round((TERMS * bits) / (BLOCK_BYTES * 8));
  const bytes = filterOf(Uint32Array.from(present.flatMap(({ low, high }) => [low, high])), blocks);
  const mayContain = ({ low, high }) => blockMayContain(bytes, blockOf(high, blocks) * BLOCK_BYTES, low);

  expect(present.every(mayContain)).toBe(true);
  expect(Math.abs(absent.filter(mayContain).length / absent.length / rate - 1)).toBeLessThan(0.15);
  expect(Math.abs(falsePositiveRate(TERMS, blocks) / rate - 1)).toBeLessThan(0.05);
  expect((blocksFor(TERMS, rate) * BLOCK_BYTES * 8) / TERMS).toBeCloseTo(bits, 1);
});

test('a block is picked as the specification says, even where the product passes 2^53', () => {
  for (const blocks of [1, 3, 20_001, 2 ** 27 - 1]) {
    for (const { high } of present.slice(0, 1000)) {
      expect(blockOf(high, blocks)).toBe(Number((BigInt(high) * BigInt(blocks)) >> 32n));
    }
  }
});

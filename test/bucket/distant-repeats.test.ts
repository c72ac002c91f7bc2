import { createHash } from 'node:crypto';
import { constants, inflateRawSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { deflate } from '../../src/bucket/common/deflate.js';

const noise = (seed, outputLength) => createHash('shake256', { outputLength }).update(seed).digest('base64');

// The third certificate is found late, since the second was a copy and the first is out of reach.
test('a long value that recurs among random tokens survives deflating', () => {
  for (let round = 0; round < 50; round++) {
    const pairAt = (i) => (i % 200 === 0 ? `cert=${noise(`${round}`, 1125)}` : `token=${noise(`${round} ${i}`, 60)}`);
    const text = Buffer.from(Array.from({ length: 450 }, (_, i) => `2026-03-01T10:00:00Z ${pairAt(i)}\n`).join(''));
    expect(inflateRawSync(deflate(text), { finishFlush: constants.Z_SYNC_FLUSH }).equals(text)).toBe(true);
  }
});

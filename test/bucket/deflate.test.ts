import { constants, inflateRawSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { deflate } from '../../src/bucket/common/deflate.js';
import { asText, logLines } from '../support/scratch.js';

function expectRoundTrip(text) {
  const data = deflate(text);
  expect(data.subarray(-4).toString('hex')).toBe('0000ffff');
  expect(inflateRawSync(data, { finishFlush: constants.Z_SYNC_FLUSH }).equals(text)).toBe(true);
  return data.length;
}

test('zlib inflates any mix of noise, runs and repeats', () => {
  const piece = fc.oneof(
    fc.uint8Array({ minLength: 1, maxLength: 300, size: 'max' }),
    fc.tuple(fc.integer({ min: 1, max: 40_000 }), fc.nat(255)).map(([size, byte]) => Buffer.alloc(size, byte)),
    fc.nat(300).map((from) => Buffer.from(asText(logLines('app', from, 1 + (from % 50))))),
  );
  fc.assert(
    fc.property(fc.array(piece, { minLength: 1 }), fc.array(fc.nat(), { maxLength: 30 }), (pieces, again) => {
      expectRoundTrip(Buffer.concat([...pieces, ...again.map((i) => pieces[i % pieces.length])]));
    }),
    { seed: 1, numRuns: 400 },
  );
});

test('a copy reaches back exactly as far as the window does', () => {
  const phrase = Buffer.from('the quick brown fox jumps over');
  for (let distance = 32_760; distance < 32_776; distance++) {
    expectRoundTrip(Buffer.concat([phrase, Buffer.alloc(distance - phrase.length), phrase]));
  }
});

test('counts as uneven as the Fibonacci numbers still get codes that deflate allows', () => {
  const counts = [1, 1];
  while (counts.length < 21) counts.push(counts.at(-1) + counts.at(-2));
  // The bytes between keep any from being part of a copy.
  const [noise] = fc.sample(fc.noBias(fc.uint8Array({ min: 128, minLength: 30_000, maxLength: 30_000 })), { seed: 1 });
  const bytes = counts.flatMap((count, byte) => Array(count).fill(byte));
  expectRoundTrip(Buffer.from(bytes.flatMap((byte, i) => [byte, noise[i]])));
});

test('logs shrink', () => {
  const text = Buffer.from(asText(logLines('app', 0, 5000)));
  expect(expectRoundTrip(text)).toBeLessThan(text.length / 4);
});

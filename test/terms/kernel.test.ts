import fc from 'fast-check';
import { expect, test } from 'vitest';
import xxhash from 'xxhash-wasm';
import { ENTRY_WORDS, EVENTS_END, HASH_HIGH, HASH_LOW, hashKey, Indexer, KEY_AT } from '../../src/terms/kernel.js';
import { keysOfText, keyText } from '../../src/terms/keys.js';

/** Each key, in the kernel's order, with its events and its hash. */
function invert(texts) {
  const offsets = [0];
  for (const text of texts) offsets.push(offsets.at(-1) + text.length + 1);
  const indexer = new Indexer(texts.length);
  indexer.load(
    Buffer.concat(texts.flatMap((text) => [text, Buffer.from('\n')])),
    Uint32Array.from(offsets),
    0,
    texts.length,
  );
  indexer.addLoaded(texts.length, []);
  const { count, entries, memory, events } = indexer.finish();
  return Array.from({ length: count }, (_, i) => {
    const at = entries[i * ENTRY_WORDS + KEY_AT];
    return {
      key: memory.toString('hex', at + 2, at + 2 + memory.readUInt16LE(at)),
      events: [
        ...events.subarray(entries[(i - 1) * ENTRY_WORDS + EVENTS_END] ?? 0, entries[i * ENTRY_WORDS + EVENTS_END]),
      ],
      hash: { low: entries[i * ENTRY_WORDS + HASH_LOW], high: entries[i * ENTRY_WORDS + HASH_HIGH] },
    };
  });
}

function expectAgreement(texts) {
  const expected = new Map();
  for (const [i, text] of texts.entries()) {
    for (const key of keysOfText(text.toString())) {
      const hex = key.toString('hex');
      expected.set(hex, (expected.get(hex) ?? new Set()).add(i));
    }
  }
  expect(invert(texts).map(({ key, events }) => `${key} ${events}`)).toEqual(
    [...expected.keys()].sort().map((key) => `${key} ${[...expected.get(key)]}`),
  );
}

// biome-ignore format: a table
const PIECES = [
  'error', 'ERROR', 'a', 'Z', '0', '7', '255', '256', '010', 'deadBEEF', '.', '.', '.', ' ', ' ', '_', '\n', '@', '[', '`', '{',
  '10.1.2.3', 'é', 'É', '\u0301', '日', 'カ', 'Σ', 'ς', 'İ', '𐐀', '😀', '\\n', '\\u00e9', '\\\\', '\\', '%20', '%C3%A9', '%', '\x1b[31m',
  'x'.repeat(15), 'y'.repeat(16), 'f'.repeat(63), 'Q'.repeat(64), 'é'.repeat(64), 'w'.repeat(127),
];

test('the kernel finds what the tokenizer finds', () => {
  const piece = fc.oneof(
    { weight: 12, arbitrary: fc.constantFrom(...PIECES).map((text) => Buffer.from(text)) },
    fc.string({ unit: 'binary', maxLength: 3 }).map((text) => Buffer.from(text)),
    fc.uint8Array({ maxLength: 3 }),
  );
  const asciiPiece = fc
    .constantFrom(...PIECES.filter((text) => /^[\0-~]*$/.test(text)))
    .map((text) => Buffer.from(text));
  const textOf = (pieces) => fc.array(pieces, { maxLength: 40, size: 'max' }).map((parts) => Buffer.concat(parts));
  fc.assert(fc.property(fc.array(fc.oneof(textOf(piece), textOf(asciiPiece)), { minLength: 1 }), expectAgreement), {
    seed: 1,
    numRuns: 600,
  });
});

test('every pair of ASCII characters is classified alike', () => {
  expectAgreement(Array.from({ length: 128 * 128 }, (_, i) => Buffer.from([0x61, i >> 7, i & 127, 0x62])));
});

test('the table can grow in the middle of an event, many times', () => {
  const words = (from) => Array.from({ length: 20_000 }, (_, i) => `id${(from + i).toString(36)}`).join(' ');
  expectAgreement([words(0), words(10_000), words(5)].map((text) => Buffer.from(text)));
});

test('hashes are XXH64, as the Parquet filter requires', async () => {
  const { h64Raw } = await xxhash();
  const expected = (bytes) => ({ low: Number(h64Raw(bytes) & 0xffffffffn), high: Number(h64Raw(bytes) >> 32n) });
  fc.assert(
    fc.property(
      fc.uint8Array({ maxLength: 200, size: 'max' }),
      (bytes) => void expect(hashKey(bytes)).toEqual(expected(bytes)),
    ),
    { seed: 2 },
  );
  for (const { key, hash } of invert([Buffer.from(PIECES.join(' '))]))
    expect(hash).toEqual(expected(Buffer.from(key, 'hex')));
});

test.each([
  ['Error_code=5', ['error', 'code', '5']],
  ['1.2.3.4.5', ['1', '2', '3', '4', '5', '1.2.3.4', '2.3.4.5']],
  ['1.2.3.256', ['1', '2', '3', '256']],
  ['ΟΔΟΣ οδος', ['οδοσ']],
  ['接続 error', ['接', '続', 'error']],
  ['"a\\nerror"', ['a', 'nerror', 'error']],
  ['\x1b[31mERROR', ['31merror', 'error']],
  ['a%20b', ['a', '20b', 'b']],
])('the terms of %j', (text, terms) => {
  expect([...new Set(keysOfText(text).map((key) => keyText(key)))]).toEqual(terms);
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import xxhash from 'xxhash-wasm';
import { has, noEvents } from '../../src/bucket/event-set.js';
import { Indexer } from '../../src/bucket/v1/indexer.js';
import { LexiconCursor } from '../../src/bucket/v1/lexicon.js';
import { readPostings } from '../../src/bucket/common/reader-kernel.js';
import { EventBatch } from '../../src/event/events.js';
import { decodingsOf } from '../../src/terms/decodings.js';
import { hashKey } from '../../src/terms/kernel.js';
import { FIELD_KEY } from '../../src/terms/key-kinds.js';
import { addressKey, keyText, tokenKey } from '../../src/terms/keys.js';
import { findAddresses, foldCase, tokenize } from '../../src/terms/tokenizer.js';
import { shortOrSoak } from '../support/soak.js';

const STREAM = { sourceId: 'id', source: 'app.log', host: 'web1', sourcetype: 'text' };

/** The keys of an event's text, with repeats: what the kernel must find, stated plainly. */
function keysOfText(text) {
  return [text, ...decodingsOf(text)].flatMap((stage) => [
    ...tokenize(stage).map(({ start, end }) => tokenKey(foldCase(stage.slice(start, end)))),
    ...findAddresses(stage).map(({ octets }) => addressKey(octets)),
  ]);
}

/** Each key of the texts, in the kernel's order, with its events and its hash. */
function invert(texts) {
  const batch = new EventBatch();
  for (const text of texts) batch.add(text, 0, text.length, STREAM);
  const indexer = new Indexer(batch.seal(), 0);
  indexer.addUpTo(texts.length);
  const { blocks, postings, hashes } = indexer.finish();
  const terms = [];
  let i = -2;
  for (const term of new LexiconCursor(blocks, 0).terms(Uint8Array.of(0))) {
    i += 2;
    if (term.key[0] === FIELD_KEY) continue;
    terms.push({
      key: term.key.toString('hex'),
      events: term.count === 1 ? [term.at] : eventsOf(postings, term, texts.length),
      hash: { low: hashes[i], high: hashes[i + 1] },
    });
  }
  return terms;
}

function eventsOf(postings, { at, count }, eventCount) {
  const set = noEvents(eventCount);
  readPostings(postings, 0, [{ at, count }], set);
  const events = [];
  for (const [i, word] of set.entries()) {
    for (let event = i * 32; word !== 0 && event < i * 32 + 32; event++) if (has(set, event)) events.push(event);
  }
  expect(events.length).toBe(count);
  return events;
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
  '#', '#0', '#011', '#012', '#015', '#033[31m', '\\\\n', '{\\"', '\\u0023',
  'v'.repeat(11), 'a1'.repeat(8), 'x'.repeat(15), 'y'.repeat(16), 'f'.repeat(63), 'Q'.repeat(64), 'é'.repeat(64), 'w'.repeat(127),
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

test('terms keep their events as the table of frequent ones fills and starts afresh', () => {
  const words = (from) => Array.from({ length: 9000 }, (_, i) => `id${(from + (i >> 1)).toString(36)}`).join(' ');
  const lines = Array.from(
    { length: 40_000 },
    (_, i) => `id${(i % 977).toString(36)} ${i >> 2} a long${'x'.repeat(i % 40)}`,
  );
  expectAgreement([words(0), words(3000), ...lines, words(5)].map((text) => Buffer.from(text)));
});

test('postings with runs and gaps of any size read back', () => {
  const stretch = fc.tuple(
    fc.oneof(fc.nat(3), fc.nat(3), fc.nat(300), fc.nat(30_000)),
    fc.oneof(fc.constant(1), fc.integer({ min: 1, max: 150 })),
  );
  const [blank, term] = [Buffer.from(' '), Buffer.from('one same')];
  fc.assert(
    fc.property(fc.array(stretch, { minLength: 1, maxLength: 80, size: 'max' }), (stretches) => {
      const texts = stretches.flatMap(([gap, run]) => [...Array(gap).fill(blank), ...Array(run).fill(term)]);
      const events = [...texts.keys()].filter((i) => texts[i] === term).join();
      expect(invert(texts).map((found) => found.events.join())).toEqual([events, events]);
    }),
    { seed: 1, numRuns: shortOrSoak(10, 100) },
  );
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
  ['a#012b#033[1mc', ['a', '012b', '033', '1mc', 'bc']],
  ['#001a', ['001a']],
  [String.raw`{"a":"{\"b\":\"\\njos\\u00e9\"}"}`, ['a', 'b', 'njos', 'u00e9', 'josé']],
  [String.raw`{"a":"C:\\new\\"}`, ['a', 'c', 'new']],
  [String.raw`{"a":"\"C:\\new\\tool\" -x"}`, ['a', 'c', 'new', 'tool', 'x']],
  ['a%20b', ['a', '20b', 'b']],
])('the terms of %j', (text, terms) => {
  expect([...new Set(keysOfText(text).map((key) => keyText(key)))]).toEqual(terms);
});

test('keys that agree for 300,000 bytes are sorted', () => {
  const batch = new EventBatch();
  for (const last of 'bca') batch.add(Buffer.from('x'), 0, 1, { ...STREAM, host: 'h'.repeat(300_000) + last });
  const indexer = new Indexer(batch.seal(), 0);
  indexer.addUpTo(3);
  const events = [];
  for (const term of new LexiconCursor(indexer.finish().blocks, 0).terms(Uint8Array.of(0)))
    if (term.key.length > 300_000) events.push(term.at);
  expect(events).toEqual([2, 0, 1]);
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import xxhash from 'xxhash-wasm';
import { decodingsOf } from '../../src/terms/decodings.js';
import { hashKey } from '../../src/terms/kernel.js';
import { ANY_ID_KEY, FIELD_KEY, TIME_KEY } from '../../src/terms/key-kinds.js';
import { addressKey, isId, keyText, tokenKey } from '../../src/terms/keys.js';
import { markersOfToken } from '../../src/terms/time-terms.js';
import { findAddresses, foldCase, tokenize } from '../../src/terms/tokenizer.js';
import { builtBucket, STREAM } from '../support/built-bucket.js';
import { mutatedEvents } from '../support/log-lines.js';
import { shortOrSoak } from '../support/soak.js';

/** The keys of an event's text, with repeats: what the kernel must find, stated plainly. */
function keysOfText(text) {
  return [text, ...decodingsOf(text)].flatMap((stage) => [
    ...tokenize(stage).map(({ start, end }) => tokenKey(foldCase(stage.slice(start, end)))),
    ...findAddresses(stage).map(({ octets }) => addressKey(octets)),
  ]);
}

const isIdKey = (key) => key.length <= 65 && key[0] > FIELD_KEY && key[0] < 5 && isId(keyText(key));

/** Each key of the events, in hex, with how many events of each block have it. */
function expectedCounts(events, blocks) {
  const counts = new Map();
  for (const [block, { firstEvent, events: count }] of blocks.entries()) {
    for (const { text } of events.slice(firstEvent, firstEvent + count)) {
      for (const hex of new Set(keysOfText(text.toString()).map((key) => key.toString('hex')))) {
        if (!counts.has(hex)) counts.set(hex, {});
        counts.get(hex)[block] = (counts.get(hex)[block] ?? 0) + 1;
      }
    }
  }
  return counts;
}

/** Every term is in the filter. A word has its exact counts, and an id has a slot, unless a timestamp's marker covers it. */
async function expectAgreement(events, sliceBytes) {
  const reader = builtBucket(events, sliceBytes);
  const lexicon = await reader.openLexicon();
  const terms = new Map();
  await lexicon.walk(Uint8Array.of(0), Uint8Array.of(0xff), (term) => terms.set(term.key.toString('hex'), term));
  expect([...terms.keys()]).toEqual([...terms.keys()].sort());
  const placesOf = async (key) =>
    terms.has(key.toString('hex')) ? (await lexicon.placesOf([terms.get(key.toString('hex'))]))[0] : [];

  const expected = expectedCounts(events, await lexicon.slices());
  const [wanted, found, stored] = [{}, {}, []];
  for (const [hex, counts] of expected) {
    const key = Buffer.from(hex, 'hex');
    const markers = markersOfToken(keyText(key));
    const inTimes = (await Promise.all(markers.map(placesOf))).flat().map(({ block }) => block);
    const blocks = Object.keys(counts).filter((block) => !inTimes.includes(Number(block)));
    const places = isIdKey(key) ? await lexicon.placesOfId(keyText(key)) : await placesOf(key);
    const countIn = (block) => places.find((place) => place.block === Number(block))?.count ?? null;
    wanted[hex] = blocks.map((block) => (isIdKey(key) ? true : counts[block]));
    found[hex] = blocks.map((block) =>
      isIdKey(key) ? places.some((place) => place.block === Number(block)) : countIn(block),
    );
    if (blocks.length > 0) stored.push(hashKey(key));
  }
  expect(found).toEqual(wanted);
  expect(await reader.mayContain(stored)).not.toContain(false);
  const isOfText = (hex) => ![FIELD_KEY, TIME_KEY, ANY_ID_KEY].includes(Number.parseInt(hex.slice(0, 2), 16));
  expect(
    [...terms.keys()].filter((hex) => isOfText(hex) && (!expected.has(hex) || isIdKey(Buffer.from(hex, 'hex')))),
  ).toEqual([]);
}

const eventsOf = (texts) => texts.map((text) => ({ text: Buffer.from(text) }));

// biome-ignore format: a table
const PIECES = [
  'error', 'ERROR', 'a', 'Z', '0', '7', '255', '256', '010', 'deadBEEF', '.', '.', '.', ' ', ' ', '_', '\n', '@', '[', '`', '{',
  '10.1.2.3', 'é', 'É', '\u0301', '日', 'カ', 'Σ', 'ς', 'İ', '𐐀', '😀', '\\n', '\\u00e9', '\\\\', '\\', '%20', '%C3%A9', '%', '\x1b[31m',
  '#', '#0', '#011', '#012', '#015', '#033[31m', '\\\\n', '{\\"', '\\u0023',
  'v'.repeat(11), 'a1'.repeat(8), 'x'.repeat(15), 'y'.repeat(16), 'f'.repeat(63), 'Q'.repeat(64), 'é'.repeat(64), 'w'.repeat(127),
];

test('the kernel finds what the tokenizer finds', async () => {
  const piece = fc.oneof(
    { weight: 12, arbitrary: fc.constantFrom(...PIECES).map((text) => Buffer.from(text)) },
    fc.string({ unit: 'binary', maxLength: 3 }).map((text) => Buffer.from(text)),
    fc.uint8Array({ maxLength: 3 }),
  );
  const asciiPiece = fc
    .constantFrom(...PIECES.filter((text) => /^[\0-~]*$/.test(text)))
    .map((text) => Buffer.from(text));
  const textOf = (pieces) => fc.array(pieces, { maxLength: 40, size: 'max' }).map((parts) => Buffer.concat(parts));
  const texts = fc.array(fc.oneof(textOf(piece), textOf(asciiPiece)), { minLength: 1 });
  await fc.assert(
    fc.asyncProperty(texts, (some) => expectAgreement(eventsOf(some))),
    { seed: 1, numRuns: 400 },
  );
});

test('the terms of split events are those of their whole text', async () => {
  for (let seed = 0; seed < shortOrSoak(40, 1500); seed++) {
    const events = mutatedEvents(seed, 120).map((event) => ({
      ...event,
      stream: { ...event.stream, sourceId: 'one' },
    }));
    await expectAgreement(events, 6000);
  }
});

test('every pair of ASCII characters is classified alike', async () => {
  await expectAgreement(eventsOf(Array.from({ length: 128 * 128 }, (_, i) => [0x61, i >> 7, i & 127, 0x62])));
});

test('terms keep their counts as their table grows', async () => {
  const words = (from) => Array.from({ length: 9000 }, (_, i) => `id${(from + (i >> 1)).toString(36)}`).join(' ');
  const lines = Array.from(
    { length: 9000 },
    (_, i) => `id${(i % 977).toString(36)} ${i >> 2} a long${'x'.repeat(i % 40)}`,
  );
  await expectAgreement(eventsOf([words(0), words(3000), ...lines, words(5)]), 100_000);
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

test('keys that agree for 300,000 bytes are sorted', async () => {
  const events = [...'bca'].map((last) => ({
    text: Buffer.from('x'),
    stream: { ...STREAM, host: 'h'.repeat(300_000) + last },
  }));
  const lexicon = await builtBucket(events).openLexicon();
  const ends = [];
  await lexicon.walk(
    Uint8Array.of(0),
    Uint8Array.of(0xff),
    ({ key }) => key.length > 300_000 && ends.push(key.toString().at(-1)),
  );
  expect(ends).toEqual([...'abc']);
});

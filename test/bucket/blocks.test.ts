import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { byArrival } from '../../src/bucket/bucket.js';
import { addEvent, noEvents } from '../../src/bucket/event-set.js';
import { builtBucket, builtBuckets, STREAM } from '../support/built-bucket.js';
import { mutatedEvents, seeded } from '../support/log-lines.js';
import { shortOrSoak } from '../support/soak.js';

const textAt = ({ text, offsets }, i) => Buffer.from(text.subarray(offsets[i], offsets[i + 1])).toString('latin1');

/** Every byte, number and stream comes back, and each source's events are still in order. */
async function expectRoundTrip(events, sliceBytes) {
  const readers = builtBuckets(events, sliceBytes);
  const found = [];
  const lastOfSource = new Map();
  for (const reader of readers) {
    for await (const slice of reader.allSlicesCounted()) {
      for (let i = 0; i < slice.count; i++) {
        const stream = slice.streams[slice.streamNumbers[i]];
        const sequence = slice.sequences[i];
        if (sequence < lastOfSource.get(stream.sourceId)) throw new Error(`Event ${sequence} is out of order.`);
        lastOfSource.set(stream.sourceId, sequence);
        found[sequence] =
          `${textAt(slice, i)} ${slice.times[i]} ${slice.zones[i]} ${slice.lines[i]} ${slice.writers[i]} ${stream.host}`;
      }
    }
  }
  const wanted = events.map(
    ({ text, time = 0, zone = 0, line, writer = 1, stream = STREAM }, i) =>
      `${text.toString('latin1')}\n ${time} ${zone} ${line ?? i + 1} ${writer} ${stream.host}`,
  );
  const wrong = wanted.findIndex((one, i) => one !== found[i]);
  expect(found[wrong]).toBe(wanted[wrong]);
  expect(found).toHaveLength(events.length);
  return readers;
}

const eventsOf = (count, text) => Array.from({ length: count }, (_, i) => ({ text: Buffer.from(text(i)) }));
const digest = (i, encoding = 'hex') => createHash('sha1').update(`${i}`).digest(encoding);
const bytesPerEvent = ([{ bucket }]) => bucket.journalBytes / bucket.events;

test('mutated events of every grammar come back byte for byte', async () => {
  for (let seed = 0; seed < shortOrSoak(150, 10_000); seed++)
    await expectRoundTrip(mutatedEvents(seed, 150, [0, 0.02, 0.5][seed % 3]), [undefined, 3000][seed % 2]);
});

test('any bytes come back', async () => {
  const texts = fc.array(fc.uint8Array({ maxLength: 60 }), { minLength: 1, maxLength: 40, size: 'max' });
  const property = fc.asyncProperty(
    texts,
    async (some) => void (await expectRoundTrip(some.map((text) => ({ text: Buffer.from(text) })))),
  );
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test('any times, lines and writers come back', async () => {
  const number = fc.oneof(
    fc.maxSafeInteger(),
    fc.integer(),
    fc.nat(70),
    fc.constantFrom(0.5, 2.5e17, -(2 ** 53), 2 ** 53, 1e6),
  );
  const events = fc.array(fc.record({ time: number, line: fc.maxSafeNat(), writer: number }), {
    minLength: 1,
    maxLength: 30,
  });
  const property = fc.asyncProperty(events, async (some) => {
    await expectRoundTrip(some.map((event) => ({ ...event, text: Buffer.from('1970-01-01T00:00:00Z x') })));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([
  ['integers', (i) => `${(i * 7919) % 1000}`, ['007', '-0', '+1', '1e3', '1234567890123456', '', '1.0', '-'], 1.4],
  [
    'negative and large integers',
    (i) => `${(i % 2 ? -1 : 1) * i ** 4}`,
    ['-999999999999999', '99999999999999999999'],
    6,
  ],
  [
    'decimals',
    (i) => ((((i * 7919) % 1000) - 500) / 100).toFixed(2),
    ['-0.00', '1.5', '.50', '1.', '01.50', '1.5.0'],
    1.4,
  ],
  [
    'addresses',
    (i) => `10.${i % 7}.${(i * 13) % 256}.${(i * 7) % 256}`,
    ['10.0.0.256', '10.00.0.1', '10.0.0', '1.2.3.4.5'],
    3,
  ],
  [
    'hex ids',
    (i) => `req-${digest(i).slice(0, 15)}`,
    ['req-ABCDEF012345678', 'req-12345678901234g', 'req-1', 'req-\xff2345678901234'],
    8.2,
  ],
  ['capital hex ids', (i) => digest(i).toUpperCase(), [digest(1)], 20.2],
])('%s are stored as such, and any other spelling as text', async (_, value, others, mostBytes) => {
  const lines = eventsOf(1000, (i) => `a=1 v=${value(i)}`);
  expect(bytesPerEvent(await expectRoundTrip(lines))).toBeLessThan(mostBytes + 0.3);
  for (const other of others) await expectRoundTrip(lines.with(500, { text: Buffer.from(`a=1 v=${other}`, 'latin1') }));
});

test('a timestamp that shows its event’s time takes no space, on every day from 1970 to 2100', async () => {
  const events = Array.from({ length: 47_500 }, (_, day) => {
    const time = day * 86_401_001_000;
    return { text: Buffer.from(`${new Date(time / 1000).toISOString()} tick`), time };
  });
  expect(bytesPerEvent(await expectRoundTrip(events))).toBeLessThan(0.3);
});

test('a block copes with too many skeletons, columns, holes and rows, and with long literals', async () => {
  await expectRoundTrip(eventsOf(6000, (i) => `{"a":1${' '.repeat(i % 80)},"b":2${' '.repeat(i / 80)}}`));
  await expectRoundTrip(eventsOf(3000, (i) => `{"key${i}":${i}}`));
  await expectRoundTrip(eventsOf(3, (i) => `{${Array.from({ length: 1023 + i }, (_, key) => `"k${key}":1`)}}`));
  await expectRoundTrip(
    eventsOf(3, (i) => `{"${'k'.repeat(65_510 + i * 15)}":${'['.repeat(31 + i)}${']'.repeat(31 + i)}}`),
  );
  const [{ bucket }] = await expectRoundTrip(eventsOf(140_000, (i) => `${i % 10}`));
  expect(bucket.slices).toBe(3);
});

test('text that is all distinct words makes several buckets', async () => {
  const line = (i) => Array.from({ length: 100 }, (_, word) => `w${(i * 100 + word).toString(36)}z`).join(' ');
  expect((await expectRoundTrip(eventsOf(12_000, line))).length).toBeGreaterThan(1);
});

test('a source that fills several buckets is in order when they are sorted by arrival', async () => {
  const line = (i) => Array.from({ length: 100 }, (_, word) => `w${(i * 100 + word).toString(36)}z`).join(' ');
  const events = eventsOf(24_000, line).map((event, i) => ({
    ...event,
    stream: { ...STREAM, sourceId: `${i === 1}` },
  }));
  const readers = builtBuckets(events).sort((a, b) => byArrival(a.bucket, b.bucket));
  const lines = [];
  for (const reader of readers)
    for await (const slice of reader.allSlicesCounted()) if (slice.lines[0] !== 2) lines.push(slice.lines[0]);
  expect(readers.length).toBeGreaterThan(3);
  expect(lines).toEqual(lines.toSorted((a, b) => a - b));
});

test('interleaved sources get blocks of their own, unless they are small', async () => {
  const streams = ['a', 'b', 'c', 'd'].map((sourceId) => ({ ...STREAM, sourceId }));
  const events = eventsOf(4000, (i) => `line ${digest(i)}`).map((event, i) => ({
    ...event,
    stream: streams[i < 20 ? 2 + (i % 2) : i % 2],
  }));
  const [reader] = await expectRoundTrip(events, 50_000);
  const sources = [];
  for await (const { streams } of reader.allSlicesCounted())
    sources.push(streams.map(({ sourceId }) => sourceId).join(''));
  expect(sources).toEqual(['cd', 'a', 'a', 'b', 'b']);
});

test('some rows can be rebuilt alone, from only the pages that they need', async () => {
  const events = eventsOf(
    9000,
    (i) => `{"n":${i},"text":"${digest(i, 'base64')} ${digest(-i, 'base64')}"${i % 3 ? '' : ',"more":"a\\nb"'}}`,
  );
  const reader = builtBucket(events);
  const [info] = await (await reader.openLexicon()).slices();
  const { below } = seeded(1);
  for (const count of [1, 1, 30]) {
    const wanted = new Set(Array.from({ length: count }, () => below(events.length)));
    const rows = noEvents(events.length);
    for (const row of wanted) addEvent(rows, row);
    const block = await reader.openBlock(info);
    const slice = await block.events(rows);
    expect(events.map((_, i) => textAt(slice, i))).toEqual(
      events.map(({ text }, i) => (wanted.has(i) ? `${text}\n` : '')),
    );
    if (count === 1) expect(block.inflatedBytes).toBeLessThan(70_000);
    block.close();
  }
});

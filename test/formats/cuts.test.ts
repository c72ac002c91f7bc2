import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { memoryStore } from '../support/memory-store.js';
import { collect, scratch } from '../support/scratch.js';
import { shortOrSoak } from '../support/soak.js';

const [SHORT_CUTS, LONG_CUTS] = shortOrSoak([6, 1], [50, 12]);
const WRITTEN = new Date('2026-03-15T12:00:00Z');
const cases = join(import.meta.dirname, '../cases');
const samples = readdirSync(cases, { recursive: true }).filter(
  (path) => path.includes('/input/') && statSync(join(cases, path)).isFile() && statSync(join(cases, path)).size > 0,
);

/** The events of a file that grew to each of these sizes in turn, with a run of ingest after each. */
async function eventsAfter(path, bytes, sizes) {
  const store = memoryStore();
  for (const size of [...sizes, bytes.length]) {
    writeFileSync(path, bytes.subarray(0, size));
    utimesSync(path, WRITTEN, WRITTEN);
    await store.ingest(path, { tz: 'America/New_York', tuning: { bucketBytes: 3000 } });
  }
  const events = await collect(store.search('*'));
  return events.map((event) => JSON.stringify(event)).sort();
}

/** Long enough for the format to be settled, so that a restart resumes from a checkpoint and not from the start. */
function lengthened(bytes) {
  const isMarked = bytes[0] >= 0xef;
  const body = isMarked ? bytes.subarray(bytes[0] === 0xef ? 3 : 2) : bytes;
  return Buffer.concat([bytes, ...Array(Math.min(Math.ceil(40_000 / bytes.length), 150)).fill(body)]);
}

test.each(samples)('%s gives the same events wherever it is cut and resumed', async (sample) => {
  const path = join(scratch(), basename(sample));
  const original = readFileSync(join(cases, sample));
  // An archive or a picture that is caught in its first few bytes passes for text.
  const isBinary = /\.(?:gz|tar|tgz|png)$/.test(sample);
  const min = isBinary ? Math.min(original.length, 256) : 0;
  // A repeated banner makes a file of two formats, and which one wins depends on the sample.
  const isRepeated = !isBinary && !sample.startsWith('title-banner');
  for (const bytes of isRepeated ? [original, lengthened(original)] : [original]) {
    const whole = await eventsAfter(path, bytes, []);
    const cuts = fc
      .array(fc.noBias(fc.integer({ min, max: bytes.length })), { minLength: 1, maxLength: 4 })
      .map((sizes) => sizes.sort((a, b) => a - b));
    await fc.assert(
      fc.asyncProperty(cuts, async (sizes) => {
        expect(await eventsAfter(path, bytes, sizes)).toEqual(whole);
      }),
      { seed: Number(process.env.SEED ?? 1), numRuns: bytes === original ? SHORT_CUTS : LONG_CUTS, endOnFailure: true },
    );
  }
});

test('a banner does not keep the time of a timestamp that was half written', async () => {
  const path = join(scratch(), 'app.log');
  const bytes = Buffer.from('Ledger server\n2026-03-14 09:26:50 INFO started\n');
  expect(await eventsAfter(path, bytes, [bytes.indexOf(':') + 3])).toEqual(await eventsAfter(path, bytes, []));
});

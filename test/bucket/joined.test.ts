import { expect, test } from 'vitest';
import { BucketBuilder } from '../../src/bucket/builder.js';
import { FolderReader } from '../../src/bucket/files.js';
import { copyPart } from '../../src/bucket/joiner.js';
import { openBucket } from '../../src/bucket/layouts.js';
import { decodingsOf } from '../../src/terms/decodings.js';
import { hashKey } from '../../src/terms/kernel.js';
import { isId, tokenKey } from '../../src/terms/keys.js';
import { tokenize } from '../../src/terms/tokenizer.js';
import { builtBucket } from '../support/built-bucket.js';
import { mutatedEvents, seeded } from '../support/log-lines.js';
import { MemoryDisk } from '../support/memory-disk.js';
import { shortOrSoak } from '../support/soak.js';

const FIRST_SEED = Number(process.env.SEED ?? 0);

async function joined(readers) {
  const files = new MemoryDisk();
  const job = { id: 'joined', folder: '/joined', parts: [] };
  files.makeFolder(job.folder);
  for (const reader of readers) job.parts.push(await copyPart(files, job, reader));
  return openBucket(new FolderReader(files, job.folder), await new BucketBuilder(files).join(job));
}

/** Ids in each place that can hold one: keys, typed columns, text, and behind escapes. */
function eventsWithIds(seed, count) {
  const { below, pick } = seeded(seed);
  const hex = (digits) => `1${Array.from({ length: digits - 1 }, () => below(16).toString(16)).join('')}`;
  const lines = [
    () =>
      `{"k${below(2)}":1,"${1000 + below(3)}":"${hex(16)}","n":${below(1e6)},"price":${below(1e5)}.${1000 + below(99)}}`,
    () => `GET /a%2F${hex(8)}%20${hex(5)} é${hex(6)} é ${hex(40).toUpperCase()} \\n${hex(7)}`,
    () => `trace=${hex(32)} long=${hex(128 + below(2))} ${'w'.repeat(pick([3, 20, 140]))}${below(9)}=x\n\tat ${hex(4)}`,
  ];
  return Array.from({ length: count }, () => ({ text: Buffer.from(pick(lines)()) }));
}

function idsIn(events) {
  const texts = events.flatMap(({ text }) => [text.toString(), ...decodingsOf(text.toString())]);
  const tokens = texts.flatMap((text) => tokenize(text).map(({ start, end }) => text.slice(start, end).toLowerCase()));
  return [...new Set(tokens.filter(isId))];
}

/** Each key's count and places, with blocks numbered through all the buckets. */
async function termsOf(readers) {
  const terms = new Map();
  let firstBlock = 0;
  for (const reader of readers) {
    const lexicon = await reader.openLexicon();
    const found = [];
    await lexicon.walk(Uint8Array.of(0), Uint8Array.of(0xff), (term) => found.push([term.key.toString('hex'), term]));
    const places = await lexicon.placesOf(found.map(([, term]) => term));
    for (const [i, [key, { count }]] of found.entries()) {
      const known = terms.get(key) ?? { count: 0, places: [] };
      const moved = places[i].map((place) => ({ ...place, block: place.block + firstBlock }));
      terms.set(key, { count: known.count + count, places: [...known.places, ...moved] });
    }
    firstBlock += reader.bucket.slices;
  }
  return terms;
}

test('a joined bucket has the terms, places and ids of its parts', async () => {
  for (let seed = FIRST_SEED; seed < FIRST_SEED + shortOrSoak(25, 2000); seed++) {
    const { below, pick } = seeded(seed);
    const batches = Array.from({ length: 2 + below(5) }, (_, i) =>
      pick([mutatedEvents, eventsWithIds])(seed * 8 + i, pick([1, 30, 200])),
    );
    const parts = batches.map((events) => builtBucket(events, pick([1500, 50_000])));
    const whole = await joined(parts);
    const [terms, wanted] = [await termsOf([whole]), await termsOf(parts)];
    expect(JSON.stringify([...terms]), `seed ${seed}`).toBe(
      JSON.stringify([...wanted].sort(([a], [b]) => (a < b ? -1 : 1))),
    );
    const keys = [...terms.keys()].map((key) => Buffer.from(key, 'hex'));
    const lexicon = await whole.openLexicon();
    expect(await lexicon.findAll(keys)).not.toContain(undefined);
    expect(await whole.mayContain(keys.map((key) => hashKey(key)))).not.toContain(false);

    let firstBlock = 0;
    for (const [i, part] of parts.entries()) {
      const own = await part.openLexicon();
      const written = batches[i].map(({ text }) => text.toString().toLowerCase()).join('\n');
      for (const id of idsIn(batches[i])) {
        const hash = hashKey(tokenKey(id));
        // The digits of a timestamp are in no filter.
        if (!(await part.mayContain([hash]))[0]) continue;
        const places = await lexicon.placesOfId(id);
        if (!written.includes(id) && !places.some(({ isHidden }) => isHidden))
          expect.fail(`${id} is lost, seed ${seed}`);
        for (const { block, units } of await own.placesOfId(id)) {
          const columns = await part.openBlock((await own.slices())[block]);
          const holders = [];
          for (const unit of units) if ((await columns.find({ text: id }, [unit])).some(Boolean)) holders.push(unit);
          columns.close();
          const place = places.find((other) => other.block === firstBlock + block);
          if (holders.some((unit) => !place?.units.includes(unit))) expect.fail(`${id} lost a unit, seed ${seed}`);
        }
      }
      firstBlock += part.bucket.slices;
    }
  }
});

test('its filter has each id once, and the false-positive rate of any other', async () => {
  const batches = [1, 2, 3, 1].map((seed) => eventsWithIds(seed, 2000));
  const whole = await joined(batches.map((events) => builtBucket(events, 50_000)));
  const built = builtBucket(batches.flat(), 50_000).bucket.lexicon;
  expect(whole.bucket.lexicon).toMatchObject({ terms: built.terms, filterBytes: built.filterBytes });
  expect(await whole.mayContain(idsIn(batches.flat()).map((id) => hashKey(tokenKey(id))))).not.toContain(false);
  const absent = await whole.mayContain(Array.from({ length: 50_000 }, (_, i) => hashKey(Buffer.from(`absent${i}`))));
  expect(absent.filter(Boolean).length).toBeLessThan(80);
});

test('more ids than one pass counts are each counted once', async () => {
  const line = (n) => Array.from({ length: 100 }, (_, i) => 1e6 + n * 100 + i).join(' ');
  const batch = (first) => Array.from({ length: 4000 }, (_, n) => ({ text: Buffer.from(line(first + n)) }));
  const parts = [0, 1000, 2000].map((first) => builtBucket(batch(first)));
  const others = parts[0].bucket.lexicon.terms - 400_000;
  expect((await joined(parts)).bucket.lexicon.terms).toBe(600_000 + others);
});

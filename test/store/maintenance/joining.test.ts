import { expect, test } from 'vitest';
import { deleteEvents } from '../../../src/admin/delete.js';
import { freeze, maintain } from '../../../src/admin/maintenance.js';
import { Selection } from '../../../src/admin/selection.js';
import { thaw } from '../../../src/admin/thaw.js';
import { PieceCutter } from '../../../src/bucket/parts.js';
import { pruneBucket } from '../../../src/search/prune/prune-bucket.js';
import { SearchRun } from '../../../src/search/search-run.js';
import { CatalogWriter } from '../../../src/store/catalog/catalog-writer.js';
import { readSnapshot, withBucket } from '../../../src/store/catalog/snapshot.js';
import { eventsAtLines } from '../../../src/store/read/source-events.js';
import { fsck } from '../../../src/store/repair/fsck.js';
import { joinSmallBuckets } from '../../support/joins.js';
import { journalText } from '../../support/journal-text.js';
import { mutatedEvents, seeded } from '../../support/log-lines.js';
import { storeOf } from '../../support/memory-store.js';
import { collect } from '../../support/scratch.js';
import { shortOrSoak } from '../../support/soak.js';

const FIRST_SEED = Number(process.env.SEED ?? 0);
const strictly = {
  onFailure(error) {
    throw error;
  },
};

const bucketsIn = ({ folder }) => readSnapshot(folder).map(({ bucket }) => bucket);
const shapeOf = (store) => bucketsIn(store).map(({ state, parts }) => `${state} ${parts?.length ?? 1}`);
const put = ({ files }, path, bytes) => files.open(path, 'create').write(0, Buffer.from(bytes));
const found = async (store, query = '*') =>
  (await collect(store.search(query, { oldestFirst: true, isDirect: true }))).map(({ _raw }) => _raw);

async function findings({ folder }, repair = false) {
  const all = [];
  await fsck(folder, { repair, onFinding: (finding) => all.push(finding) });
  return all;
}

function flipByte({ files }, path, share = 0.5) {
  const { bytes } = files.find(path);
  bytes[Math.floor(bytes.length * share)] ^= 0xff;
}

test('a joined bucket answers as its parts did, and as a scan does', async () => {
  let [joins, hits] = [0, 0];
  const runs = shortOrSoak(8, 500);
  for (let seed = FIRST_SEED; seed < FIRST_SEED + runs; seed++) {
    const { below, pick } = seeded(seed);
    const events = mutatedEvents(seed, 240, 0.3);
    const store = await storeOf(
      events.map(({ text, time, zone, stream }) => ({ text, micros: time, zone, ...stream })),
      { perBucket: pick([15, 40]), bucketBytes: 1e6, sliceBytes: pick([1500, 50_000]) },
    );
    const word = () =>
      pick(
        pick(events)
          .text.toString()
          .match(/[\p{L}\p{N}]+/gu) ?? ['x'],
      );
    const clauses = [
      word,
      word,
      () => `${word().slice(0, 6)}*`,
      () => `*${word().slice(1, 4)}*`,
      () => `${word()} NOT ${word()}`,
      () => pick(['*', 'level>=warn', 'user=bob', 'src=10.1.*', 'host=web*', 'source=s1.log', 'level::error']),
      () => `earliest=${Math.floor(pick(events).time / 1e6)}`,
    ];
    const commands = ['', '', '| head 5', '| stats count', '| stats count first(user) by host', '| top status'];
    const queries = Array.from({ length: 25 }, () => [`${pick(clauses)()} ${pick(commands)}`, below(2) === 0]);
    const answers = async (scan) => {
      const all = [];
      for (const [query, oldestFirst] of queries)
        all.push([query, await collect(store.search(query, { scan, oldestFirst })).catch(({ code }) => code)]);
      return all;
    };
    const before = await answers(false);
    joinSmallBuckets(1, Math.ceil(bucketsIn(store).reduce((sum, { rawBytes }) => sum + rawBytes, 0) * pick([0.4, 1])));
    await maintain(store.folder, strictly);
    expect(await answers(false), `seed ${seed}`).toEqual(before);
    expect(await answers(true), `seed ${seed}`).toEqual(before);
    expect(await findings(store)).toEqual([]);
    joins += bucketsIn(store).filter(({ parts }) => parts).length;
    hits += before.filter(([, rows]) => Array.isArray(rows) && rows.length > 0).length;
  }
  expect(joins).toBeGreaterThanOrEqual(runs);
  expect(hits).toBeGreaterThan(18 * runs);
});

const LINES = Array.from({ length: 120 }, (_, i) => `event n=${1000 + i} ${['red', 'tan', 'sky'][i % 3]}`);

/** Four full buckets of two sources, which the next maintenance joins. */
function fourBuckets() {
  joinSmallBuckets(250, 2100);
  const events = LINES.map((text, i) => ({ text, sourceId: `s${i % 2}` }));
  return storeOf(events, { perBucket: 30, sliceBytes: 150 });
}

async function oneJoined() {
  const store = await fourBuckets();
  await maintain(store.folder, strictly);
  expect(shapeOf(store)).toEqual(['warm 4']);
  return store;
}

test("a joined bucket has the files of any other, and keeps each source's lines in order", async () => {
  const store = await oneJoined();
  const buckets = readSnapshot(store.folder);
  expect(store.files.list(buckets[0].folder).sort()).toEqual(['bloom', 'journal', 'tsidx']);
  const near = await eventsAtLines(store.files, buckets, { sourceId: 's1', firstLine: 57, lastLine: 64 });
  expect(near.map(({ slice, i }) => slice.lines[i])).toEqual([58, 60, 62, 64]);
});

test('a deletion gives the parts back, as they arrived, and they are joined again', async () => {
  const store = await fourBuckets();
  const arrivals = bucketsIn(store).map(({ arrived }) => arrived);
  await maintain(store.folder, strictly);
  await deleteEvents(store.folder, await Selection.of({ store: store.folder }, { query: 'n=1040' }));
  expect(bucketsIn(store).map(({ arrived }) => arrived)).toEqual(arrivals);
  await maintain(store.folder, strictly);
  expect(shapeOf(store)).toEqual(['warm 4']);
  expect(await found(store)).toEqual(LINES.toSpliced(40, 1));
});

test('a tombstone holds through a join, and is then dropped', async () => {
  const store = await fourBuckets();
  const catalog = new CatalogWriter(store.folder.index('main'));
  await catalog.commit({ supersede: [[bucketsIn(store)[0].minWriter, 7]] });
  await maintain(store.folder, strictly);
  expect(await found(store)).toEqual(LINES.toSpliced(7, 1));
  expect(catalog.refresh().tombstones).toEqual([]);
});

test('it goes cold and freezes as one bucket, and thaws as its parts', async () => {
  const store = await oneJoined();
  put(store, '/store/logidx.toml', '[index.main]\ncold_after = "1d"');
  await maintain(store.folder, strictly);
  expect(shapeOf(store)).toEqual(['cold 4']);
  await freeze(store.folder, Number.POSITIVE_INFINITY, undefined, strictly);
  expect(shapeOf(store)).toEqual(['frozen 4']);
  expect(journalText(store.files.find(`/store/${bucketsIn(store)[0].home}`).bytes)).toBe(`${LINES.join('\n')}\n`);
  expect(await findings(store)).toEqual([]);
  await thaw(store.folder, { query: '1077' }, strictly);
  expect(shapeOf(store)).toEqual(Array(4).fill('warm 1'));
  expect(await found(store)).toEqual(LINES);
});

test.each(['journal', 'tsidx'])('a part with a damaged %s is not joined until it is repaired', async (name) => {
  const store = await fourBuckets();
  flipByte(store, `${readSnapshot(store.folder)[2].folder}/${name}`);
  await expect(maintain(store.folder, strictly)).rejects.toMatchObject({ code: 'BUCKET_DAMAGED' });
  expect(shapeOf(store)).toHaveLength(4);
  expect(store.files.list('/store/indexes/main/staging/upkeep')).toEqual([]);
  await findings(store, true);
  await maintain(store.folder, strictly);
  expect(shapeOf(store)).toEqual(['warm 4']);
});

test.each(['tsidx', 'bloom'])('with a damaged %s, it answers rightly and is repaired', async (name) => {
  const store = await oneJoined();
  flipByte(store, `${readSnapshot(store.folder)[0].folder}/${name}`);
  expect(await found(store, '1077')).toEqual([LINES[77]]);
  expect(await findings(store, true)).toMatchObject([{ isRepaired: true }]);
  expect(await findings(store)).toEqual([]);
  expect(await found(store)).toEqual(LINES);
});

test('damage to its journal costs one block, and stops a rewrite with nothing changed', async () => {
  const store = await oneJoined();
  const selection = await Selection.of({ store: store.folder }, { query: 'n=1001' });
  flipByte(store, `${readSnapshot(store.folder)[0].folder}/journal`, 0.9);
  await expect(freeze(store.folder, Number.POSITIVE_INFINITY, undefined, strictly)).rejects.toThrow('damaged');
  expect((await deleteEvents(store.folder, selection)).failures).toHaveLength(1);
  expect(shapeOf(store)).toEqual(['warm 4']);
  const [{ outcome }] = await findings(store, true);
  const left = await found(store);
  expect(outcome).toContain(`Saved ${left.length} events, and lost ${120 - left.length} events`);
  expect(left.length).toBeGreaterThanOrEqual(111);
});

test('it survives the loss of both catalogs', async () => {
  const store = await oneJoined();
  for (const name of ['catalog', 'catalog.spare']) put(store, `/store/indexes/main/${name}`, 'lost');
  await findings(store, true);
  expect(await findings(store)).toEqual([]);
  expect(await found(store)).toEqual(LINES);
});

test.each([
  ['text', { count: 100, rawBytes: 2 ** 21 }, 6],
  ['events', { count: 65_536, rawBytes: 1e5 }, 15],
])('a bucket whose parts are not known is cut by its %s', (_, slice, cuts) => {
  const cutter = new PieceCutter(undefined);
  expect(Array.from({ length: 128 }).filter(() => cutter.cutsBefore(slice))).toHaveLength(cuts);
});

test('a search for new events skips the parts that it has seen, whoever wrote them', async () => {
  const store = await oneJoined();
  const [stored] = readSnapshot(store.folder);
  const unseenAfter = async (arrived, change = {}) => {
    const seen = { sequences: new Map(), indexedFrom: 0, arrived };
    const range = { earliest: 0, latest: Number.POSITIVE_INFINITY };
    const { slices = [] } = await withBucket(store.files, stored, (reader) =>
      pruneBucket(reader, { ...stored, bucket: { ...stored.bucket, ...change }, seen }, { range }),
    );
    return slices.reduce((sum, { events }) => sum + events, 0);
  };
  const arrivals = stored.bucket.parts.map(([, arrived]) => arrived);
  expect(await Promise.all([-1, ...arrivals].map((arrived) => unseenAfter(arrived)))).toEqual([120, 90, 60, 30, 0]);
  // Another catalog's numbers say nothing of the parts.
  expect(await unseenAfter(arrivals[2], { isAttached: true })).toBe(120);
  expect(await unseenAfter(arrivals[2], { arrived: 99 })).toBe(120);
});

test('a cursor gives each event once, although full buckets of several writers are joined to a new one', async () => {
  const add = (from, to, files) =>
    storeOf(LINES.map((text, seconds) => ({ text, seconds })).slice(from, to), { perBucket: 30, files });
  const store = await add(0, 30);
  const fill = () =>
    new CatalogWriter(store.folder.index('main')).commit({
      put: bucketsIn(store).map((bucket) => ({ ...bucket, rawBytes: 2 ** 24, maxWriter: bucket.minWriter + 1 })),
    });
  let arrivals = { since: 0 };
  const news = async () => {
    const run = new SearchRun({ store: store.folder }, { query: '*', oldestFirst: true, arrivals });
    const rows = (await collect(run)).flatMap((frame) => frame.rows ?? []);
    arrivals = run.arrivals;
    return rows.map((row) => row.get('_raw'));
  };
  await fill();
  for (const from of [30, 60]) await add(from, from + 30, store.files).then(fill);
  expect(await news()).toEqual(LINES.slice(0, 90));
  await add(90, 120, store.files);
  await fill();
  joinSmallBuckets(2 ** 24, 5 * 2 ** 24);
  await maintain(store.folder, strictly);
  expect(shapeOf(store)).toEqual(['warm 4']);
  expect(await news()).toEqual(LINES.slice(90));
});

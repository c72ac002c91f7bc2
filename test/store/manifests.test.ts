import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { freeze, maintain } from '../../src/admin/maintenance.js';
import { BLOCK_BYTES, blockMayContain, blockOf, filterOf } from '../../src/bloom/split-block.js';
import { SearchRun } from '../../src/search/search-run.js';
import { CatalogReader } from '../../src/store/catalog/catalog-reader.js';
import { CatalogWriter } from '../../src/store/catalog/catalog-writer.js';
import { isBucket, isManifest } from '../../src/store/catalog/entry.js';
import { withMaintenanceLock } from '../../src/store/maintenance/lock.js';
import { summaryOf } from '../../src/store/maintenance/seal.js';
import { planSeals } from '../../src/store/maintenance/seal-plan.js';
import { encodeFile, FilterStripes, fileCountOf, layoutFor } from '../../src/store/manifests/filter-stripes.js';
import { fsck } from '../../src/store/repair/fsck.js';
import { logidx } from '../support/cli.js';
import { memoryStore, storeOf } from '../support/memory-store.js';
import { asText, collect, scratch } from '../support/scratch.js';

const BUCKETS = 90;
const START = 1_700_000_000;
const COLOURS = ['red', 'green', 'blue'];
const EVENTS = Array.from({ length: BUCKETS * 3 }, (_, i) => ({
  text: `${COLOURS[(i >> 4) % 3]} user=u${i % 50} only${i}`,
  seconds: START + i,
}));

beforeEach(() => void vi.stubEnv('LOGIDX_TEST_MANIFEST_ENTRIES', '6'));
afterEach(() => void vi.unstubAllEnvs());

const flatStore = () => storeOf(EVENTS, { perBucket: 3 });
const headOf = ({ folder }) => new CatalogReader(folder.index('main')).refresh().entries;
const copyOf = ({ files }) => memoryStore(files.afterPowerCut(() => true));

async function sealed(store) {
  await withMaintenanceLock(store.folder, (compactorOf) => compactorOf('main'));
  return store;
}

async function answer(store, query, options?) {
  const search = store.search(query, options);
  const rows = await collect(search);
  const { buckets, slices, events } = search.stats;
  return { rows, buckets, slices, events, warnings: search.warnings };
}

/** The files in manifests and buckets that `work` opens. */
async function opened({ files }, work) {
  const open = vi.spyOn(files, 'open');
  await work();
  const paths = open.mock.calls.map(([path]) => String(path)).filter((path) => path.includes('/buckets/'));
  open.mockRestore();
  return paths.map((path) => path.split('/').at(-1)).sort();
}

test('sealing changes no answer, and no count of the funnel', async () => {
  const flat = await flatStore();
  const store = await sealed(copyOf(flat));
  expect(headOf(store).map(({ level = 0 }) => level)).toEqual(expect.arrayContaining([0, 1, 2]));
  expect(headOf(store).length).toBeLessThan(15);
  const word = fc.constantFrom(...COLOURS, 'only7', 'only200', 'user=u7', 'absent', 'only1*', '"red user"', 'NOT red');
  const clause = fc.oneof(
    word,
    fc.tuple(word, fc.constantFrom(' ', ' OR '), word).map((parts) => parts.join('')),
  );
  const time = fc.option(fc.integer({ min: START - 5, max: START + 280 }), { nil: undefined, freq: 2 });
  const tail = fc.constantFrom('', ' | stats count', ' | timechart span=1m count', ' | stats count BY user');
  const property = fc.asyncProperty(clause, time, time, tail, fc.boolean(), async (text, a, b, rest, oldestFirst) => {
    const [earliest, latest] = a > b ? [b, a] : [a, b];
    const range = `${earliest ? ` earliest=${earliest}` : ''} latest=${latest ?? START + 300}`;
    const query = `(${text})${range}${rest}`;
    expect(await answer(store, query, { oldestFirst })).toEqual(await answer(flat, query, { oldestFirst }));
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
  for (const query of ['* | stats count', '* | head 5', '| dbinspect', '| metadata type=hosts'])
    expect((await answer(store, query)).rows).toEqual((await answer(flat, query)).rows);
});

test('a search, a writer and maintenance read only the manifests that they need', async () => {
  const store = await sealed(await flatStore());
  const ofManifests = async (work) => (await opened(store, work)).filter((name) => /^(entries|filters)/.test(name));
  const searching = (query) => () => collect(store.search(query));
  expect(await ofManifests(searching('* | stats count'))).toEqual([]);
  expect(await ofManifests(searching('* | head 1'))).toEqual([]);
  expect(await ofManifests(searching(`only30 earliest=${START + 30} latest=${START + 31}`))).toEqual([
    'entries',
    'entries',
  ]);
  const absent = await opened(store, searching('absent'));
  expect(absent.filter((name) => name === 'bloom')).toHaveLength(headOf(store).filter(isBucket).length);
  expect(absent.filter((name) => name === 'filters.0')).toHaveLength(14);
  expect(await ofManifests(() => store.ingest(scratch({ 'a.log': 'new\n' })))).toEqual([]);
});

test.each([
  ['frozen_after', () => `"${Math.floor(Date.now() / 1000 - START - 100.5)}s"`],
  ['max_size', () => '"20KiB"'],
  ['max_warm_size', () => '"9KiB"'],
])('%s moves the same buckets whether or not they are sealed', async (setting, valueOfSetting) => {
  const flat = await flatStore();
  const bytes = Buffer.from(`[index.main]\nmerge = false\n${setting} = ${valueOfSetting()}`);
  flat.files.existing('/store').names.set('logidx.toml', { bytes, syncedBytes: bytes });
  const moved = async (store) => {
    const ids = [];
    const onStep = ({ buckets: [{ id }] }) => ids.push(id);
    await maintain(store.folder, { dryRun: true, onStep, onFailure: expect.unreachable });
    return ids;
  };
  const store = await sealed(copyOf(flat));
  vi.useFakeTimers({ toFake: ['Date'] });
  const [wanted, found] = [await moved(flat), await moved(store)];
  vi.useRealTimers();
  expect(wanted.length).toBeGreaterThan(6);
  expect(wanted.length).toBeLessThan(BUCKETS - 6);
  expect(found).toEqual(wanted);
});

test('a move that fails unseals nothing', async () => {
  const store = await sealed(await flatStore());
  const before = headOf(store);
  const open = store.files.open.bind(store.files);
  vi.spyOn(store.files, 'open').mockImplementation((path, mode) => {
    if (path.includes('/frozen/')) throw Object.assign(new Error('denied'), { code: 'EACCES', syscall: 'open' });
    return open(path, mode);
  });
  const onFailure = vi.fn();
  await freeze(store.folder, (START + 30) * 1e6, undefined, { onFailure });
  expect(onFailure).toHaveBeenCalled();
  expect(headOf(store)).toEqual(before);
});

test('a purge removes a stray folder even if a missing one makes up the count', async () => {
  const store = await sealed(await flatStore());
  const index = store.folder.index('main');
  const stray = index.bucketPath('000000000-0000000000');
  store.files.remove(index.bucketPath(headOf(store).find(isManifest).sample.id));
  store.files.makeFolder(stray);
  await new CatalogWriter(index).purge();
  expect(store.files.stat(stray)).toBeUndefined();
});

test('a follower of a sealed store gets all of it, and then events that were indexed long ago', async () => {
  const store = await sealed(await flatStore());
  const news = async (arrivals) => {
    const run = new SearchRun({ store: store.folder }, { query: '*', arrivals });
    return { count: (await collect(run)).flatMap((frame) => frame.rows ?? []).length, cursor: run.arrivals };
  };
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3 * 86_400_000 });
  const first = await news({ since: 0 }).finally(() => vi.useRealTimers());
  await storeOf(['late'], { files: store.files });
  expect([first.count, (await news(first.cursor)).count]).toEqual([EVENTS.length, 1]);
});

describe('damage', () => {
  const findings = async ({ folder }, repair) => {
    const found = [];
    await fsck(folder, { repair, onFinding: (finding) => found.push(finding) });
    return found;
  };
  const damaged = async (level, names) => {
    const store = await sealed(await flatStore());
    const { id } = headOf(store).find((entry) => entry.level === level);
    for (const name of names) store.files.existing(`/store/indexes/main/buckets/${id}/${name}`).bytes[40] ^= 1;
    return store;
  };
  const QUERY = 'red OR green OR blue | stats count';
  const ALL = [{ count: String(EVENTS.length) }];

  test.each([
    [1, 'entries'],
    [1, 'entries.spare'],
    [1, 'filters.0'],
    [2, 'entries'],
  ])('to one file of a manifest of level %i, %s, changes no answer, and is repaired', async (level, name) => {
    const store = await damaged(level, [name]);
    expect((await answer(store, QUERY)).rows).toEqual(ALL);
    expect(await findings(store, true)).toMatchObject([{ problem: expect.stringContaining(name), isRepaired: true }]);
    expect(await findings(store, false)).toEqual([]);
    expect((await answer(store, QUERY)).rows).toEqual(ALL);
  });

  test.each([1, 2])('to both copies at level %i is named, costs no folder, and is repaired', async (level) => {
    const store = await damaged(level, ['entries', 'entries.spare']);
    const index = store.folder.index('main');
    await expect(answer(store, QUERY)).rejects.toMatchObject({ code: 'INCOMPLETE' });
    store.files.makeFolder(index.bucketPath('000000000-0000000000'));
    const before = store.files.list(index.buckets);
    await new CatalogWriter(index).recover();
    expect(store.files.list(index.buckets)).toEqual(before);
    const repairs = await findings(store, true);
    expect(repairs.every(({ isRepaired }) => isRepaired)).toBe(true);
    expect(repairs[0].outcome).toBe(`Found ${6 ** level} buckets by their folders.`);
    expect(await findings(store, false)).toEqual([]);
    expect((await answer(store, QUERY)).rows).toEqual(ALL);
  });
});

test("stripes answer as each bucket's own filter does, whatever the sizes", async () => {
  const hash = fc.record({ low: fc.nat(2 ** 32 - 1), high: fc.nat(2 ** 32 - 1) });
  const bucket = fc.record({ blocks: fc.integer({ min: 1, max: 3000 }), hashes: fc.array(hash), isLost: fc.boolean() });
  const property = fc.asyncProperty(fc.array(bucket, { minLength: 1 }), fc.array(hash), async (buckets, others) => {
    const counts = buckets.map(({ blocks }) => blocks);
    const filters = buckets.map(({ blocks, hashes }) =>
      Buffer.from(filterOf(Uint32Array.from(hashes.flatMap(({ low, high }) => [low, high])), blocks)),
    );
    const layout = layoutFor(counts, 40_000);
    const blocksOf = async (i, first, count) =>
      buckets[i].isLost ? undefined : filters[i].subarray(first * BLOCK_BYTES, (first + count) * BLOCK_BYTES);
    const files = new Map();
    for (let number = 0; number < fileCountOf(layout); number++) {
      const { name, bytes } = await encodeFile('id', layout, number, counts, blocksOf);
      files.set(name, bytes);
    }
    const source = { read: async ({ name }, at, length) => files.get(name).subarray(at, at + length) };
    const stripes = new FilterStripes(source, 'id', layout, buckets.length);
    const edges = Array.from({ length: layout.stripes }, (_, i) => Math.ceil(((i + 1) * 2 ** 32) / layout.stripes) - 1);
    for (const probe of [
      ...buckets.flatMap(({ hashes }) => hashes),
      ...others,
      ...edges.map((high) => ({ high, low: 1 })),
    ]) {
      const own = (filter, i) =>
        buckets[i].isLost || blockMayContain(filter, blockOf(probe.high, counts[i]) * BLOCK_BYTES, probe.low);
      expect(await stripes.mayContain(probe)).toEqual(filters.map(own));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('the head stays small and its manifests narrow, with late buckets and wrong clocks', () => {
  vi.stubEnv('LOGIDX_TEST_MANIFEST_ENTRIES', '16');
  const HOUR = 3600e6;
  let head = [];
  let leaves = [];
  for (let i = 0; i < 6000; i++) {
    const earliest = i % 101 === 0 ? 0 : i % 37 === 0 ? ((i * 7919) % (i + 1)) * HOUR : i * HOUR;
    const latest = i % 101 === 0 ? i * HOUR : earliest + HOUR;
    head.push({ id: String(i), state: 'warm', arrived: i, earliest, latest });
    for (const group of planSeals(head)) {
      const manifest = { id: `m${i} ${group[0].id}`, ...summaryOf(group) };
      head = [...head.filter((entry) => !group.includes(entry)), manifest];
      if (!group.some(isManifest)) leaves = [...leaves, manifest];
    }
  }
  expect(head.length).toBeLessThan(160);
  expect(leaves.filter(({ earliest, latest }) => earliest < 3000 * HOUR && latest > 3000 * HOUR).length).toBeLessThan(
    12,
  );
});

test('the commands work on a sealed store', () => {
  const folder = scratch();
  const run = (...args) => logidx(folder, args, { env: { LOGIDX_TEST_MANIFEST_ENTRIES: '2' } });
  const manifests = () =>
    readdirSync(join(folder, '.logidx/indexes/main/buckets')).filter((id) => id.endsWith('.manifest'));
  const lines = Array.from(
    { length: 9000 },
    (_, i) => `${new Date((START + i) * 1000).toISOString()} only${i} ${'x'.repeat(90)}`,
  );
  writeFileSync(join(folder, 'a.log'), asText(lines));
  run('ingest', 'a.log');
  expect(manifests().length).toBeGreaterThan(2);
  expect(run('search', 'only5', '-C', '1', '--format', 'raw').stdout).toContain(asText(lines.slice(4, 7)));
  expect(run('export', '*', '-o', 'all.tar').status).toBe(0);
  expect(run('delete', 'only5', '--yes').status).toBe(0);
  expect(run('search', '*', '-c').stdout).toBe('8999\n');
  expect(run('import', 'all.tar').status).toBe(0);
  expect(run('search', 'only*', '-c').stdout).toBe('9000\n');
  rmSync(join(folder, '.logidx/indexes/main/catalog'));
  run('fsck', '--repair');
  expect([run('search', 'only*', '-c').stdout, run('fsck').status]).toEqual(['9000\n', 0]);
});

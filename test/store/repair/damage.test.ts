import { expect, test } from 'vitest';
import { freeze, maintain } from '../../../src/admin/maintenance.js';
import { fsck } from '../../../src/store/repair/fsck.js';
import { memoryStore, storeOf } from '../../support/memory-store.js';
import { collect } from '../../support/scratch.js';

const LINES = Array.from(
  { length: 140 },
  (_, i) => `event n=${i} ${['red', 'green', 'blue'][i % 3]} group${Math.floor(i / 30)}`,
);
const QUERIES = {
  '*': () => true,
  green: (line) => line.includes('green'),
  'n=77': (line) => line.includes('n=77 '),
  'gro*2 NOT red': (line) => line.includes('group2') && !line.includes('red'),
};
const strictly = {
  onFailure(error) {
    throw error;
  },
};

const pathsUnder = (disk, path) =>
  disk.find(path).names ? disk.list(path).flatMap((name) => pathsUnder(disk, `${path}/${name}`)) : [path];
const put = (disk, path, bytes) => disk.open(path, 'create').write(0, Buffer.from(bytes));

/** Buckets that are frozen, cold, warm and hot. */
async function mixedDisk() {
  const { files, folder } = await storeOf(LINES.slice(0, 60), { perBucket: 30, sliceBytes: 200 });
  put(files, '/store/logidx.toml', '[index.main]\nmerge = false\ncold_after = "1d"');
  await freeze(folder, 30e6, undefined, strictly);
  await maintain(folder, strictly);
  files.remove('/store/logidx.toml');
  const rest = LINES.map((text, seconds) => ({ text, seconds })).slice(60);
  await storeOf(rest, { perBucket: 50, sliceBytes: 200, leavesHot: true, files });
  return files;
}

const found = async (store, query) =>
  (await collect(store.search(query, { isDirect: true, oldestFirst: true }))).map(({ _raw }) => _raw);

async function findings({ folder }, options = {}) {
  const all = [];
  await fsck(folder, { ...options, onFinding: (finding) => all.push(finding) });
  return all;
}

async function expectRightOrNamed(store, label) {
  const named = (error) => {
    expect(error.code, `${label}: ${error.stack}`).toMatch(/^(INCOMPLETE|CATALOG_DAMAGED|STORE_VERSION)$/);
    expect(error.remedy).toContain('fsck');
  };
  for (const [query, matches] of Object.entries(QUERIES)) {
    const expected = LINES.filter(matches);
    await found(store, query).then((lines) => expect(lines, label).toEqual(expected), named);
    await collect(store.search(`${query} | stats count`, { isDirect: true })).then(
      (rows) => expect(rows, label).toEqual([{ count: String(expected.length) }]),
      named,
    );
  }
}

function* damageTo(bytes) {
  const places = [
    0,
    11,
    17,
    21,
    24,
    45,
    ...[0.2, 0.35, 0.5, 0.8].map((share) => Math.floor(bytes.length * share)),
    bytes.length - 1,
  ];
  for (const at of places.filter((at) => at < bytes.length)) {
    const flipped = Buffer.from(bytes);
    flipped[at] ^= 0x40;
    yield [`flipped at ${at}`, flipped];
  }
  for (const at of [0, bytes.length >> 1])
    yield [`zeroed from ${at}`, Buffer.from(bytes).fill(0, at, Math.min(at + 64, bytes.length))];
  yield ['all zeroed', Buffer.alloc(bytes.length)];
  yield ['cut short', bytes.subarray(0, bytes.length >> 1)];
}

test.each(['store.json', 'catalog', 'catalog.spare', 'journal', 'journal.gz', 'tsidx', 'bloom', 'bucket.json', '.tar'])(
  'damage to %s gives the right answer or a named error, and a repair saves what is intact',
  async (kind) => {
    const sound = await mixedDisk();
    expect(await findings(memoryStore(sound))).toEqual([]);
    const paths = pathsUnder(sound, '/store').filter((path) => path.endsWith(kind));
    expect(paths.length).toBeGreaterThan(0);
    for (const path of paths) {
      for (const [how, bytes] of damageTo(sound.find(path).bytes)) {
        const label = `${path} ${how}`;
        const store = memoryStore(sound.afterPowerCut(() => true));
        put(store.files, path, bytes);
        await expectRightOrNamed(store, label);

        // No checksum covers tar's padding or the marker's line feed, and a crash may cut the spare short.
        const mayBeHarmless = kind === '.tar' || kind === 'store.json' || label.endsWith('spare cut short');
        if (!mayBeHarmless) expect(await findings(store), label).not.toEqual([]);
        const outcomes = (await findings(store, { repair: true })).map(({ outcome }) => outcome).join();
        expect(await findings(store), label).toEqual([]);
        const lost = Number(/lost (\d+)/.exec(outcomes)?.[1] ?? 0);
        const saved = await found(store, '*');
        expect(saved, label).toEqual(LINES.filter((line) => saved.includes(line)));
        expect(saved.length + lost, label).toBe(LINES.length);
        if (lost === 0) continue;
        expect(kind).toMatch(/journal|tar/);
        if (how.startsWith('flipped')) expect(lost, label).toBeLessThan(10);
        expect(store.files.list('/store/damaged/main')).toHaveLength(1);
      }
    }
  },
);

test('with both copies of the catalog lost, the buckets give it back, and those that were merged do not count twice', async () => {
  const store = memoryStore(await mixedDisk());
  await maintain(store.folder, strictly);
  await freeze(store.folder, Number.POSITIVE_INFINITY, undefined, strictly);
  expect(store.files.list('/store/indexes/main/buckets')).toHaveLength(6);
  for (const name of ['catalog', 'catalog.spare']) store.files.remove(`/store/indexes/main/${name}`);
  await expect(found(store, '*')).rejects.toMatchObject({ code: 'CATALOG_DAMAGED' });
  expect((await findings(store, { repair: true }))[0].outcome).toMatch(
    /from the buckets, with 3 buckets.*logidx forget/,
  );
  expect(await findings(store)).toEqual([]);
  expect(await found(store, '*')).toEqual(LINES);
});

test('a bucket whose journal is missing is given up only on request', async () => {
  const store = memoryStore(await mixedDisk());
  store.files.remove('/store/cold');
  expect(await findings(store, { repair: true })).toMatchObject([
    { isRepaired: false, outcome: expect.stringContaining('--drop-missing') },
  ]);
  await expect(found(store, '*')).rejects.toMatchObject({ code: 'INCOMPLETE' });
  await findings(store, { repair: true, dropMissing: true });
  expect(await found(store, '*')).toEqual(LINES.toSpliced(30, 30));
});

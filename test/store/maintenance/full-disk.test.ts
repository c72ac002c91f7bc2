import { join } from 'node:path';
import { expect, test } from 'vitest';
import { deleteEvents } from '../../../src/admin/delete.js';
import { findSources, forget } from '../../../src/admin/forget.js';
import { freeze, maintain } from '../../../src/admin/maintenance.js';
import { Selection } from '../../../src/admin/selection.js';
import { readSnapshot } from '../../../src/store/catalog/snapshot.js';
import { withBorrowedSpace } from '../../../src/store/maintenance/borrow-space.js';
import { newErasure } from '../../../src/store/maintenance/erase.js';
import { fsck } from '../../../src/store/repair/fsck.js';
import { StoreFolder } from '../../../src/store/store-folder.js';
import { joinSmallBuckets } from '../../support/joins.js';
import { memoryStore, storeOf } from '../../support/memory-store.js';
import { allRaw, asText, logLines, scratch } from '../../support/scratch.js';

const [KEPT, NOISY] = [logLines('kept', 0, 300), logLines('noisy', 0, 100)];
const strictly = {
  onFailure(error) {
    throw error;
  },
};
const freezeAll = (store) => freeze(store, Number.POSITIVE_INFINITY, '/shelf', strictly);
const everything = (store) => allRaw({ search: (query) => store.search(query, { isDirect: true }) });

async function twoLogs(bucketBytes) {
  const logs = scratch({ 'kept.log': asText(KEPT), 'noisy.log': asText(NOISY) });
  const store = memoryStore();
  await store.ingest(logs, { tuning: { bucketBytes } });
  return { store, noisy: [join(logs, 'noisy.log')] };
}

async function whenFull(store, work) {
  store.files.capacity = store.files.usedBytes();
  await expect(work(store.folder)).rejects.toThrow('Cannot write to the store');
  await withBorrowedSpace(store.folder, work, expect.fail);
  await fsck(store.folder, { onFinding: ({ problem }) => expect.fail(problem) });
}

test.each([
  ['many buckets', 2000],
  ['one bucket', 1e6],
  ['only archives', 8000, freezeAll],
])('on a full disk, forget works in a store of %s, and leaves it sound', async (_name, bucketBytes, prepare) => {
  const { store, noisy } = await twoLogs(bucketBytes);
  await prepare?.(store.folder);
  await whenFull(store, async (folder) => forget(folder, noisy, await findSources(folder, noisy)));
  expect(await everything(store)).toEqual(KEPT);
});

test('on a full disk, forget works in a joined bucket, whose pieces are all kept', async () => {
  const { store, noisy } = await twoLogs(4000);
  joinSmallBuckets(1000, asText([...KEPT, ...NOISY]).length);
  await maintain(store.folder, strictly);
  expect(readSnapshot(store.folder).at(-1).bucket.parts.length).toBeGreaterThan(2);
  await whenFull(store, async (folder) => forget(folder, noisy, await findSources(folder, noisy)));
  expect(await everything(store)).toEqual(KEPT);
});

test('on a full disk, buckets can be frozen to another', async () => {
  const { store } = await twoLogs(2000);
  await whenFull(store, freezeAll);
  expect(new Set(readSnapshot(store.folder).map(({ bucket }) => bucket.state))).toEqual(new Set(['frozen']));
  expect(await everything(store)).toEqual([...KEPT, ...NOISY].sort());
});

/** Moves the store down a level, so that `/store/shelf` is outside it but on the same disk. */
function besideShelf(files) {
  files.rename('/store', '/logs');
  files.makeFolder('/store');
  files.rename('/logs', '/store/logs');
  return new StoreFolder(files, '/store/logs');
}

test('on a full disk, buckets can be frozen to a folder beside the store, if their archives are smaller', async () => {
  const words = (n) => Array.from({ length: 100 }, (_, i) => `x${(n * 100 + i).toString(36)}`).join(' ');
  const texts = Array.from({ length: 200 }, (_, n) => words(n));
  const { files } = await storeOf(texts, { perBucket: 50, bucketBytes: 1e6 });
  const folder = besideShelf(files);
  await whenFull({ files, folder }, (borrowing) =>
    freeze(borrowing, Number.POSITIVE_INFINITY, '/store/shelf', strictly),
  );
  expect(files.list('/store/shelf/main')).toHaveLength(readSnapshot(folder).length);
});

test('on a full disk, archives that would be larger than their buckets are refused, and the store stays sound', async () => {
  const { files } = (await twoLogs(8000)).store;
  const folder = besideShelf(files);
  files.capacity = files.usedBytes();
  const freezing = (borrowing) => freeze(borrowing, Number.POSITIVE_INFINITY, '/store/shelf', strictly);
  await expect(withBorrowedSpace(folder, freezing, expect.fail)).rejects.toThrow('cannot take frozen buckets');
  await fsck(folder, { onFinding: ({ problem }) => expect.fail(problem) });
});

test('on a full disk, buckets whose lexicons were borrowed move as they are', async () => {
  const { store } = await twoLogs(2000);
  const ids = () => readSnapshot(store.folder).map(({ bucket }) => bucket.id);
  const before = ids();
  const settings = '[index.main]\nmerge = false\ncold_after = "1d"\ncold_path = "/slow"';
  store.files.open('/store/logidx.toml', 'create').write(0, Buffer.from(settings));
  store.files.capacity = store.files.usedBytes();
  await maintain(store.folder, { ...strictly, onWarning: expect.fail });
  await fsck(store.folder, { onFinding: ({ problem }) => expect.fail(problem) });
  expect([ids(), store.files.list('/slow/main').sort()]).toEqual([before, before.toSorted()]);
});

test('whichever write of a delete fails, its count is that of the events that are gone', async () => {
  const { store: before } = await twoLogs(12_000);
  const counts = new Set();
  for (let failAt = 0, hasFailed = true; hasFailed; failAt++) {
    const store = memoryStore(Object.assign(before.files.afterPowerCut(), { failAt }));
    const erasure = newErasure();
    const selection = await Selection.of({ store: store.folder }, { query: 'n=1 OR n=299' });
    await deleteEvents(store.folder, selection, erasure).catch(({ code }) => expect(code).toBe('STORE_IO'));
    hasFailed = store.files.changes > failAt;
    expect(erasure.events, `write ${failAt}`).toBe(
      3 - (await Selection.of({ store: store.folder }, { query: 'n=1 OR n=299' })).count,
    );
    counts.add(erasure.events);
  }
  expect(counts.size).toBeGreaterThan(2);
});

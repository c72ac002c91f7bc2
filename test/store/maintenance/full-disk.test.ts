import { join } from 'node:path';
import { expect, test } from 'vitest';
import { deleteEvents } from '../../../src/admin/delete.js';
import { findSources, forget } from '../../../src/admin/forget.js';
import { freeze } from '../../../src/admin/maintenance.js';
import { Selection } from '../../../src/admin/selection.js';
import { readSnapshot } from '../../../src/store/catalog/snapshot.js';
import { withBorrowedSpace } from '../../../src/store/maintenance/borrow-space.js';
import { newErasure } from '../../../src/store/maintenance/erase.js';
import { fsck } from '../../../src/store/repair/fsck.js';
import { StoreFolder } from '../../../src/store/store-folder.js';
import { memoryStore } from '../../support/memory-store.js';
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

test('on a full disk, buckets can be frozen to another', async () => {
  const { store } = await twoLogs(2000);
  await whenFull(store, freezeAll);
  expect(new Set(readSnapshot(store.folder).map(({ bucket }) => bucket.state))).toEqual(new Set(['frozen']));
  expect(await everything(store)).toEqual([...KEPT, ...NOISY].sort());
});

test('on a full disk, buckets can be frozen to a folder beside the store', async () => {
  const { files } = (await twoLogs(8000)).store;
  files.rename('/store', '/logs');
  files.makeFolder('/store');
  files.rename('/logs', '/store/logs');
  const folder = new StoreFolder(files, '/store/logs');
  await whenFull({ files, folder }, (borrowing) =>
    freeze(borrowing, Number.POSITIVE_INFINITY, '/store/shelf', strictly),
  );
  expect(files.list('/store/shelf/main')).toHaveLength(readSnapshot(folder).length);
});

test('whichever write of a delete fails, its count is that of the events that are gone', async () => {
  const { store: before } = await twoLogs(12_000);
  const counts = new Set();
  for (let failAt = 0, hasFailed = true; hasFailed; failAt++) {
    const store = memoryStore(Object.assign(before.files.afterPowerCut(), { failAt }));
    const erasure = newErasure();
    const selection = await Selection.of(store.folder, { query: 'n=1 OR n=299' });
    await deleteEvents(store.folder, selection, erasure).catch(({ code }) => expect(code).toBe('STORE_IO'));
    hasFailed = store.files.changes > failAt;
    expect(erasure.events, `write ${failAt}`).toBe(
      3 - (await Selection.of(store.folder, { query: 'n=1 OR n=299' })).count,
    );
    counts.add(erasure.events);
  }
  expect(counts.size).toBeGreaterThan(2);
});

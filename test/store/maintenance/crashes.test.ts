import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exportEvents } from '../../../src/admin/export.js';
import { findSources, forget } from '../../../src/admin/forget.js';
import { Selection } from '../../../src/admin/selection.js';
import { importStore } from '../../../src/admin/share/import.js';
import { open } from '../../../src/index.js';
import { afterEachCrash } from '../../support/each-crash.js';
import { DAYS, threeDays } from '../../support/life-cycle.js';
import { memoryStore } from '../../support/memory-store.js';
import { allRaw, asText, logLines, scratch } from '../../support/scratch.js';

test('after a crash at any write of an import, importing again gives each event once', async () => {
  const { folder, store } = await threeDays();
  const tar = join(folder, 'ticket.tar');
  await exportEvents(await Selection.of({ store: (await open(store)).folder }, { query: 'bravo' }), tar);
  const work = (store) => importStore(store.folder, tar);
  const writes = await afterEachCrash(memoryStore().files, work, async (store) => {
    await work(store);
    expect(await allRaw(store)).toEqual(DAYS[1]);
  });
  expect(writes).toBeGreaterThan(30);
});

test('after a crash at any write of a forget, no ingest stores an event twice, and forgetting again finishes it', async () => {
  const [kept, misread] = [logLines('kept', 0, 30), logLines('misread', 30, 30)];
  const logs = scratch({ 'kept.log': asText(kept), 'misread.log': asText(misread) });
  const names = [join(logs, 'misread.log')];
  const before = memoryStore();
  await before.ingest(logs, { tuning: { bucketBytes: 1000 } });
  const work = async ({ folder }) => forget(folder, names, await findSources(folder, names));
  const writes = await afterEachCrash(before.files, work, async (store) => {
    await store.ingest(logs);
    const found = await allRaw(store);
    expect(found).toEqual([...kept, ...misread.filter((line) => found.includes(line))]);
    await work(store);
    expect(await allRaw(store)).toEqual(kept);
    await store.ingest(logs);
    expect(await allRaw(store)).toEqual([...kept, ...misread]);
  });
  expect(writes).toBeGreaterThan(30);
});

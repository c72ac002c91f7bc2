import { expect } from 'vitest';
import { CatalogWriter } from '../../src/store/catalog/catalog-writer.js';
import { fsck } from '../../src/store/repair/fsck.js';
import { memoryStore } from './memory-store.js';

/** Cuts the power at each write of some work in turn, and checks the store after. Resolves to how many writes it makes. */
export async function afterEachCrash(start, work, check) {
  for (let failAt = 0; ; failAt++) {
    const disk = Object.assign(
      start.afterPowerCut(() => true),
      { failAt, staysDown: true },
    );
    await work(memoryStore(disk)).catch((error) => {
      if (error.code !== 'STORE_IO' || disk.changes <= failAt) throw error;
    });
    let turn = 0;
    const store = memoryStore(disk.afterPowerCut(() => [false, true, turn++ % 3 === 0][failAt % 3]));
    await check(store);
    // A torn header harms no reader, and the next writer mends it.
    await new CatalogWriter(store.folder.index('main')).recover();
    await fsck(store.folder, { onFinding: ({ problem }) => expect.fail(problem) });
    if (disk.changes <= failAt) return failAt;
  }
}

import { expect, test } from 'vitest';
import { CatalogWriter } from '../../src/store/catalog/catalog-writer.js';
import { readSnapshot } from '../../src/store/catalog/snapshot.js';
import { fsck } from '../../src/store/repair/fsck.js';
import { storeOf } from '../support/memory-store.js';

test('a bucket of an unknown layout asks for an upgrade, and a repair leaves it alone', async () => {
  const { files, folder, search } = await storeOf(['one', 'two']);
  const [stored] = readSnapshot(folder);
  expect(stored.bucket.layout).toBe(2);
  await new CatalogWriter(folder.index('main')).commit({ put: [{ ...stored.bucket, layout: 99 }] });

  const error = { code: 'STORE_VERSION', message: expect.stringContaining('layout 99'), remedy: 'Upgrade logidx.' };
  const drain = async () => {
    for await (const _result of search('one'));
  };
  await expect(drain()).rejects.toMatchObject(error);
  await expect(fsck(folder, { repair: true, dropMissing: true, onFinding() {} })).rejects.toMatchObject(error);
  expect(readSnapshot(folder)).toHaveLength(1);
  expect(files.list(stored.folder).sort()).toEqual(['bloom', 'journal', 'tsidx']);
});

/** A store in a plain tar file, under one folder, so that `tar xf` gives what `--data` can search. */

import { createReadStream, createWriteStream, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import type * as TarStream from 'tar-stream';
import { LogidxError, reasonOf, systemCode } from '../../base/errors.js';
import { disk, readWholeFile, withFile } from '../../base/file-system.js';
import { requirePackage } from '../../base/package.js';
import { BLOOM, JOURNAL, TSIDX } from '../../bucket/bucket.js';
import { CATALOG } from '../catalog.js';
import { STORE_MARKER, StoreFolder } from '../store-folder.js';

/** Not `.logidx`, since unpacking that could overwrite a store. */
const TOP_FOLDER = 'logidx-export';
/** All that an import needs. No other entry is unpacked, so none can name a path outside the folder. */
const NEEDED_ENTRY = /(?:^|\/)(store\.json|indexes\/[\w-]+\/(?:catalog|buckets\/[\w-]+\/journal\.gz))$/;
/** Far above any journal or catalog. It bounds what is later read into memory. */
const MAX_ENTRY_BYTES = 1024 ** 3;

export async function withScratchStore<T>(use: (store: StoreFolder) => Promise<T>): Promise<T> {
  const path = mkdtempSync(join(tmpdir(), 'logidx-'));
  try {
    return await use(new StoreFolder(disk, path));
  } finally {
    disk.remove(path);
  }
}

/** The file appears whole or not at all. */
export async function packStore(store: StoreFolder, path: string): Promise<void> {
  const indexes = store.indexes();
  const buckets = indexes.flatMap((index) => disk.list(index.buckets).map((id) => index.bucketPath(id)));
  // A journal comes last, so that an archive that is cut short always lacks something that an import checks.
  const paths = [
    join(store.path, STORE_MARKER),
    ...indexes.map((index) => join(index.path, CATALOG)),
    ...buckets.flatMap((folder) => [BLOOM, TSIDX, JOURNAL].map((name) => join(folder, name))),
  ];
  const pack = requirePackage<typeof TarStream>('tar-stream').pack();
  const fill = async (): Promise<void> => {
    for (const file of paths) {
      const name = [TOP_FOLDER, ...relative(store.path, file).split(sep)].join('/');
      await new Promise<void>((resolve, reject) =>
        pack.entry({ name, mode: 0o600 }, readWholeFile(disk, file), (error) => (error ? reject(error) : resolve())),
      );
    }
    pack.finalize();
  };
  const partial = `${path}.${process.pid}.new`;
  try {
    await Promise.all([pipeline(pack, createWriteStream(partial, { mode: 0o600, flush: true })), fill()]);
    disk.rename(partial, path);
  } catch (error) {
    if (!systemCode(error)) throw error;
    if (systemCode(error) !== 'ENOTDIR') disk.remove(partial);
    throw new LogidxError('STORE_IO', {
      message: `${path} cannot be written: ${reasonOf(error)}.`,
      remedy: 'Give -o a file in a folder that exists and has room.',
    });
  }
}

/** The file may have been gzipped on its way. */
export async function unpackStore(path: string, store: StoreFolder): Promise<void> {
  const extract = requirePackage<typeof TarStream>('tar-stream').extract();
  const drain = async (): Promise<void> => {
    for await (const entry of extract) {
      const { name, type, size = 0 } = entry.header;
      const needed = type === 'file' ? NEEDED_ENTRY.exec(name)?.[1] : undefined;
      if (!needed) {
        entry.resume();
        continue;
      }
      if (size > MAX_ENTRY_BYTES) throw new Error(`${name} is larger than 1 GiB`);
      disk.makeFolder(dirname(join(store.path, needed)));
      await pipeline(entry, createWriteStream(join(store.path, needed)));
    }
  };
  try {
    const isGzip = await withFile(disk, path, 'read', (file) => file.read(0, 2).toString('hex') === '1f8b');
    await Promise.all([pipeline([createReadStream(path), ...(isGzip ? [createGunzip()] : []), extract]), drain()]);
  } catch (error) {
    throw notAnExport(path, reasonOf(error));
  }
}

export function notAnExport(path: string, fault: string): LogidxError {
  return new LogidxError('BAD_INPUT', {
    message: `${path} cannot be imported: ${fault.replace(/\.$/, '')}. Nothing was changed.`,
    remedy: 'Give an undamaged file that "logidx export" wrote. For an archive of logs, use "logidx ingest".',
  });
}

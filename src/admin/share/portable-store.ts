/** Packs a store as a plain tar file under one folder, so that `tar xf` gives something that `--data` can search. */

import { createReadStream, createWriteStream, existsSync, mkdtempSync, openSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, sep } from 'node:path';
import { PassThrough } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import type * as TarStream from 'tar-stream';
import { LogidxError, reasonOf, refuseOption, systemCode } from '../../base/errors.js';
import { disk, readWholeFile, withFile } from '../../base/file-system.js';
import { requirePackage } from '../../base/package.js';
import { fileNames } from '../../bucket/layouts.js';
import { CATALOG } from '../../store/catalog/catalog-reader.js';
import { EXPORT_FOLDER, STORE_MARKER, StoreFolder } from '../../store/store-folder.js';

const JOURNALS = fileNames('journal').join('|').replaceAll('.', '\\.');
/** The entries that an import needs. No others are unpacked, so none can name a path outside the folder. */
const NEEDED_ENTRY = new RegExp(
  String.raw`(?:^|/)(store\.json|indexes/[\w-]+/(?:catalog|buckets/[\w-]+/(?:${JOURNALS})))$`,
);
/** Far larger than any journal or catalog. It bounds what is later read into memory. */
const MAX_ENTRY_BYTES = 1024 ** 3;

export async function withScratchStore<T>(use: (store: StoreFolder) => Promise<T>): Promise<T> {
  let path: string;
  try {
    path = mkdtempSync(join(tmpdir(), 'logidx-'));
  } catch (error) {
    throw noScratch(error);
  }
  return removedAfter(path, () => use(new StoreFolder(disk, path)));
}

function noScratch(error: unknown): LogidxError {
  return new LogidxError('STORE_IO', {
    message: `The events cannot be kept in ${tmpdir()} meanwhile: ${reasonOf(error)}.`,
    remedy: 'Set TMPDIR to a folder that has room.',
  });
}

/** The path holds the text of events, so it is removed even if a second Ctrl-C ends the process. */
async function removedAfter<T>(path: string, work: () => Promise<T>): Promise<T> {
  const remove = (): void => disk.remove(path);
  process.once('exit', remove);
  try {
    return await work();
  } finally {
    process.off('exit', remove);
    remove();
  }
}

/** The export is renamed into place, which would replace a device or a pipe. */
export function expectFileName(path: string): void {
  if (path !== '' && path !== '-' && (!existsSync(path) || statSync(path).isFile())) return;
  refuseOption(`An export goes in a plain file, which "${path}" is not.`, 'Give -o a name such as ticket.tar.');
}

/** The file appears whole or not at all. It is gzipped if its name says so. */
export async function packStore(store: StoreFolder, path: string, signal?: AbortSignal): Promise<void> {
  const indexes = store.indexes();
  const buckets = indexes.flatMap((index) => disk.list(index.buckets).map((id) => index.bucketPath(id)));
  // A journal comes last, so that an archive that is cut short always lacks something that an import checks.
  const names = fileNames('filter', 'index', 'journal');
  const paths = [
    join(store.path, STORE_MARKER),
    ...indexes.map((index) => join(index.path, CATALOG)),
    ...buckets.flatMap((folder) => names.map((name) => join(folder, name))).filter(existsSync),
  ];
  const pack = requirePackage<typeof TarStream>('tar-stream').pack();
  const fill = async (): Promise<void> => {
    for (const file of paths) {
      const name = [EXPORT_FOLDER, ...relative(store.path, file).split(sep)].join('/');
      await new Promise<void>((resolve, reject) =>
        pack.entry({ name, mode: 0o600 }, readWholeFile(disk, file), (error) => (error ? reject(error) : resolve())),
      );
    }
    pack.finalize();
  };
  const partial = `${path}.${process.pid}.new`;
  try {
    const file = createWriteStream(partial, { fd: openSync(partial, 'w', 0o600), flush: true });
    await removedAfter(partial, async () => {
      const encoder = /\.t?gz$/i.test(path) ? createGzip() : new PassThrough();
      await Promise.all([pipeline(pack, encoder, file, { signal }), fill()]);
      disk.rename(partial, path);
    });
  } catch (error) {
    if (!systemCode(error)) throw error;
    throw new LogidxError('STORE_IO', {
      message: `${path} cannot be written: ${reasonOf(error)}.`,
      remedy: 'Give -o a file in a folder that exists and has room.',
    });
  }
}

/** The file may have been gzipped on its way. */
export async function unpackStore(path: string, store: StoreFolder, signal?: AbortSignal): Promise<void> {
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
    const streams = [createReadStream(path), ...(isGzip ? [createGunzip()] : []), extract];
    await Promise.all([pipeline(streams, { signal }), drain()]);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).syscall === 'write') throw noScratch(error);
    // The library's message advises gunzipping the file, which has been done already.
    throw notAnExport(path, reasonOf(error).replace(/^Invalid tar header.*/, 'it is not a tar file, or is damaged'));
  }
}

export function notAnExport(path: string, problem: string): LogidxError {
  return new LogidxError('BAD_INPUT', {
    message: `${path} cannot be imported: ${problem.replace(/\.$/, '')}. Nothing was changed.`,
    remedy: 'Give an undamaged file that "logidx export" wrote. For an archive of logs, use "logidx ingest".',
  });
}

/**
 * The CSV files in a store's `lookups/`.
 *
 * Invariant: no name that a query gives reads or writes a file anywhere else. A name is never a path, and no link is
 * followed out of the folder.
 */

import { lstatSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { LogidxError } from '../base/errors.js';
import { type OpenFile, replaceFile, unlessMissing } from '../base/file-system.js';
import { didYouMean } from '../base/nearest.js';
import { storeError } from '../base/store-error.js';
import type { StoreFolder } from '../store/store-folder.js';
import { checkLookupSize, decodeLookup, type LookupTable } from './lookup-csv.js';

/** Gives the file's new content, or undefined to remove it. `old` reads the table as it is, if there is one. */
export type LookupChange = (old: () => LookupTable | undefined) => Uint8Array | undefined;

export const LOOKUP_FOLDER = 'lookups';

const FILE_NAME = /^[^./\\:\x00-\x1f][^/\\:\x00-\x1f]{0,199}$/;
const EXTENSION = /\.csv$/i;

export function isLookupName(name: string): boolean {
  return FILE_NAME.test(name);
}

/** A location database shares the folder, but no query can read or replace it as a lookup. */
export function isLocationFile(name: string): boolean {
  return isLookupName(name) && /\.mmdb$/i.test(name);
}

export class LookupFolder {
  private readonly path: string;

  /** With `granted`, no other lookup can be read, written, or found to exist. `definedFile` gives the file of a name that the settings define. */
  constructor(
    private readonly store: StoreFolder,
    private readonly warn: (message: string) => void,
    private readonly granted?: readonly string[],
    private readonly definedFile?: (name: string) => string | undefined,
  ) {
    this.path = join(store.path, LOOKUP_FOLDER);
  }

  has(name: string): boolean {
    return this.find(name) !== undefined;
  }

  missing(name: string): LogidxError {
    const hint = didYouMean(stemOf(name), this.names().filter(isLookupName).map(stemOf));
    return new LogidxError('BAD_QUERY', {
      message: `There is no lookup "${name}".`,
      remedy: `${hint}Put ${fileNameOf(this.fileOf(name))} in ${this.path}, or make it with outputlookup.`,
    });
  }

  /** 0 if there is no such file. */
  sizeOf(name: string): number {
    return this.has(name) ? this.using(name, (file) => file.size()) : 0;
  }

  read(name: string): LookupTable {
    return this.using(name, (file, path) => {
      checkLookupSize(path, { bytes: file.size() });
      return decodeLookup(file.read(0, file.size()), path, this.warn);
    });
  }

  /** A reader sees the old file or the new one. Writers take turns, so that none loses what another has appended. */
  async change(name: string, change: LookupChange): Promise<void> {
    const { store, path } = this;
    const { files } = store;
    try {
      await store.createIfMissing();
      const release = await store.lock();
      try {
        const found = this.find(name);
        const fileName = found ?? fileNameOf(this.fileOf(name));
        this.refuseLinks(join(path, fileName));
        const bytes = change(() => (found === undefined ? undefined : this.read(name)));
        if (!bytes) return files.remove(join(path, fileName));
        files.makeFolder(path);
        // If a link had that name, the write would go through it to another file.
        files.remove(join(path, `${fileName}.new`));
        await replaceFile(files, path, fileName, bytes);
        await files.syncFolder(store.path);
      } finally {
        release();
      }
    } catch (error) {
      throw storeError(error, 'write', store.path);
    }
  }

  private using<T>(name: string, use: (file: OpenFile, path: string) => T): T {
    const found = this.find(name);
    if (found === undefined) throw this.missing(name);
    const path = join(this.path, found);
    let file: OpenFile | undefined;
    try {
      this.refuseLinks(path);
      file = this.store.files.open(path, 'read');
      return use(file, path);
    } catch (error) {
      throw storeError(error, 'read', path);
    } finally {
      file?.close();
    }
  }

  private find(given: string): string | undefined {
    const name = this.fileOf(given);
    if (!isLookupName(name)) throw this.outside(`"${name}" is not the name of a file in ${this.path}.`);
    if (!this.isGranted(given)) throw notGranted(given, this.granted ?? []);
    const names = this.names();
    return [name, fileNameOf(name)].find((it) => names.includes(it)) ?? names.find((it) => stemOf(it) === stemOf(name));
  }

  private names(): string[] {
    try {
      return this.store.files.list(this.path).filter((name) => this.isGranted(name) && !isLocationFile(name));
    } catch (error) {
      throw storeError(error, 'read', this.store.path);
    }
  }

  /** A grant is of a file, by any of its names. */
  isGranted(name: string): boolean {
    return this.granted?.some((granted) => stemOf(this.fileOf(granted)) === stemOf(this.fileOf(name))) ?? true;
  }

  private fileOf(name: string): string {
    return this.definedFile?.(name) ?? name;
  }

  private refuseLinks(path: string): void {
    if (unlessMissing(() => lstatSync(this.path))?.isSymbolicLink()) throw this.outside(`${this.path} is a link.`);
    const target = unlessMissing(() => realpathSync(path));
    if (target === undefined) return;
    if (dirname(target) !== realpathSync(this.path)) throw this.outside(`${path} is a link to a file elsewhere.`);
    if (!statSync(target).isFile()) throw this.outside(`${path} is not a plain file.`);
  }

  private outside(message: string): LogidxError {
    return new LogidxError('BAD_INPUT', {
      message,
      remedy: "Lookups are files in the store's own lookups folder, and nowhere else. Copy the file there.",
    });
  }
}

/** An error, since a missing lookup is only a warning, and a search that subtracts its rows would then be wrong. */
function notGranted(name: string, granted: readonly string[]): LogidxError {
  return new LogidxError('BAD_QUERY', {
    message: `This token may not use a lookup "${name}".`,
    remedy: `${didYouMean(stemOf(name), granted.map(stemOf))}Ask for a token that is made with --lookup ${name}.`,
  });
}

function stemOf(name: string): string {
  return name.replace(EXTENSION, '');
}

function fileNameOf(name: string): string {
  return EXTENSION.test(name) ? name : `${name}.csv`;
}

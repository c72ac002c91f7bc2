/**
 * Finds, makes and recognises a store's folder.
 *
 *   store.json                    the format's version
 *   identity.json                 which folder the store was in, by which a copy knows that it is one
 *   indexes/NAME/catalog          which buckets the index has, with a second copy in catalog.spare
 *   indexes/NAME/buckets/ID/      a bucket's files, which depend on its layout
 *   indexes/NAME/staging/ROLE/    buckets that a writer has not committed yet
 *   cold/, frozen/                buckets that have moved, unless another folder is named
 *   cache/                        blocks of remote buckets
 *   damaged/                      what a repair could not use
 */

import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { LogidxError, refuseOption } from '../base/errors.js';
import { type FileSystem, readWholeFile, replaceFile, unlessMissing, writeSynced } from '../base/file-system.js';
import { storeError } from '../base/store-error.js';
import { BUCKET_ID } from '../bucket/bucket.js';
import { DESCRIPTOR } from '../bucket/descriptor.js';
import { fileNames } from '../bucket/layouts.js';
import { INDEX_NAME } from '../config/index-name.js';
import { waitForLock } from './locks/wait-for-lock.js';

/**
 * The version of the store's folders and catalogs. Bucket layouts and a cluster's messages have their own. Format 2
 * differs from format 1 in that a bucket may have another layout than 1, and a catalog may have manifests.
 */
export const STORE_FORMAT = 2;
export const DEFAULT_INDEX = 'main';
export const STORE_MARKER = 'store.json';
/** Marks the store of a cluster's node, and the top of the cluster's prefix in S3. */
export const CLUSTER_MARKER = 'cluster.json';
export const DAMAGED_FOLDER = 'damaged';
export const CACHE_FOLDER = 'cache';
/** The top folder in an export. It is not `.logidx`, since unpacking that could overwrite a store. */
export const EXPORT_FOLDER = 'logidx-export';

const STORE_NAME = '.logidx';
/** What may be in a folder before it is made a store: a user's own settings, or an attempt that was cut short. */
const HARMLESS_NAMES = /^(?:logidx\.toml|lookups|indexes|lost\+found|(?:store|identity)\.json(?:\.new)?|\..*)$/;
const BUCKET_FILES = [...fileNames('journal', 'index', 'filter'), DESCRIPTOR];

/** `given`, else `LOGIDX_DATA`, else the nearest `.logidx` in or above the working directory, else `./.logidx`. */
export function locateStore(given: string | undefined): string {
  const named = given ?? process.env.LOGIDX_DATA;
  if (named) return resolve(named);
  for (let folder = process.cwd(); ; folder = dirname(folder)) {
    if (existsSync(join(folder, STORE_NAME))) return join(folder, STORE_NAME);
    if (folder === dirname(folder)) return resolve(STORE_NAME);
  }
}

/** Whether a file, or a member of an archive, is in a cold or frozen bucket or in an export. */
export function isPartOfStore(name: string): boolean {
  // A file that is still being written ends in ".new".
  const isBucketFile = BUCKET_ID.test(basename(dirname(name))) && BUCKET_FILES.includes(basename(name, '.new'));
  return isBucketFile || name.includes(`!/${EXPORT_FOLDER}/`);
}

export class StoreFolder {
  constructor(
    readonly files: FileSystem,
    readonly path: string,
  ) {}

  /** Throws if there is a store, but of a format that this version does not know. */
  exists(): boolean {
    return this.format() !== undefined;
  }

  private format(): number | undefined {
    const marker = this.reading(() => unlessMissing(() => readWholeFile(this.files, join(this.path, STORE_MARKER))));
    if (!marker) return undefined;
    const format = Number(/^\{"format":(\d+)\}/.exec(marker.toString())?.[1]);
    if (format >= 1 && format <= STORE_FORMAT) return format;
    throw new LogidxError('STORE_VERSION', {
      message: Number.isNaN(format)
        ? `${join(this.path, STORE_MARKER)} is damaged, so the store's format is unknown.`
        : `The store at ${this.path} has format ${format}, and this logidx reads formats 1 to ${STORE_FORMAT}.`,
      remedy: Number.isNaN(format)
        ? 'If this version of logidx wrote the store, run "logidx fsck --repair".'
        : 'Upgrade logidx.',
    });
  }

  mustExist(): void {
    if (this.exists()) return;
    throw new LogidxError('NO_STORE', {
      message: `There is no store at ${this.path}.`,
      remedy: 'Make one with "logidx ingest ./logs", or name one with --data DIR.',
    });
  }

  isOfNode(): boolean {
    return this.reading(() => this.files.list(this.path)).includes(CLUSTER_MARKER);
  }

  /** Throws if the store belongs to a cluster's node. Call it before adding or changing buckets. */
  mustStandAlone(): void {
    if (!this.isOfNode()) return;
    refuseOption(
      `The store at ${this.path} is the cache of a cluster's node, so only the cluster changes its buckets.`,
      'Start the node with --cluster and --remote, and send logs to it with "logidx forward". Or name another store with --data DIR.',
    );
  }

  /** The store's owner, if that is another user. Files are private, so they could not read what this process wrote. */
  otherOwner(): number | undefined {
    return this.reading(() => this.files.otherOwnerOf(join(this.path, 'indexes')));
  }

  /** Every writer passes this check, since it first makes an index or takes one of the store's locks. */
  private mustOwn(): void {
    const owner = this.otherOwner();
    if (owner === undefined) return;
    refuseOption(
      `The store at ${this.path} belongs to another user, who could not read what you would write.`,
      `Run the command as that user, with "sudo -u '#${owner}'" before it. Or name another store with --data DIR.`,
    );
  }

  async createIfMissing(): Promise<void> {
    if (!this.exists()) await this.createIndex(DEFAULT_INDEX);
  }

  /** Makes the store and the index, where they do not exist. */
  async createIndex(name: string): Promise<IndexFolder> {
    const index = this.index(name);
    this.mustOwn();
    await this.makeFolders(index).catch((error) => {
      throw storeError(error, 'write', this.path);
    });
    return index;
  }

  private async makeFolders(index: IndexFolder): Promise<void> {
    const { files, path } = this;
    if (!this.exists()) {
      const isFree = files.list(path).every((entry) => HARMLESS_NAMES.test(entry));
      const remedy = 'Give --data a new or empty folder.';
      if (!isFree) refuseOption(`${path} holds other files, so it will not be made a store.`, remedy);
      files.makeFolder(path);
      await this.mark();
    }
    for (const folder of [dirname(index.path), index.path, index.buckets, join(index.path, 'staging')])
      files.makeFolder(folder);
    for (const folder of [index.path, dirname(index.path), path, dirname(path)]) await files.syncFolder(folder);
  }

  /** Resolves to a function that releases the lock. The unnamed lock guards the top-level files and the lookups. */
  async lock(name = '', signal?: AbortSignal): Promise<() => void> {
    this.mustOwn();
    return waitForLock(this.files, join(this.path, `${name}.lock`), signal);
  }

  /** Undefined if another process holds the lock. */
  tryLock(name: string): (() => void) | undefined {
    this.mustOwn();
    return this.files.tryLock(join(this.path, `${name}.lock`));
  }

  private async mark(): Promise<void> {
    const { files, path } = this;
    const release = await this.lock();
    try {
      if (this.exists()) return;
      if (!files.list(path).includes('.gitignore'))
        await writeSynced(files, join(path, '.gitignore'), Buffer.from('*\n'));
      const { storeLocationOf, newIdentity, writeIdentity } = await import('./ownership/identity.js');
      files.makeFolder(join(path, 'indexes'));
      const location = storeLocationOf(files, path);
      if (location) await writeIdentity(files, path, newIdentity(location));
      await this.writeMarker();
    } finally {
      release();
    }
  }

  /** Resolves once the store durably has the present format, after which an older release refuses to open it. */
  async raiseFormat(): Promise<void> {
    // Another process may have written the marker, and not yet synced it.
    if (this.format() === STORE_FORMAT) return this.files.syncFolder(this.path);
    const release = await this.lock();
    try {
      await this.writeMarker();
    } finally {
      release();
    }
  }

  async writeMarker(): Promise<void> {
    this.mustOwn();
    return replaceFile(this.files, this.path, STORE_MARKER, Buffer.from(`{"format":${STORE_FORMAT}}\n`));
  }

  /** The index of that name, which must exist; or all of them. */
  chosenIndexes(name: string | undefined): IndexFolder[] {
    this.mustExist();
    const all = this.indexes();
    const chosen = all.filter((index) => name === undefined || index.name === name);
    if (name === undefined || chosen.length > 0) return chosen;
    const names = all.map((index) => index.name).join(', ');
    return refuseOption(`There is no index "${name}".`, `The store has ${names || 'none'}.`);
  }

  index(name: string): IndexFolder {
    if (!INDEX_NAME.test(name))
      refuseOption(
        `"${name}" cannot be the name of an index.`,
        'Use up to 80 lower-case letters, digits, "-" and "_", starting with a letter or digit.',
      );
    return new IndexFolder(this.files, name, join(this.path, 'indexes', name));
  }

  indexes(): IndexFolder[] {
    const names = this.reading(() => this.files.list(join(this.path, 'indexes'))).sort();
    return names.filter((name) => INDEX_NAME.test(name)).map((name) => this.index(name));
  }

  private reading<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw storeError(error, 'read', this.path);
    }
  }
}

export class IndexFolder {
  readonly buckets: string;

  constructor(
    readonly files: FileSystem,
    readonly name: string,
    readonly path: string,
  ) {
    this.buckets = join(path, 'buckets');
  }

  get storePath(): string {
    return dirname(dirname(this.path));
  }

  bucketPath(id: string): string {
    return `${this.buckets}/${id}`;
  }
}

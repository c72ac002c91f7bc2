/** The MMDB file from which `iplocation` reads where an address is. The user supplies it. */

import { lstatSync } from 'node:fs';
import type * as Net from 'node:net';
import { join } from 'node:path';
import type * as Mmdb from 'mmdb-lib';
import { LogidxError, reasonOf } from '../base/errors.js';
import { readWholeFile } from '../base/file-system.js';
import { requirePackage } from '../base/package.js';
import { formatBytes } from '../base/text.js';
import type { StoreFolder } from '../store/store-folder.js';
import { isLocationFile, LOOKUP_FOLDER } from './lookups.js';

/** Stands for the database among the lookups that a step reads. No lookup can have this name. */
export const LOCATIONS = ':locations';

/** The file is held whole, outside the heap. A city database takes 60 to 130 MiB. */
export const MAX_LOCATION_BYTES = 256 * 1024 * 1024;
const MAX_CACHED_RECORDS = 5000;
const VARIABLE = 'LOGIDX_GEOIP';
const HAS_NO_PLACES = /\b(?:ASN|ISP|Domain|Anonymous|Connection)\b/i;
const HAS_PLACES = /city|country|location|enterprise/i;
const SOURCES = "a city or country database, such as MaxMind's GeoLite2-City.mmdb or DB-IP's City Lite";

export class LocationFile {
  private readonly folder: string;
  private database: LocationDatabase | undefined;

  constructor(private readonly store: StoreFolder) {
    this.folder = join(store.path, LOOKUP_FOLDER);
  }

  /** 0 if there is none. */
  size(): number {
    const path = this.find();
    return path === undefined ? 0 : (this.store.files.stat(path)?.bytes ?? 0);
  }

  /** Why there is no database to read, or undefined if there is one. */
  absence(): LogidxError | undefined {
    const path = this.find();
    if (path === undefined)
      return unusable(
        'iplocation needs a location database.',
        `Put ${SOURCES}, in ${this.folder}, or give its path in ${VARIABLE}.`,
      );
    if (!this.store.files.stat(path))
      return unusable(`There is no file at ${path}.`, `Give the path of ${SOURCES}, in ${VARIABLE}.`);
    // As for lookups, no link is followed out of the store.
    if (!process.env[VARIABLE] && [this.folder, path].some((it) => lstatSync(it).isSymbolicLink()))
      return unusable(`${path} is reached through a link.`, `Copy the file there, or give its path in ${VARIABLE}.`);
    return undefined;
  }

  read(): LocationDatabase {
    if (this.database) return this.database;
    const absence = this.absence();
    if (absence) throw absence;
    const path = this.find() as string;
    checkLocationSize(path, this.size());
    this.database = new LocationDatabase(
      path,
      reading(path, () => readWholeFile(this.store.files, path)),
    );
    return this.database;
  }

  /** Of several files, a city's is the most exact. Among equals, the last by name has the latest date. */
  private find(): string | undefined {
    const named = process.env[VARIABLE];
    if (named) return named;
    const rank = (name: string): number =>
      /city/i.test(name) ? 2 : HAS_PLACES.test(name) ? 1 : HAS_NO_PLACES.test(name) ? -1 : 0;
    const names = reading(this.folder, () => this.store.files.list(this.folder)).filter(isLocationFile);
    const best = names
      .sort()
      .sort((a, b) => rank(a) - rank(b))
      .at(-1);
    return best && join(this.folder, best);
  }
}

export class LocationDatabase {
  private readonly reader: Mmdb.Reader<Mmdb.Response>;
  private readonly isIP = requirePackage<typeof Net>('node:net').isIP;

  constructor(
    private readonly path: string,
    readonly bytes: Buffer,
  ) {
    const records = new Map<number | string, unknown>();
    const cache = {
      get: (offset: number | string) => records.get(offset),
      set(offset: number | string, record: unknown): void {
        if (records.size >= MAX_CACHED_RECORDS) records.clear();
        records.set(offset, record);
      },
    };
    const { Reader } = requirePackage<typeof Mmdb>('mmdb-lib');
    this.reader = reading(path, () => new Reader(bytes, { cache }));
    const { databaseType } = this.reader.metadata;
    if (HAS_NO_PLACES.test(databaseType) && !HAS_PLACES.test(databaseType))
      throw unusable(`${path} is a database of the type ${databaseType}, which has no places.`, `Use ${SOURCES}.`);
  }

  /** The record of an address, or of a subnet's first one. The library would take any other text for some address. */
  recordOf(text: string): object | undefined {
    const address = text
      .trim()
      .replace(/(?:%[\w.-]+)?(?:\/\d{1,3})?$/, '')
      .replace(/^::ffff:(?=\d+\.)/i, '');
    const version = this.isIP(address);
    if (version === 0 || version > this.reader.metadata.ipVersion) return undefined;
    const record: unknown = reading(this.path, () => this.reader.get(address));
    return typeof record === 'object' && record !== null ? record : undefined;
  }
}

export function checkLocationSize(path: string, bytes: number): void {
  if (bytes <= MAX_LOCATION_BYTES) return;
  throw new LogidxError('LIMIT_EXCEEDED', {
    message: `${path} is too large for a location database, which cannot pass ${formatBytes(MAX_LOCATION_BYTES)}.`,
    remedy: `Use ${SOURCES}.`,
  });
}

function reading<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw unusable(
      `${path} cannot be read as a location database: ${reasonOf(error)}.`,
      'Fetch the .mmdb file again, and unpack it if it came compressed.',
    );
  }
}

function unusable(message: string, remedy: string): LogidxError {
  return new LogidxError('BAD_INPUT', { message, remedy });
}

/**
 * Decides which files a store may overwrite and remove. An original owns all that its catalog names, wherever it has
 * moved. A copy owns what is inside its own folder, and what it has put in a `copy-ID` folder. Callers hold the
 * maintenance lock.
 */

import { sep } from 'node:path';
import { refuseOption } from '../../base/errors.js';
import { madeAt } from '../../bucket/bucket.js';
import { CatalogCorruption, CatalogReader } from '../catalog/catalog-reader.js';
import { firstIdOf, sampleOf } from '../catalog/entry.js';
import { existingFolderAbove, unlessFailing } from '../probe.js';
import type { IndexFolder, StoreFolder } from '../store-folder.js';
import { resolveLocation } from '../tiers/bucket-files.js';
import { locationInCopy } from './copy-folder.js';
import {
  isSameFolder,
  newIdentity,
  readIdentity,
  type StoreIdentity,
  type StoreLocation,
  storeLocationOf,
  writeIdentity,
} from './identity.js';
import { isSuccessor, lastLocation, register } from './registry.js';

export class Ownership {
  private isRegistered = false;

  private constructor(
    private readonly store: StoreFolder,
    private identity: StoreIdentity,
  ) {}

  /** Records the store's identity. A copy stays a copy from then on, whatever becomes of its original. */
  static async of(store: StoreFolder): Promise<Ownership> {
    const { files, path } = store;
    const here = storeLocationOf(files, path) as StoreLocation;
    const recorded = readIdentity(files, path);
    const ownership = new Ownership(store, recorded ? identityAt(store, here, recorded) : firstIdentity(store, here));
    const { identity } = ownership;
    if (JSON.stringify(identity) !== JSON.stringify(recorded)) {
      // The registry is written first, so that after a crash a second copy cannot also pass for the moved store.
      if (lastLocation(files, identity.id)) await ownership.register();
      await writeIdentity(files, path, identity);
    }
    return ownership;
  }

  get isCopy(): boolean {
    return this.identity.copyOf !== undefined;
  }

  owns(location: string): boolean {
    return !this.isCopy || location === this.ownLocation(location);
  }

  /** Where this store may write what an original would write at a location. */
  ownLocation(location: string): string {
    return this.isOutside(location) ? locationInCopy(location, this.isCopy ? this.identity.id : undefined) : location;
  }

  /** Links are followed, since a copy of `cold` may lead to the same disk as the original's. */
  isOutside(location: string): boolean {
    if (location.startsWith('s3://')) return true;
    const { files, path } = this.store;
    const folder = existingFolderAbove(files, resolveLocation(path, location));
    const inside = (name: string): string => files.realPath(name) + sep;
    return !location.startsWith(`indexes${sep}`) && !inside(folder).startsWith(inside(path));
  }

  /** Adds the store to the user's registry. Call it if the store has files outside its folder, or is about to. */
  async register(): Promise<void> {
    if (!this.isRegistered) await register(this.store.files, this.identity);
    this.isRegistered = true;
  }

  /** Makes a copy the owner of its original's files. */
  async adopt(): Promise<void> {
    const { files, path } = this.store;
    const { copyOf, ...identity } = this.identity;
    for (const folder of copyOf?.id ? [copyOf.path, lastLocation(files, copyOf.id)?.path] : []) {
      if (!folder || unlessFailing(() => readIdentity(files, folder))?.id !== copyOf?.id) continue;
      refuseOption(`The original is still at ${folder}, and would lose events.`, 'Remove it first, or use it instead.');
    }
    await writeIdentity(files, path, identity);
    this.identity = identity;
  }
}

function identityAt({ files }: StoreFolder, here: StoreLocation, recorded: StoreIdentity): StoreIdentity {
  const { id, location } = recorded;
  const there = storeLocationOf(files, location.path);
  // A snapshot of a file system has the same inodes, on another device.
  const isSnapshot = isSameFolder(here, there) && there?.device !== here.device;
  const isSame = !isSnapshot && (isSameFolder(here, location) || isSuccessor(files, id, here));
  if (!isSame) return newIdentity(here, { id, path: location.path });
  return { ...recorded, location: { ...here, machineId: here.machineId ?? location.machineId } };
}

/** A store that has no identity has been copied if it has a bucket that is older than its folder. */
function firstIdentity(store: StoreFolder, here: StoreLocation): StoreIdentity {
  const isCopy = store.indexes().some((index) => ownBucketIds(index).some((id) => madeAt(id) < here.born));
  return newIdentity(here, isCopy ? {} : undefined);
}

function ownBucketIds(index: IndexFolder): string[] {
  try {
    const { entries } = new CatalogReader(index).refresh();
    return entries.filter((entry) => !sampleOf(entry).isAttached).map(firstIdOf);
  } catch (error) {
    if (error instanceof CatalogCorruption) return index.files.list(index.buckets);
    throw error;
  }
}

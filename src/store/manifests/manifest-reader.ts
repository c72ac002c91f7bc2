/** Finds buckets below an index's entries, reading only the manifests that can hold them. */

import { LruMap } from '../../base/lru-map.js';
import type { Bucket } from '../../bucket/bucket.js';
import { type Entry, type EntryTest, isBucket, isManifest, type Manifest } from '../catalog/entry.js';
import type { IndexFolder } from '../store-folder.js';
import { readEntries, withManifest } from './manifest-files.js';

/** About 10 MiB. A manifest never changes, so what is kept cannot go stale. */
const MANIFESTS_KEPT = 64;

/** The part of a change that moves manifests' entries back to the head. */
export interface Unsealing {
  readonly put: readonly Bucket[];
  readonly manifests: readonly Manifest[];
  readonly retire: readonly (readonly [id: string, atMilliseconds: number])[];
}

export class ManifestReader {
  private readonly cache = new LruMap<Entry[]>(MANIFESTS_KEPT);

  constructor(private readonly index: IndexFolder) {}

  async entriesOf(manifest: Manifest): Promise<Entry[]> {
    const { files, storePath } = this.index;
    const address = { storePath, folder: this.index.bucketPath(manifest.id), manifest };
    const entries =
      this.cache.get(manifest.id) ?? (await withManifest(files, address, (source) => readEntries(source, manifest)));
    this.cache.set(manifest.id, entries);
    return entries;
  }

  /** These entries, and then those of each manifest below them. */
  async *walk(entries: readonly Entry[]): AsyncGenerator<readonly Entry[]> {
    yield entries;
    for (const manifest of entries.filter(isManifest)) yield* this.walk(await this.entriesOf(manifest));
  }

  /**
   * Puts the entries of the manifests that pass the test in their place, at every depth. `onUnreadable` takes the error
   * of each that cannot be read. If it does not throw, that manifest stays.
   */
  async expand(
    entries: readonly Entry[],
    isWanted: EntryTest,
    onUnreadable?: (error: unknown) => undefined,
  ): Promise<Entry[]> {
    const parts: (Entry | Entry[])[] = [];
    for (const entry of entries) {
      const below = isManifest(entry) && isWanted(entry) && (await this.entriesOf(entry).catch(onUnreadable));
      parts.push(below ? await this.expand(below, isWanted, onUnreadable) : entry);
    }
    return parts.flat();
  }

  async buckets(entries: readonly Entry[], isWanted: EntryTest = () => true): Promise<Bucket[]> {
    return (await this.expand(entries, isWanted)).filter(isBucket).filter(isWanted);
  }

  /** The manifests that lead to the entry with this id, and then the entry. Undefined if there is none. */
  async pathTo(entries: readonly Entry[], id: string): Promise<Entry[] | undefined> {
    const own = entries.find((entry) => entry.id === id);
    if (own) return [own];
    for (const manifest of entries.filter(isManifest)) {
      if (id < manifest.firstId || id > manifest.lastId) continue;
      const rest = await this.pathTo(await this.entriesOf(manifest), id);
      if (rest) return [manifest, ...rest];
    }
    return undefined;
  }

  async find(entries: readonly Entry[], id: string): Promise<Bucket | undefined> {
    return (await this.pathTo(entries, id))?.find(isBucket);
  }

  /** Brings these entries to the head, by dissolving the manifests above them. Undefined if one is not to be found. */
  async unsealing(head: readonly Entry[], ids: readonly string[]): Promise<Unsealing | undefined> {
    const opened = new Map<string, Manifest>();
    const freed = new Map<string, Entry>();
    for (const id of ids) {
      const path = freed.has(id) ? [] : await this.pathTo(head, id);
      if (!path) return undefined;
      for (const manifest of path.slice(0, -1).filter(isManifest)) {
        if (opened.has(manifest.id)) continue;
        opened.set(manifest.id, manifest);
        for (const entry of await this.entriesOf(manifest)) freed.set(entry.id, entry);
      }
    }
    const entries = [...freed.values()].filter(({ id }) => !opened.has(id));
    return {
      put: entries.filter(isBucket),
      manifests: entries.filter(isManifest),
      retire: [...opened.keys()].map((id) => [id, Date.now()]),
    };
  }
}

/** One change that first unseals, and then does the rest. */
export function afterUnsealing<Change extends Partial<Unsealing>>(
  { put, manifests, retire }: Unsealing,
  change: Change,
): Change {
  if (retire.length === 0) return change;
  return {
    ...change,
    put: [...put, ...(change.put ?? [])],
    manifests: [...manifests, ...(change.manifests ?? [])],
    retire: [...retire, ...(change.retire ?? [])],
  };
}

/**
 * Keeps a node's tokens, settings and lookups the same as the cluster's. A change on any node reaches the others.
 *
 * Invariant: a file that was changed here is never overwritten. It is published or, if the cluster's has changed too,
 * merged or set aside.
 */

import { hash } from 'node:crypto';
import { lstatSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { readWholeFile, replaceFile, unlessMissing } from '../../base/file-system.js';
import { CONFIG_FILE, readConfig } from '../../config/config.js';
import { signatureOf } from '../../ingest/checkpoints/checkpoint.js';
import { statOrNothing } from '../../ingest/discover/walk.js';
import { checkLocationSize } from '../../lookups/locations.js';
import { checkLookupSize } from '../../lookups/lookup-csv.js';
import { isLocationFile, isLookupName, LOOKUP_FOLDER } from '../../lookups/lookups.js';
import { mergeTokens, readTokens, TOKEN_FILE } from '../../server/auth/token-file.js';
import { errorText } from '../../server/http-error.js';
import type { StoreFolder } from '../../store/store-folder.js';
import { CLUSTER, type CommitLog } from '../catalog/commit-log.js';
import type { Cluster } from '../cluster.js';
import { mustHaveSpaceFor } from '../nats/quota.js';
import { type NodeFile, readNodeFile, writeNodeFile } from './node-file.js';

const FILE = 'file:';
const SET_ASIDE = '.conflict';
/** Files that are not shared: set aside after a conflict, half written, or an editor's backup. */
const NOT_A_VERSION = /(?:\.conflict|\.new|~)$/;

interface Published {
  readonly hash: string;
  readonly blob: string;
}

/** Undefined for a file that is absent. */
type Hash = string | undefined;

export function publishedFiles(log: CommitLog): Map<string, Published> {
  const entries = [...log.catalog(CLUSTER).checkpoints].filter(([key]) => key.startsWith(FILE));
  return new Map(entries.map(([key, file]) => [key.slice(FILE.length), file as Published]));
}

export class SharedFiles {
  private readonly hashes = new Map<string, { readonly signature: string; readonly hash: string }>();
  private notices: string[] = [];

  constructor(
    private readonly cluster: Cluster,
    private readonly store: StoreFolder,
    private readonly node: NodeFile,
  ) {}

  /** Resolves to a sentence for each local change that the cluster has not taken. Calls must not overlap. */
  async sync(): Promise<string[]> {
    const { store } = this;
    const lookups = store.files.list(join(store.path, LOOKUP_FOLDER)).map((name) => `${LOOKUP_FOLDER}/${name}`);
    const names = new Set([TOKEN_FILE, CONFIG_FILE, ...lookups, ...publishedFiles(this.cluster.log).keys()]);
    // Read from the disk, so that emptying a store is not mistaken for removing every lookup on purpose.
    const before = readNodeFile(store)?.files;
    const files: Record<string, string> = {};
    this.notices = [];
    for (const name of [...names].filter((name) => this.isShared(name))) {
      const agreed = await this.reconcile(name, before?.[name]);
      if (agreed) files[name] = agreed;
    }
    if (JSON.stringify(files) !== JSON.stringify(before)) await writeNodeFile(store, { ...this.node, files });
    return this.notices;
  }

  /** `agreed` is the hash of the version that both sides last had. Resolves to the hash that they now agree on. */
  private async reconcile(name: string, agreed: Hash): Promise<Hash> {
    for (;;) {
      const own = this.hashOf(name);
      const theirs = this.cluster.log.value<Published>(FILE + name);
      if (own === theirs?.hash) return own;
      // A cluster's tokens and settings are too easily lost with a folder, so only a lookup's removal spreads.
      const isChangedHere = own !== agreed && (own !== undefined || this.isAmongLookups(name));
      if (isChangedHere && own !== undefined && !(await this.isSound(name))) return agreed;
      if (isChangedHere && theirs?.hash === agreed) agreed = await this.publish(name, theirs);
      else if (await this.fetch(name, theirs, own, isChangedHere)) agreed = theirs?.hash;
    }
  }

  /** Resolves to the published hash, or to that of `replaced` if another node was first. */
  private async publish(name: string, replaced: Published | undefined): Promise<Hash> {
    const { log, blobs } = this.cluster;
    const bytes = this.read(name);
    const file: Published | null = bytes ? { hash: hash('sha256', bytes), blob: await blobs.put('file', bytes) } : null;
    let isFirst = false;
    await log.write(() => {
      isFirst = log.value<Published>(FILE + name)?.blob === replaced?.blob;
      return isFirst ? { index: CLUSTER, checkpoints: [[FILE + name, file]] } : undefined;
    });
    return isFirst ? file?.hash : replaced?.hash;
  }

  /** Resolves to false, and does nothing, if the local file's hash is no longer `own`. */
  private async fetch(
    name: string,
    theirs: Published | undefined,
    own: Hash,
    isChangedHere: boolean,
  ): Promise<boolean> {
    const { store, cluster } = this;
    const path = join(store.path, name);
    let bytes = theirs && (await cluster.blobs.get(theirs.blob));
    if (theirs && !bytes) throw cluster.nats.failure(new Error(`it has lost ${name}`));
    const release = await store.lock();
    try {
      if (this.hashOf(name) !== own) return false;
      const changed = isChangedHere ? this.read(name) : undefined;
      if (changed && bytes && name === TOKEN_FILE) {
        const merged = mergeTokens(bytes, changed);
        bytes = merged.bytes;
        for (const dropped of merged.droppedNames)
          this.notices.push(`Another node was first to add a token named "${dropped}", so only that node's works.`);
      } else if (changed) {
        store.files.rename(path, path + SET_ASIDE);
        this.notices.push(`Another node has changed ${name} too, so this node's version is now ${path}${SET_ASIDE}.`);
      }
      store.files.makeFolder(dirname(path));
      if (bytes) await replaceFile(store.files, dirname(path), basename(path), bytes);
      else store.files.remove(path);
      return true;
    } finally {
      release();
    }
  }

  /** Validates a file before it is published, so that a mistake on one node cannot stop every node's searches. */
  private async isSound(name: string): Promise<boolean> {
    try {
      const bytes = statSync(join(this.store.path, name)).size;
      if (name === TOKEN_FILE) readTokens(this.store);
      else if (name === CONFIG_FILE) readConfig(this.store);
      else if (isLocationFile(basename(name))) checkLocationSize(name, bytes);
      else checkLookupSize(name, { bytes });
      await mustHaveSpaceFor(this.cluster, bytes);
      return true;
    } catch (error) {
      this.notices.push(`The other nodes do not get this ${name}. ${errorText(error)}`);
      return false;
    }
  }

  /** No link among the lookups is followed, as in a search. */
  private isShared(name: string): boolean {
    if (name === TOKEN_FILE || name === CONFIG_FILE) return true;
    const isLink = (path: string): boolean | undefined =>
      lstatSync(join(this.store.path, path), { throwIfNoEntry: false })?.isSymbolicLink();
    const isLookup = name === `${LOOKUP_FOLDER}/${basename(name)}` && isLookupName(basename(name));
    return isLookup && !NOT_A_VERSION.test(name) && !isLink(LOOKUP_FOLDER) && !isLink(name);
  }

  private isAmongLookups(name: string): boolean {
    return dirname(name) === LOOKUP_FOLDER && this.store.files.list(this.store.path).includes(LOOKUP_FOLDER);
  }

  private hashOf(name: string): Hash {
    const stats = statOrNothing(join(this.store.path, name));
    if (!stats?.isFile()) return undefined;
    const signature = signatureOf(stats);
    if (this.hashes.get(name)?.signature !== signature)
      this.hashes.set(name, { signature, hash: hash('sha256', this.read(name) ?? '') });
    return this.hashes.get(name)?.hash;
  }

  private read(name: string): Buffer | undefined {
    return unlessMissing(() => readWholeFile(this.store.files, join(this.store.path, name)));
  }
}

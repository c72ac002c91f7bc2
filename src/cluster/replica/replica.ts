/** A node's store, kept up to date with the cluster: its catalogs and its shared files. */

import { coalesced, serial } from '../../base/async/pacing.js';
import { storeError } from '../../base/store-error.js';
import type { StoreFolder } from '../../store/store-folder.js';
import type { Cluster } from '../cluster.js';
import { DELETION, type Deletion, dropCacheFor } from './deletion-mark.js';
import { Mirror } from './mirror.js';
import type { NodeFile } from './node-file.js';
import { SharedFiles } from './shared-files.js';

export class Replica {
  /** The last commit that the store is known to include. */
  private commit = 0;
  /** The last deletion whose text the store is known to be rid of. */
  deletion: string | undefined;
  private readonly mirror: Mirror;
  private readonly files: SharedFiles;
  private readonly serially = serial();

  constructor(
    private readonly cluster: Cluster,
    private readonly store: StoreFolder,
    node: NodeFile,
    private readonly warn: (message: string) => void,
  ) {
    this.mirror = new Mirror(store, cluster.log);
    this.files = new SharedFiles(cluster, store, node);
  }

  /** Applies to the store every commit that was made before the call. */
  readonly update = coalesced(async () => {
    const { log } = this.cluster;
    await log.catchUp();
    const { commit } = log;
    const deletion = log.value<Deletion>(DELETION)?.id;
    await this.mirror.update();
    if (deletion && deletion !== this.deletion) await dropCacheFor(this.store, deletion);
    this.deletion = deletion;
    await this.shareFiles();
    this.commit = commit;
  });

  async reach(commit: number): Promise<void> {
    if (this.commit < commit) await this.update();
  }

  /** Resolves to a sentence for each change that the cluster has not taken. */
  shareFiles(): Promise<string[]> {
    return this.serially(async () => {
      const notices = await this.files.sync().catch((error: unknown) => {
        throw storeError(error, 'write', this.store.path);
      });
      notices.forEach(this.warn);
      return notices;
    });
  }
}

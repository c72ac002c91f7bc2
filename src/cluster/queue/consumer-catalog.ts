/**
 * The catalog of one index, as a consumer of some partitions writes to it.
 *
 * Invariant: a bucket is committed together with the position of each partition that it has events from, and only if
 * that position is still the one that its events follow. So if two nodes read the same messages, as a stalled node and
 * its successor do, only one of them commits the events.
 */

import { CatalogState, type Commit, CommitConflict } from '../../store/catalog/catalog.js';
import type { IndexFolder } from '../../store/store-folder.js';
import { uploadStaged } from '../catalog/bucket-commits.js';
import { ClusterCatalog } from '../catalog/cluster-catalog.js';
import type { Cluster } from '../cluster.js';
import { type Message, POSITION, type Position, positionKey } from './queue.js';

export class ConsumerCatalog extends ClusterCatalog {
  /** The checkpoints as they were when this catalog was opened, plus its own commits but no other node's. */
  private readonly own = new CatalogState();
  private readonly remote: string;

  constructor(index: IndexFolder, { log, bootstrap }: Cluster) {
    super(index, log);
    this.remote = bootstrap.remote;
    this.own.apply({}, log.catalog(index.name).checkpoints);
  }

  override get checkpoints(): ReadonlyMap<string, object> {
    return this.own.checkpoints;
  }

  /** Whether a message's events have been committed already. */
  holds({ partition, position }: Message): boolean {
    const last = this.checkpoints.get(positionKey(partition)) as Position | undefined;
    return last !== undefined && position.sequence <= last.sequence && position.nanos <= last.nanos;
  }

  override async commit({ put: built = [], stagedIn = '', checkpoints: changes = [] }: Commit): Promise<void> {
    const checkpoints = [...changes];
    const put = await uploadStaged(this.remote, this.index, stagedIn, built);
    await super.commit({ put, checkpoints }, () => {
      for (const [key] of checkpoints) if (key.startsWith(POSITION)) this.mustBeUnmoved(key);
    });
    this.own.apply({}, checkpoints);
  }

  /** Throws `CommitConflict` if another node has committed from the partition. */
  mustBeUnmoved(key: string): void {
    const [known, current] = [this.own, this.log.catalog(this.index.name)].map(
      ({ checkpoints }) => checkpoints.get(key) as Position | undefined,
    );
    if (known?.sequence !== current?.sequence || known?.nanos !== current?.nanos) throw new CommitConflict();
  }
}

/**
 * The catalog of one index, as a node that indexes some partitions writes to it.
 *
 * Invariant: a bucket is committed together with the position of each partition that it has events of, and only if
 * that position is still the one that its events follow. So of two nodes that read the same messages, as a stalled one
 * and its successor do, only one commits them.
 */

import type { Bucket } from '../../bucket/bucket.js';
import { remoteUrl } from '../../config/s3-url.js';
import type { Commit, WritableCatalog } from '../../store/catalog/catalog-writer.js';
import type { IndexFolder } from '../../store/store-folder.js';
import { mustBeAfterHorizon, uploadStaged } from '../catalog/bucket-commits.js';
import { CommitConflict } from '../catalog/commit-log.js';
import type { Cluster } from '../cluster.js';
import { type Message, POSITION, type Position, positionKey } from './queue.js';

export class ConsumerCatalog implements WritableCatalog {
  /** A writer would only size its buckets from them, and a node's have a fixed size. */
  readonly buckets = new Map<string, Bucket>();
  readonly superseded = [];
  /** As they were when it was opened, with its own commits since. */
  readonly checkpoints: Map<string, object>;

  constructor(
    readonly index: IndexFolder,
    private readonly cluster: Cluster,
  ) {
    this.checkpoints = new Map(cluster.log.catalog(index.name).checkpoints);
  }

  holds({ partition, position }: Message): boolean {
    const last = this.checkpoints.get(positionKey(partition)) as Position | undefined;
    return last !== undefined && position.sequence <= last.sequence && position.nanos <= last.nanos;
  }

  async write({ put: built = [], stagedIn = '', checkpoints: changes = [] }: Commit): Promise<void> {
    const { log, founding } = this.cluster;
    const { files, name: index } = this.index;
    const checkpoints = [...changes];
    const put = await uploadStaged(files, built, { under: remoteUrl(founding.remote, index), stagedIn });
    await log.write(() => {
      for (const [key] of checkpoints) if (key.startsWith(POSITION)) this.mustBeUnmoved(key);
      mustBeAfterHorizon(log, put);
      return { index, change: { put }, checkpoints };
    });
    for (const [key, value] of checkpoints) {
      if (value) this.checkpoints.set(key, value);
      else this.checkpoints.delete(key);
    }
  }

  /** Throws `CommitConflict` if another node has committed from the partition. */
  mustBeUnmoved(key: string): void {
    const [known, current] = [this, this.cluster.log.catalog(this.index.name)].map(
      ({ checkpoints }) => checkpoints.get(key) as Position | undefined,
    );
    if (known?.sequence !== current?.sequence || known?.nanos !== current?.nanos) throw new CommitConflict();
  }
}

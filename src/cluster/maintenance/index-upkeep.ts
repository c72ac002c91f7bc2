/** Merges one index's small buckets and applies its retention, by the same plans as on one machine. */

import { join } from 'node:path';
import { LogidxError } from '../../base/errors.js';
import type { Bucket } from '../../bucket/bucket.js';
import { EventMerger } from '../../bucket/merger.js';
import { remoteUrl } from '../../config/s3-url.js';
import type { IndexTable } from '../../config/schema.js';
import { errorText } from '../../server/http-error.js';
import { bucketsOf, type CatalogView, withBucket } from '../../store/catalog/snapshot.js';
import { describeSteps } from '../../store/maintenance/describe-steps.js';
import { planMerges, stepOf } from '../../store/maintenance/maintain.js';
import { planMoves } from '../../store/maintenance/policy.js';
import type { IndexFolder } from '../../store/store-folder.js';
import { ArchivedObject } from '../../store/tiers/s3/archived-object.js';
import type { BuildPool } from '../../store/write/build-pool.js';
import { nowMicros } from '../../time/calendar.js';
import { mustBeAfterHorizon, uploadStaged } from '../catalog/bucket-commits.js';
import { CommitConflict } from '../catalog/commit-log.js';
import type { Cluster } from '../cluster.js';

/** The others move buckets between a machine's own disks, or away from them. */
const SETTINGS_THAT_APPLY = ['merge', 'frozen_after', 'delete_instead_of_freezing'];

export class IndexUpkeep {
  /** Damaged or archived buckets. A merge would otherwise meet one in every round, and never come to the others. */
  private readonly unreadable = new Set<string>();

  constructor(
    private readonly cluster: Cluster,
    private readonly index: IndexFolder,
    private readonly pool: BuildPool,
    private readonly tell: (message: string) => void,
  ) {}

  async run(settings: IndexTable): Promise<void> {
    const { name } = this.index;
    const idle = Object.keys(settings).filter((setting) => !SETTINGS_THAT_APPLY.includes(setting));
    if (idle.length > 0) this.tell(`In logidx.toml, ${idle.join(', ')} of index ${name} does nothing in a cluster.`);
    const { frozen_after, delete_instead_of_freezing } = settings;
    if (frozen_after && !delete_instead_of_freezing)
      this.tell(`A cluster cannot freeze, so index ${name} keeps its events. Set delete_instead_of_freezing = true.`);
    if (delete_instead_of_freezing) await this.expire({ frozen_after, delete_instead_of_freezing });
    const sound = [...this.buckets.values()].filter(({ id }) => !this.unreadable.has(id));
    for (const group of await planMerges(this.view(sound), settings, false)) await this.merge(group);
  }

  private get buckets(): Map<string, Bucket> {
    return this.cluster.log.catalog(this.index.name).buckets;
  }

  private view(buckets: Iterable<Bucket>): CatalogView {
    return { index: this.index, buckets: new Map([...buckets].map((bucket) => [bucket.id, bucket])), superseded: [] };
  }

  private async expire(settings: IndexTable): Promise<void> {
    const moves = planMoves([...this.buckets.values()], settings, [], nowMicros());
    if (moves.length === 0) return;
    await this.replace(
      moves.map(({ bucket }) => bucket),
      [],
    );
    describeSteps(moves.map((move) => stepOf(this.index.name, move))).forEach(this.tell);
  }

  private async merge(group: readonly Bucket[]): Promise<void> {
    const { index, pool } = this;
    const { files } = index;
    const gathering = new EventMerger(pool.newBatch());
    gathering.reserveFor(group);
    for (const stored of bucketsOf(this.view(group), true)) {
      await withBucket(files, stored, (reader) => gathering.addBucket(reader)).catch((error) => {
        const isLasting =
          error instanceof ArchivedObject || (error instanceof LogidxError && error.code === 'BUCKET_DAMAGED');
        if (!isLasting) throw error;
        this.unreadable.add(stored.bucket.id);
        this.tell(`A bucket of index ${index.name} is left out of merges: ${errorText(error)}`);
      });
    }
    // The next round plans without them.
    if (group.some(({ id }) => this.unreadable.has(id))) return;

    const folder = join(index.path, 'staging', 'upkeep');
    files.remove(folder);
    files.makeFolder(folder);
    const events = gathering.inOrder();
    const job = { events, folder };
    const arrived = Math.max(...group.map((bucket) => bucket.arrived ?? 0));
    const built = (await (await pool.start(job)).built).map((bucket) => ({ ...bucket, arrived }));
    const under = remoteUrl(this.cluster.founding.remote, index.name);
    const replaces = group.map(({ id }) => id);
    await this.replace(group, await uploadStaged(files, built, { under, stagedIn: folder, replaces }));
  }

  /** The old buckets' objects stay a while, for the searches that are reading them. */
  private replace(old: readonly Bucket[], put: readonly Bucket[]): Promise<void> {
    const { log } = this.cluster;
    return log.write(() => {
      if (!old.every(({ id }) => this.buckets.has(id))) throw new CommitConflict();
      mustBeAfterHorizon(log, put);
      return { index: this.index.name, change: { put, retire: old.map(({ id }) => [id, Date.now()]) } };
    });
  }
}

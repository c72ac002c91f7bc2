/** Applies one index's retention, and merges, upgrades and seals its buckets, with the plans and compactor of a store. */

import type { Bucket } from '../../bucket/bucket.js';
import type { IndexTable } from '../../config/schema.js';
import { errorText } from '../../server/http-error.js';
import { CommitConflict } from '../../store/catalog/catalog.js';
import type { Entry } from '../../store/catalog/entry.js';
import { type Compactor, stagingFolderOf } from '../../store/maintenance/compactor.js';
import { describeSteps } from '../../store/maintenance/describe-steps.js';
import { type Move, mayBeDue, planMoves } from '../../store/maintenance/policy.js';
import { sealOlder } from '../../store/maintenance/seal.js';
import { planMerges, stepOf } from '../../store/maintenance/steps.js';
import { needsUpgrade, UPGRADE_BYTES_PER_ROUND, upgradeUpTo } from '../../store/maintenance/upgrade-plan.js';
import type { IndexFolder } from '../../store/store-folder.js';
import type { Destination } from '../../store/tiers/locations.js';
import { isDamagedOrArchived } from '../../store/tiers/s3/archived-object.js';
import type { BuildPool } from '../../store/write/build-pool.js';
import { nowMicros } from '../../time/calendar.js';
import type { Cluster } from '../cluster.js';
import { clusterCompactor } from './s3-placement.js';

/** The other settings move buckets between a machine's own disks, or away from them. */
const SETTINGS_THAT_APPLY = ['merge', 'frozen_after', 'delete_instead_of_freezing'];
const REMOVALS_PER_COMMIT = 1024;
/** A backlog of buckets to freeze must not hold up merges for long. */
const FREEZES_PER_ROUND = 16;
const MANIFESTS_PER_ROUND = 16;

export class IndexMaintenance {
  private readonly compactor: Compactor;
  /** Damaged or archived buckets. They are left out of plans, or every round would fail before the other merges. */
  private readonly unreadable = new Set<string>();
  private readonly isSound = ({ id }: Entry): boolean => !this.unreadable.has(id);

  constructor(
    private readonly cluster: Cluster,
    index: IndexFolder,
    pool: BuildPool,
    private readonly warn: (message: string) => void,
  ) {
    this.compactor = clusterCompactor(cluster, index, pool, stagingFolderOf(index));
  }

  /** Does this node's share of the rewrites. `isOwn` says whether one that starts with a bucket is part of it. */
  async rewriteShare(settings: IndexTable, isOwn: (bucket: Bucket) => boolean): Promise<void> {
    const { isSound } = this;
    const { catalog } = this.compactor;
    const isDue = (bucket: Bucket): boolean => isSound(bucket) && isOwn(bucket);
    const freezes = settings.delete_instead_of_freezing ? [] : await this.expired(settings);
    const frozen: Move[] = [];
    for (const move of freezes.filter(({ bucket }) => isDue(bucket)).slice(0, FREEZES_PER_ROUND))
      if (await this.rewrite([move.bucket], move.to)) frozen.push(move);
    this.report(frozen);
    for (const group of await planMerges(catalog, settings, false, { isSound, isOwn: ([first]) => isOwn(first) }))
      await this.rewrite(group);
    const outdated = (await catalog.buckets(needsUpgrade)).filter(isDue);
    await upgradeUpTo(UPGRADE_BYTES_PER_ROUND, outdated, (bucket) => this.rewrite([bucket]));
  }

  /** Does the work that only the holder of the lease does. */
  async removeAndSeal(settings: IndexTable): Promise<void> {
    const { compactor, isSound } = this;
    const idle = Object.keys(settings).filter((setting) => !SETTINGS_THAT_APPLY.includes(setting));
    if (idle.length > 0)
      this.warn(`In logidx.toml, ${idle.join(', ')} of index ${compactor.index.name} does nothing in a cluster.`);
    const expired = settings.delete_instead_of_freezing ? await this.expired(settings) : [];
    for (let first = 0; first < expired.length; first += REMOVALS_PER_COMMIT)
      await compactor.remove(expired.slice(first, first + REMOVALS_PER_COMMIT).map(({ bucket }) => bucket));
    this.report(expired);
    const toMerge = (await planMerges(compactor.catalog, settings, false, { isSound })).flat();
    const keptFrom = toMerge.reduce((first, { arrived = 0 }) => Math.min(first, arrived), Number.POSITIVE_INFINITY);
    await sealOlder(compactor, { keptFrom });
  }

  /** Some of the buckets that have reached `frozen_after`. A backlog is worked off over several rounds. */
  private async expired({ frozen_after, delete_instead_of_freezing }: IndexTable): Promise<Move[]> {
    const { catalog } = this.compactor;
    const settings = { frozen_after, delete_instead_of_freezing };
    const now = nowMicros();
    const isDue = mayBeDue(catalog.entries, settings, now);
    let left = MANIFESTS_PER_ROUND;
    const onUnreadable = (error: unknown): undefined => {
      if (!isDamagedOrArchived(error)) throw error;
      left++;
      this.warn(`Some buckets of index ${catalog.index.name} cannot expire: ${errorText(error)}`);
    };
    const isRead = (entry: Entry): boolean => isDue(entry) && left > 0 && left-- > 0;
    return planMoves(await catalog.manifests.expand(catalog.entries, isRead, onUnreadable), settings, [], now);
  }

  private report(moves: readonly Move[]): void {
    describeSteps(moves.map((move) => stepOf(this.compactor.index.name, move))).forEach(this.warn);
  }

  /** Resolves to false if one of the buckets cannot be read, or another node has replaced it. */
  private async rewrite(buckets: readonly Bucket[], to?: Destination): Promise<boolean> {
    const { compactor } = this;
    const onUnreadable = (bucket: Bucket, error: unknown): void => this.skip(bucket, error);
    await this.cluster.log.catchUp();
    for (const { id } of buckets) if (!(await compactor.catalog.bucket(id))) return false;
    try {
      return (await compactor.rewrite(compactor.stored(buckets), { onUnreadable, to })).length > 0;
    } catch (error) {
      if (!(error instanceof CommitConflict)) throw error;
      return false;
    }
  }

  private skip({ id }: Bucket, error: unknown): void {
    if (!isDamagedOrArchived(error)) throw error;
    this.unreadable.add(id);
    this.warn(`A bucket of index ${this.compactor.index.name} is left out of merges: ${errorText(error)}`);
  }
}

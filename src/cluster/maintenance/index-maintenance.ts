/** Applies one index's retention, and merges and upgrades its buckets, with the plans and compactor of a store. */

import { join } from 'node:path';
import type { Bucket } from '../../bucket/bucket.js';
import { remoteUrl } from '../../config/s3-url.js';
import type { IndexTable } from '../../config/schema.js';
import { errorText } from '../../server/http-error.js';
import type { Entry } from '../../store/catalog/entry.js';
import { Compactor, MAINTENANCE_ROLE, type Placement } from '../../store/maintenance/compactor.js';
import { describeSteps } from '../../store/maintenance/describe-steps.js';
import { movesFor, planMerges, stepOf } from '../../store/maintenance/maintain.js';
import { sealOlder } from '../../store/maintenance/seal.js';
import { needsUpgrade, UPGRADE_BYTES_PER_ROUND, upgradeUpTo } from '../../store/maintenance/upgrade-plan.js';
import type { IndexFolder } from '../../store/store-folder.js';
import { isDamagedOrArchived } from '../../store/tiers/s3/archived-object.js';
import { putVerified } from '../../store/tiers/s3/remote-bucket.js';
import type { BuildPool } from '../../store/write/build-pool.js';
import { uploadStaged } from '../catalog/bucket-commits.js';
import { ClusterCatalog } from '../catalog/cluster-catalog.js';
import type { Cluster } from '../cluster.js';

/** The other settings move buckets between a machine's own disks, or away from them. */
const SETTINGS_THAT_APPLY = ['merge', 'frozen_after', 'delete_instead_of_freezing'];

const REMOVALS_PER_COMMIT = 1024;

export class IndexMaintenance {
  private readonly compactor: Compactor;
  /** Damaged or archived buckets. They are left out of plans, or every round would fail before the other merges. */
  private readonly unreadable = new Set<string>();

  constructor(
    { log, bootstrap }: Cluster,
    index: IndexFolder,
    pool: BuildPool,
    private readonly warn: (message: string) => void,
  ) {
    this.compactor = new Compactor(new ClusterCatalog(index, log), s3Placement(bootstrap.remote, index), pool);
  }

  async run(settings: IndexTable): Promise<void> {
    const { compactor, warn } = this;
    const { catalog } = compactor;
    const { name } = catalog.index;
    const idle = Object.keys(settings).filter((setting) => !SETTINGS_THAT_APPLY.includes(setting));
    if (idle.length > 0) warn(`In logidx.toml, ${idle.join(', ')} of index ${name} does nothing in a cluster.`);
    const { frozen_after, delete_instead_of_freezing } = settings;
    if (frozen_after && !delete_instead_of_freezing)
      warn(`A cluster cannot freeze, so index ${name} keeps its events. Set delete_instead_of_freezing = true.`);
    const expired = delete_instead_of_freezing
      ? await movesFor(catalog, { frozen_after, delete_instead_of_freezing })
      : [];
    for (let first = 0; first < expired.length; first += REMOVALS_PER_COMMIT)
      await compactor.remove(expired.slice(first, first + REMOVALS_PER_COMMIT).map(({ bucket }) => bucket));
    describeSteps(expired.map((move) => stepOf(name, move))).forEach(warn);
    const isSound = ({ id }: Entry): boolean => !this.unreadable.has(id);
    for (const group of await planMerges(catalog, settings, false, isSound)) await this.rewrite(group);
    const outdated = await catalog.buckets((entry) => isSound(entry) && needsUpgrade(entry));
    await upgradeUpTo(UPGRADE_BYTES_PER_ROUND, outdated, (bucket) => this.rewrite([bucket]));
    const toMerge = (await planMerges(catalog, settings, false, isSound)).flat();
    await sealOlder(compactor, {
      keptFrom: toMerge.reduce((first, { arrived = 0 }) => Math.min(first, arrived), Infinity),
    });
  }

  /** Resolves to false if one of the buckets cannot be read. */
  private async rewrite(buckets: readonly Bucket[]): Promise<boolean> {
    const { compactor } = this;
    const onUnreadable = (bucket: Bucket, error: unknown): void => this.skip(bucket, error);
    return (await compactor.rewrite(compactor.stored(buckets), { onUnreadable })).length > 0;
  }

  private skip({ id }: Bucket, error: unknown): void {
    if (!isDamagedOrArchived(error)) throw error;
    this.unreadable.add(id);
    this.warn(`A bucket of index ${this.compactor.index.name} is left out of merges: ${errorText(error)}`);
  }
}

/** The objects of old buckets stay for the searches that are reading them, until `removeRetired` takes them. */
function s3Placement(remote: string, index: IndexFolder): Placement {
  const folder = join(index.path, 'staging', MAINTENANCE_ROLE);
  return {
    async build(pool, events) {
      index.files.remove(folder);
      index.files.makeFolder(folder);
      return (await (await pool.start({ events, folder })).built).map((bucket) => ({ bucket }));
    },
    async place(staged, old) {
      const [built, replaces] = [staged.map(({ bucket }) => bucket), old.map(({ id }) => id)];
      return { put: await uploadStaged(remote, index, folder, built, replaces) };
    },
    release: () => ({}),
    async placeManifest(id, files) {
      const home = remoteUrl(remote, index.name, id);
      for await (const { name, bytes } of files) await putVerified(`${home}/${name}`, bytes);
      return { home };
    },
  };
}

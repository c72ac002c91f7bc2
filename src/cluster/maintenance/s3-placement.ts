/**
 * Puts a cluster's new buckets and manifests in S3. Every change makes a new id, freezing included, so an object is
 * never overwritten. The objects of old ones stay for the searches that are reading them, until `collectRetired`.
 */

import { join } from 'node:path';
import { archiveJournal } from '../../bucket/archive-journal.js';
import type { Bucket } from '../../bucket/bucket.js';
import { readBuilt } from '../../bucket/contents.js';
import { FolderReader, withRole } from '../../bucket/files.js';
import { openBucket } from '../../bucket/layouts.js';
import { remoteUrl } from '../../config/s3-url.js';
import { Compactor, type Placement } from '../../store/maintenance/compactor.js';
import type { IndexFolder } from '../../store/store-folder.js';
import { packArchive } from '../../store/tiers/archive.js';
import { archiveUrlOf } from '../../store/tiers/s3/remote-archive.js';
import { putVerified } from '../../store/tiers/s3/remote-bucket.js';
import type { BuildPool } from '../../store/write/build-pool.js';
import { uploadStaged } from '../catalog/bucket-commits.js';
import { ClusterCatalog } from '../catalog/cluster-catalog.js';
import type { Cluster } from '../cluster.js';
import { removeFolder } from './collector.js';

/** Buckets are built in `staging`, which nothing else may use meanwhile. */
export function clusterCompactor(cluster: Cluster, index: IndexFolder, pool: BuildPool, staging: string): Compactor {
  const { remote } = cluster.bootstrap;
  const { files, name } = index;
  const placement: Placement = {
    staging,
    async build(pool, events) {
      files.remove(staging);
      files.makeFolder(staging);
      return (await (await pool.start({ events, folder: staging })).built).map((bucket) => ({ bucket }));
    },
    async place(staged, old, to) {
      const built = staged.map(({ bucket }) => bucket);
      const put: Bucket[] = [];
      if ((to ?? old[0]).state !== 'frozen')
        put.push(
          ...(await uploadStaged(
            remote,
            index,
            staging,
            built,
            old.map(({ id }) => id),
          )),
        );
      else for (const bucket of built) put.push(await uploadFrozen(remote, index, join(staging, bucket.id), bucket));
      // They may hold text that the other node has just deleted, so they do not wait to be found as orphans.
      const afterConflict = (): Promise<unknown> =>
        Promise.all(put.map(({ id }) => removeFolder(remote, { index: name, id })));
      return { put, afterConflict };
    },
    release: () => ({}),
    async placeManifest(id, contents) {
      const home = remoteUrl(remote, name, id);
      for await (const { name, bytes } of contents) await putVerified(`${home}/${name}`, bytes);
      return { home };
    },
  };
  return new Compactor(new ClusterCatalog(index, cluster.log), placement, pool);
}

/** The filter goes first, because orphans are found by their folders. */
async function uploadFrozen(
  remote: string,
  { files, name }: IndexFolder,
  folder: string,
  built: Bucket,
): Promise<Bucket> {
  const home = remoteUrl(remote, name, built.id);
  const source = new FolderReader(files, folder);
  try {
    const { bucket, contents } = await archiveJournal(openBucket(source, built));
    const frozen: Bucket = { ...bucket, state: 'frozen', home, inCluster: true };
    for (const file of withRole(readBuilt(files, folder, built), 'filter'))
      await putVerified(`${home}/${file.name}`, file.bytes);
    await putVerified(archiveUrlOf(home), Buffer.concat(await packArchive(frozen, contents)));
    return frozen;
  } finally {
    source.close();
    files.remove(folder);
  }
}

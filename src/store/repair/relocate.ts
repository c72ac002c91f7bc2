/** Finds a cold or frozen bucket whose folder has been moved, in the folder that the settings name now. */

import { readConfig } from '../../config/config.js';
import type { StoredBucket } from '../catalog/snapshot.js';
import { moveBucket } from '../maintenance/move.js';
import { coldDestination, frozenDestination, settingsOf } from '../maintenance/policy.js';
import type { StoreCompactor } from '../maintenance/store-placement.js';
import { copyIdIn, locationInCopy } from '../ownership/copy-folder.js';
import { StoreFolder } from '../store-folder.js';
import { resolveLocation } from '../tiers/bucket-files.js';
import { locationFor, writeDescriptor } from '../tiers/locations.js';
import { checkBucket } from './check-bucket.js';

/** Resolves to the new location, if the whole journal is there. */
export async function relocate(compactor: StoreCompactor, stored: StoredBucket): Promise<string | undefined> {
  const { index, catalog } = compactor;
  const { id, state } = stored.bucket;
  if (state !== 'cold' && state !== 'frozen') return undefined;
  const settings = settingsOf(readConfig(new StoreFolder(index.files, index.storePath)), index.name);
  const named = locationFor(index, id, (state === 'cold' ? coldDestination : frozenDestination)(settings)) as string;
  const home = locationInCopy(named, copyIdIn(stored.bucket.home as string));
  const moved = { ...stored, bucket: { ...stored.bucket, home } };
  const problems = await checkBucket(index.files, moved, false);
  if (problems && problems.kind !== 'rebuildable') return undefined;
  await catalog.commit({ put: [moved.bucket], clear: [home] });
  await (problems ? moveBucket(compactor, moved) : writeDescriptor(index.files, stored.folder, moved.bucket));
  return resolveLocation(index.storePath, home);
}

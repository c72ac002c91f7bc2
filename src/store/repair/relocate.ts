/** Finds a cold or frozen bucket whose folder has been moved, in the folder that the settings name now. */

import { readConfig } from '../../config/config.js';
import type { StoredBucket } from '../catalog/snapshot.js';
import type { Compactor } from '../maintenance/compactor.js';
import { coolerOf, freezerOf, settingsOf } from '../maintenance/policy.js';
import { copyIdIn, homeOfCopy } from '../ownership/copy-folder.js';
import { StoreFolder } from '../store-folder.js';
import { locate } from '../tiers/bucket-files.js';
import { homeFor, writeNote } from '../tiers/locations.js';
import { checkBucket } from './check-bucket.js';

/** Resolves to where it is, if its whole journal is there. */
export async function relocate(keeper: Compactor, stored: StoredBucket): Promise<string | undefined> {
  const { index, catalog } = keeper;
  const { id, state } = stored.bucket;
  if (state !== 'cold' && state !== 'frozen') return undefined;
  const settings = settingsOf(readConfig(new StoreFolder(index.files, index.storePath)), index.name);
  const named = homeFor(index, id, (state === 'cold' ? coolerOf : freezerOf)(settings)) as string;
  const home = homeOfCopy(named, copyIdIn(stored.bucket.home as string));
  const moved = { ...stored, bucket: { ...stored.bucket, home } };
  const faults = await checkBucket(index.files, moved, false);
  if (faults && faults.kind !== 'rebuildable') return undefined;
  await catalog.write({ put: [moved.bucket], clear: [home] });
  await (faults ? keeper.move(moved) : writeNote(index.files, stored.folder, moved.bucket));
  return locate(index.storePath, home);
}

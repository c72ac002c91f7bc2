/** Keeps what a repair cannot use in `damaged/INDEX/`, since someone may yet make more of it. */

import { join } from 'node:path';
import { makeSyncedFolders, replaceFile } from '../../base/file-system.js';
import { DAMAGED_FOLDER, type IndexFolder } from '../store-folder.js';

/** Resolves to the file's path, once it is durable. */
export async function setAside(
  { files, storePath, name: index }: IndexFolder,
  name: string,
  bytes: Buffer,
): Promise<string> {
  const folder = join(storePath, DAMAGED_FOLDER, index);
  await makeSyncedFolders(files, folder);
  await replaceFile(files, folder, name, bytes);
  return join(folder, name);
}

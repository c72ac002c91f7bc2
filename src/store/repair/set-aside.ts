/** Keeps what a repair cannot use in `damaged/INDEX/`, since someone may yet make more of it. */

import { dirname, join } from 'node:path';
import { replaceFile } from '../../base/file-system.js';
import { DAMAGED_FOLDER, type IndexFolder } from '../store-folder.js';

/** Resolves to the file's path, once it is durable. */
export async function setAside(
  { files, storePath, name: index }: IndexFolder,
  name: string,
  bytes: Buffer,
): Promise<string> {
  const folder = join(storePath, DAMAGED_FOLDER, index);
  for (const path of [dirname(folder), folder]) {
    files.makeFolder(path);
    await files.syncFolder(dirname(path));
  }
  await replaceFile(files, folder, name, bytes);
  return join(folder, name);
}

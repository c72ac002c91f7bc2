import { dirname } from 'node:path';
import type { FileSystem } from '../base/file-system.js';

/** The nearest folder above a path that exists. It tells which disk a file would be written to. */
export function existingFolderAbove(files: FileSystem, path: string): string {
  let folder = dirname(path);
  while (!files.stat(folder) && folder !== dirname(folder)) folder = dirname(folder);
  return folder;
}

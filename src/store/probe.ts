/** Looks at files outside a store's control, where a failed system call is an answer and not an error. */

import { dirname } from 'node:path';
import { systemCode } from '../base/errors.js';
import type { FileSystem } from '../base/file-system.js';

/** Gives undefined if a system call fails, for any reason. */
export function unlessFailing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!systemCode(error)) throw error;
    return undefined;
  }
}

/** The nearest folder above a path that exists, which shows the disk that a file there would be written to. */
export function existingFolderAbove(files: FileSystem, path: string): string {
  let folder = dirname(path);
  while (!unlessFailing(() => files.stat(folder)) && folder !== dirname(folder)) folder = dirname(folder);
  return folder;
}

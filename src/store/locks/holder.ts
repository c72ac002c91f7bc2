/**
 * A file beside a lock that names its holder. Windows lets no one else read a locked file, and a reader that tried the
 * lock itself could make a writer fail.
 */

import { systemCode } from '../../base/errors.js';
import { type FileSystem, readWholeFile, unlessMissing, withFile } from '../../base/file-system.js';
import { thisMachine } from '../../fields/computed-fields.js';

export const HOLDER_EXTENSION = '.holder';

/** Names this process as the holder. Returns a function that takes the name back, and then calls `release`. */
export async function nameHolder(files: FileSystem, path: string, release: () => void): Promise<() => void> {
  try {
    const holder = `process ${process.pid} on ${thisMachine()}, since ${new Date().toISOString()}`;
    await withFile(files, path, 'create', (file) => file.write(0, Buffer.from(holder)));
  } catch (error) {
    release();
    throw error;
  }
  return () => {
    try {
      files.remove(path);
    } catch {
      // The name of a process that has ended means nothing.
    }
    release();
  };
}

export function holderAt(files: FileSystem, path: string): string | undefined {
  return unlessMissing(() => readWholeFile(files, path))?.toString() || undefined;
}

/** A process on another machine is taken to be running. */
export function isHolderRunning(files: FileSystem, path: string): boolean {
  const [, pid, machine] = /^process (\d+) on (.*), since/.exec(holderAt(files, path) ?? '') ?? [];
  try {
    return pid !== undefined && (machine !== thisMachine() || process.kill(Number(pid), 0));
  } catch (error) {
    return systemCode(error) === 'EPERM';
  }
}

/** The names that log rotation gives to files. */

const COMPRESSION = /\.(?:gz|bz2|xz|zst|zip)$/i;
/** The number or date that a rotation adds to a name: at its end, or before its extension. */
const SUFFIX = /[._-](?:\d[\dT._:-]{0,40}|old)$/;
const INFIX = /[._-]\d[\dT._:-]{0,40}(?=\.[a-z]+$)/i;
const NUMBER = /\.(\d{1,3})$/;

/** A compressed log, or a compressed archive. */
export const COMPRESSED_NAME = /\.(?:t?gz|zip|t?bz2?|t?xz|t?zst)$/i;

export const uncompressed = (path: string): string => path.replace(COMPRESSION, '');
export const unrotated = (path: string): string => uncompressed(path).replace(SUFFIX, '');

/** The other names that a file may have been rotated from. */
export function originsOf(name: string): string[] {
  return [...new Set([unrotated(name), uncompressed(name).replace(INFIX, '')])].filter((origin) => origin !== name);
}

/** Whether `path` is a rotation of `earlier`, as `app.log.2.gz` is of `app.log` or `app.log.1`. */
export function isRotationOf(path: string, earlier: string): boolean {
  const base = unrotated(path);
  // `node-2` is no rotation of `node-1`.
  const isOneSeries = path[base.length] === '.' || base.endsWith('.log');
  return originsOf(path).includes(earlier) || (path !== base && isOneSeries && unrotated(earlier) === base);
}

/** Whether `path` is older, as `app.log.2.gz` is than `app.log.1`. Dated files may be snapshots of one source. */
export function isEarlierRotation(path: string, later: string, mayBeSnapshot: () => boolean): boolean {
  if (uncompressed(path) === uncompressed(later) || !isRotationOf(path, later)) return false;
  const [number, laterNumber = 0] = [path, later].map((name) => NUMBER.exec(uncompressed(name))?.[1]);
  return number === undefined ? !mayBeSnapshot() : Number(number) > Number(laterNumber);
}

/** Whether the name is one that an editor, `sed -i` or `rsync` gives to the old file when it saves a new one. */
export const isBackup = (path: string): boolean => /(?:~|\.bak|\.orig)$/i.test(path);

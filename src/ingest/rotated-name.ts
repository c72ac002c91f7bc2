/** The names that log rotation gives to files. */

const COMPRESSION = /\.(?:gz|bz2|xz|zst|zip)$/i;
/** The number or date that a rotation adds to a name: at its end, or before its extension. */
const SUFFIX = /[._-](?:\d[\dT._:-]{0,40}|old)$/;
const INFIX = /[._-]\d[\dT._:-]{0,40}(?=\.[a-z]+$)/i;

export const uncompressed = (path: string): string => path.replace(COMPRESSION, '');
export const unrotated = (path: string): string => uncompressed(path).replace(SUFFIX, '');

/** The other names that a file may have been rotated from. */
export function originsOf(name: string): string[] {
  return [...new Set([unrotated(name), uncompressed(name).replace(INFIX, '')])].filter((origin) => origin !== name);
}

/** As `app.log.2.gz` is of `app.log` or `app.log.1`. */
export function isRotationOf(path: string, earlier: string): boolean {
  const base = unrotated(path);
  // `node-2` is no rotation of `node-1`.
  const isOneSeries = path[base.length] === '.' || base.endsWith('.log');
  return originsOf(path).includes(earlier) || (path !== base && isOneSeries && unrotated(earlier) === base);
}

/** An editor, `sed -i` and `rsync` save a file by renaming it so, and writing it again. */
export const isBackup = (path: string): boolean => /(?:~|\.bak|\.orig)$/i.test(path);

import { basename, dirname } from 'node:path';

/** A path without what rotation adds to it, so that a log's files share a label. */
export function logPath(source: string): string {
  const name = basename(source)
    .slice(0, 200)
    .replace(/(?:\.(?:log|txt|out|jsonl?|csv|gz|bz2|xz|zst|\d+))+$/i, '')
    .replace(/[-_.]?\d{4}-?\d\d-?\d\d.*/, '');
  if (dirname(source) === '.') return name || source;
  return /\p{L}/u.test(name) ? `${dirname(source)}/${name}` : dirname(source);
}

/** Reads a known source's text again from another file, only to compare it. Nothing is stored. */

import { closeSync, fstatSync } from 'node:fs';
import { CHUNK_BYTES, type SourceBytes } from '../decode/source-bytes.js';
import type { LinkGuard } from '../discover/link-guard.js';
import { sourcesInFile } from '../read/sources-in-file.js';
import type { KnownSource } from './checkpoint.js';
import { Fingerprinter } from './fingerprint.js';

/** Continues hashing from the position of `bytes`. Returns false if they end before `length`. */
export async function hashUpTo(fingerprinter: Fingerprinter, bytes: SourceBytes, length: number): Promise<boolean> {
  while (fingerprinter.length < length) {
    const chunk = await bytes.read(Math.min(length - fingerprinter.length, CHUNK_BYTES));
    if (chunk.length === 0) return false;
    fingerprinter.add(chunk);
    // Signals and commits must not wait for a large file.
    if (chunk.length === CHUNK_BYTES) await new Promise(setImmediate);
  }
  return true;
}

/** The file that holds a source: the archive, if it is a member. */
export const fileOf = (name: string): string => name.split('!/')[0];

/** Opens `name` in the encoding that `log` was read in. Undefined if it is not there or cannot be read. */
export async function reread<T>(
  links: LinkGuard,
  name: string,
  source: KnownSource,
  use: (bytes: SourceBytes) => Promise<T>,
): Promise<T | undefined> {
  const path = fileOf(name);
  let descriptor: number | undefined;
  try {
    descriptor = links.open(path).descriptor;
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) return undefined;
    const encodingOf = (): string | undefined => source.settings.encoding;
    const file = { path, descriptor, size: stats.size, modifiedMilliseconds: 0, encodingOf, notify: () => {} };
    for await (const found of sourcesInFile(file))
      if (name === path || found.name === name) return await use(found.bytes);
  } catch {
    // Any error is reported when that file is itself ingested.
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
  return undefined;
}

/** Whether the named file or member starts with all that was read of the source. */
export async function holds(links: LinkGuard, name: string, source: KnownSource): Promise<boolean> {
  const answer = await reread(links, name, source, async (bytes) => {
    const fingerprinter = new Fingerprinter();
    await hashUpTo(fingerprinter, bytes, source.fingerprint.length);
    return fingerprinter.equals(source.fingerprint);
  });
  return answer === true;
}
